"""A long list is shown a page at a time."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple, TypeVar

Item = TypeVar("Item")


class Page(NamedTuple):
    number: int
    last: int


def paged(items: Sequence[Item], number: int, per_page: int) -> tuple[list[Item], Page]:
    """A number past either end gives the page at that end."""
    last = max(1, ceil(len(items) / per_page))
    number = min(max(number, 1), last)
    return list(items[(number - 1) * per_page : number * per_page]), Page(number, last)
