"""A table that fills itself, for what is worked out once for each character or word."""

from collections.abc import Callable
from typing import TypeVar

MAX_ENTRIES = 65_536

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """A cache that stops growing once full. It beats `lru_cache`, which reorders at every hit."""

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: Key) -> Value:
        value = self._compute(key)
        if len(self) < MAX_ENTRIES:
            self[key] = value
        return value
