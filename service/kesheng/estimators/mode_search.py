"""The search for k modes among weighted rows. Nothing in it is random."""

from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise

import numpy as np
from scipy import sparse

from kesheng.estimators.arrays import Floats, Indexes

MAX_ITERATIONS = 50
MAX_RELOCATION_ROUNDS = 3
_ROUNDING = 9  # ties stay ties, whatever order a sum was taken in


def one_hot(rows: Indexes, value_count: int) -> sparse.csr_array:
    starts = np.arange(len(rows) + 1) * rows.shape[1]
    return sparse.csr_array((np.ones(rows.size), rows.ravel(), starts), (len(rows), value_count))


@dataclass(frozen=True)
class ModeSearch:
    """Values are numbered across attributes: attribute j has bounds[j] up to bounds[j + 1]."""

    rows: Indexes
    weight: Floats
    bounds: Indexes
    apart: Floats  # the distance between any two values of one attribute

    def sample(self, size: int) -> "ModeSearch":
        """Return at most `size` rows, taken at even steps through the total weight."""
        if len(self.rows) <= size:
            return self
        total = np.cumsum(self.weight)
        steps = (np.arange(size) + 0.5) * total[-1] / size
        taken, times = np.unique(np.searchsorted(total, steps), return_counts=True)
        return ModeSearch(self.rows[taken], times * total[-1] / size, self.bounds, self.apart)

    def distances(self, centres: Indexes) -> Floats:
        to_centres = reduce(np.add, (self.apart[values] for values in centres.T))
        return np.asarray(self._one_hot @ to_centres.T).round(_ROUNDING)

    def sse(self, centres: Indexes) -> float:
        return float(self.weight @ self.distances(centres).min(axis=1) ** 2)

    def most_typical(self) -> Indexes:
        """Return the row of highest attribute value frequency (AVF)."""
        frequency = self._one_hot @ (self._rows_of_value @ self.weight)
        return np.asarray(self.rows[[frequency.argmax()]])

    def with_another(self, centres: Indexes) -> Indexes:
        """Add the row that most lowers the SSE. It compares every pair of rows: use a sample."""
        errors = self.distances(centres).min(axis=1, keepdims=True) ** 2
        sse = self.weight @ np.minimum(self._squared_distances, errors)
        return np.vstack([centres, self.rows[sse.round(_ROUNDING).argmin()]])

    def settled(self, centres: Indexes) -> Indexes:
        """Move each centre to the values nearest to its rows', until none moves.

        Under matching distance, those are the most frequent values.
        """
        for _ in range(MAX_ITERATIONS):
            members = np.zeros((len(self.rows), len(centres)))
            members[np.arange(len(members)), self.distances(centres).argmin(axis=1)] = self.weight
            cost = ((self._rows_of_value @ members).T @ self.apart).round(_ROUNDING)
            best = [cost[:, low:high].argmin(axis=1) + low for low, high in pairwise(self.bounds)]
            moved = np.where(members.sum(axis=0)[:, None] > 0, np.transpose(best), centres)
            if np.array_equal(moved, centres):
                break
            centres = moved
        return centres

    def relocated(self, centres: Indexes) -> Indexes:
        """Try each centre where it would do most good, which undoes a poor early choice."""
        least = self.sse(centres)
        for _ in range(MAX_RELOCATION_ROUNDS if len(centres) > 1 else 0):
            before = least
            for index in range(len(centres)):
                trial = self.settled(self.with_another(np.delete(centres, index, axis=0)))
                if (sse := self.sse(trial)) < least * (1 - 1e-9):
                    centres, least = trial, sse
            if least == before:
                break
        return centres

    @cached_property
    def _one_hot(self) -> sparse.csr_array:
        return one_hot(self.rows, len(self.apart))

    @cached_property
    def _rows_of_value(self) -> sparse.csc_array:
        return self._one_hot.T

    @cached_property
    def _squared_distances(self) -> Floats:
        return self.distances(self.rows) ** 2
