"""Count how often each clause has each feature, in a sparse matrix."""

from array import array
from collections.abc import Iterable
from itertools import chain

import numpy as np
from scipy import sparse


class FeatureCounts:
    """Add clauses one at a time. Features that are not `known` get columns as they are met."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._column_of = {feature: column for column, feature in enumerate(known)}
        self._columns, self._row_starts = array("i"), [0]

    @property
    def features(self) -> list[str]:
        return list(self._column_of)

    def add(self, by_word: Iterable[Iterable[str]]) -> None:
        column_of, names = self._column_of, chain.from_iterable(by_word)
        self._columns.extend(column_of.setdefault(name, len(column_of)) for name in names)
        self._row_starts.append(len(self._columns))

    def matrix(self) -> sparse.csr_array:
        cells = np.ones(len(self._columns)), self._columns, self._row_starts
        matrix = sparse.csr_array(cells, (len(self._row_starts) - 1, len(self._column_of)))
        matrix.sum_duplicates()
        return matrix
