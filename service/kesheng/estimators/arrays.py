"""Names for the kinds of array, and values numbered as an array."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]
Value = TypeVar("Value")


def factorized(values: Sequence[Value]) -> tuple[list[Value], Indexes]:
    """Return the distinct values, and each one's place among them. They need not be sortable."""
    place_of = {value: place for place, value in enumerate(dict.fromkeys(values))}
    return list(place_of), np.fromiter(map(place_of.__getitem__, values), np.intp, len(values))
