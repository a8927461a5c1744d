"""Read a network's weights where they lie, and round its matrices to eight bits."""

import struct
from io import SEEK_CUR
from math import prod
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from ml_dtypes import bfloat16
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_CTRANSLATE2_VERSIONS = range(4, 7)
_CTRANSLATE2_TYPES = (np.float32, np.int8, np.int16, np.int32, np.float16, bfloat16)
_LEVELS = 127


class Matrix(NamedTuple):
    """Holds a row of whole numbers for each output, and what one of them is worth in that row."""

    levels: NDArray[np.int8]
    steps: Floats

    @classmethod
    def rounded(cls, weights: NDArray[Any]) -> "Matrix":
        exact = np.asarray(weights, np.float32)
        steps = np.maximum(exact.max(axis=1), -exact.min(axis=1)).clip(min=1e-12) / _LEVELS
        levels = exact / steps[:, np.newaxis]
        return cls(np.rint(levels, out=levels).astype(np.int8), steps)

    def rows(self, indices: Any = slice(None)) -> Floats:
        return np.asarray(self.levels[indices] * self.steps[indices, np.newaxis], np.float32)


class _Place(NamedTuple):
    shape: list[int]
    dtype: np.dtype[Any]
    offset_bytes: int


class StoredWeights:
    """A CTranslate2 model.bin, in any of its precisions. Each array is read on demand."""

    def __init__(self, path: Path) -> None:
        """Raise ValueError if the file is damaged."""
        self._path = path
        try:
            with path.open("rb") as file:
                self._places = _index(file)
        except (struct.error, LookupError):
            raise ValueError(f"{path.name} is cut short or damaged.") from None

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def __getitem__(self, name: str) -> Floats:
        stored = self._read(name).astype(np.float32)
        return (
            np.asarray((stored.T / self[f"{name}_scale"]).T) if f"{name}_scale" in self else stored
        )

    def matrix(self, name: str) -> Matrix:
        if self._places[name].dtype != np.int8:
            return Matrix.rounded(self[name])
        return Matrix(self._read(name), np.reciprocal(self[f"{name}_scale"]))

    def _read(self, name: str) -> NDArray[Any]:
        shape, dtype, offset_bytes = self._places[name]
        return np.fromfile(self._path, dtype, prod(shape), offset=offset_bytes).reshape(shape)


def _index(file: BinaryIO) -> dict[str, _Place]:
    def number(code: str) -> int:
        return int(struct.unpack(f"<{code}", file.read(struct.calcsize(code)))[0])

    def text() -> str:
        return file.read(number("H"))[:-1].decode()

    if number("I") not in _CTRANSLATE2_VERSIONS:
        raise ValueError("It is not in a format that Kesheng knows.")
    _architecture, _revision, places = text(), number("I"), {}
    for _ in range(number("I")):
        name, shape = text(), [number("I") for _ in range(number("B"))]
        dtype, size_bytes = np.dtype(_CTRANSLATE2_TYPES[number("B")]), number("I")
        places[name] = _Place(shape, dtype, file.tell())
        file.seek(size_bytes, SEEK_CUR)
    for _ in range(number("I")):
        alias, name = text(), text()
        places[alias] = places[name]
        if f"{name}_scale" in places:
            places[f"{alias}_scale"] = places[f"{name}_scale"]
    return places
