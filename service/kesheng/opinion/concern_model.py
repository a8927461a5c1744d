"""A linear model of characters and their pairs, for reports in words that no rule foresaw."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from math import fsum
from operator import add
from pathlib import Path
from typing import Self

WEIGHTS = Path(__file__).with_name("concern_weights.json")
WINDOW_UNITS = 32  # Chinese characters or Latin words
BIAS = ""  # the feature that every window has

_UNIT = re.compile("[a-z]+|[一-鿿]")
_TURN = re.compile("[。!\n]|但是?|不过|可是")

Weights = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class ConcernModel:
    alarm: Weights  # a sum above 0 raises a concern
    kinds: Mapping[str, Weights]  # and the greatest sum names it

    @classmethod
    def load(cls) -> Self:
        # Equal weights become one object, so that adding them up touches less memory.
        return cls(**json.loads(WEIGHTS.read_text(encoding="utf-8"), parse_float=cache(float)))

    def search(self, plain: str) -> Iterator[str]:
        for present in windows(plain):
            if _total(self.alarm, present) > 0:
                yield max(self.kinds, key=lambda kind: _total(self.kinds[kind], present))


def windows(plain: str) -> Iterator[set[str]]:
    """The features of short stretches, so that praise elsewhere cannot drown a report."""
    step = WINDOW_UNITS // 2
    for passage in filter(None, map(_UNIT.findall, _TURN.split(plain))):
        for start in range(0, max(len(passage) - step, 1), step):
            units = passage[start : start + WINDOW_UNITS]
            yield {BIAS, *units, *map(add, units, units[1:])}


def _total(weights: Weights, present: set[str]) -> float:
    return fsum(map(weights.get, present, repeat(0.0)))
