"""The weights that a heading states, and the figures that only look like them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from kesheng.ratings.headings import item_name, stated_range
from kesheng.tables.table import fold

# Full marks may be no more than a scale, and a bare figure may be part of a statement.
Sort = Literal["share", "marks", "bare"]

_N = r"(\d{1,3}(?:\.\d{1,20})?)(?![\d.]*\d|\s*分?[-~—–到至]\d)"
_OPEN, _CLOSE = r"(?<=[(\[【〔<,;])\s*", r"\s*(?=[)\]】〕>,;])"
_NAMED = r"(?:权重(?:系数)?|权[值数]|占比|比重|占总分的?|weight(?:ing|ed)?)[为是占:=\s(]*"
_FORMS: tuple[tuple[Sort, str], ...] = (
    ("share", rf"{_NAMED}{_N}\s*[%分]?"),
    ("share", rf"{_OPEN}占?\s*{_N}\s*%{_CLOSE}"),
    ("share", rf"{_OPEN}[×*x]?(0\.\d{{1,4}}){_CLOSE}"),
    ("marks", rf"(?:满分|分值)[为:\s]*{_N}分?"),
    ("marks", rf"{_OPEN}[共计占]?{_N}\s*(?:分|points?|pts\.?|marks?){_CLOSE}"),
    ("bare", rf"(?<=[(\[【]){_N}(?=[)\]】])"),
    ("bare", rf"(?<![\d.~])(?<!\d-)占?{_N}\s*[%分]$"),
)
_STATEMENT = re.compile("|".join(pattern for _, pattern in _FORMS), re.IGNORECASE)
_EMPTIED = re.compile(r"[(\[【〔<][\s,;]*[)\]】〕>]+")
_SORTS: tuple[Sort, ...] = ("share", "marks", "bare")


class Stated(NamedTuple):
    value: float
    sort: Sort
    subject: str  # the words before it. The columns that have the same ones share the weight


def stated_weights(tiers: Sequence[str]) -> list[Stated]:
    """List those in a column's headings: that of its group of items, if any, before its own."""
    found: list[Stated] = []
    above = ""
    for tier in map(_normal, tiers):
        own = list(_stated_in(tier, above))
        best = min((each.sort for each in own), key=_SORTS.index, default=None)
        is_legend = best == "marks" and len(own) > 1 and not stated_range(tier)
        found += [each for each in own if each.sort == best and not is_legend]
        above += fold(tier)
    return found


def without_weight(name: str) -> str:
    """1、教学态度(10%) becomes 教学态度."""
    text = _normal(item_name(name))
    bare = _EMPTIED.sub("", _STATEMENT.sub("", text))
    return item_name(name) if bare == text else bare.strip(" -_:,([【") or name


def _stated_in(tier: str, above: str) -> Iterator[Stated]:
    for found in _STATEMENT.finditer(tier):
        form = (found.lastindex or 1) - 1
        before = tier[: found.start()]
        # In 【10%】教学态度 the subject follows.
        subject = before if any(map(str.isalpha, before)) else tier
        yield Stated(float(found[form + 1]), _FORMS[form][0], above + fold(subject))


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:1000]).strip()
