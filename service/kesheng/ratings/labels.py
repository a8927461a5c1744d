"""Whom each response rates: its teacher, its course and its term."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kesheng.errors import Message
from kesheng.estimators.arrays import Indexes, Mask
from kesheng.ratings.columns import Column, plain
from kesheng.ratings.headings import Topic
from kesheng.ratings.results import NAME_JOINER, Identity, Rated
from kesheng.tables.cells import is_placeholder
from kesheng.tables.terms import in_time_order, term_name

UNNAMED = "（未填写）"
EVERYONE = "全部"
MAX_UNNAMED_SHARE = 0.5


class Labels(NamedTuple):
    names: list[str]  # in natural order, which for terms is that of time
    codes: Indexes  # each row's place among them

    def of(self, row: int) -> str:
        return self.names[int(self.codes[row])]

    def counts(self, rows: Mask | slice = slice(None)) -> dict[str, int]:
        """Count how many of the rows have each name."""
        counts = np.bincount(self.codes[rows], minlength=len(self.names))
        return dict(zip(self.names, counts.tolist(), strict=True))

    def taken(self, rows: Indexes) -> "Labels":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Labels([self.names[code] for code in used], codes)


def cross(labels: Sequence[Labels], rows: int) -> tuple[Indexes, Indexes]:
    """Number the combinations that occur: the first row of each, and every row's number."""
    first, codes = np.zeros(1, dtype=np.intp), np.zeros(rows, dtype=np.intp)
    for each in labels:
        key = codes * len(each.names) + each.codes
        _, first, codes = np.unique(key, return_index=True, return_inverse=True)
    return first, codes


def group_name(keys: Sequence[Labels], row: int) -> str:
    return NAME_JOINER.join(key.of(row) for key in keys) or EVERYONE


def labels_of(column: Column, found: dict[Topic, Column]) -> Labels:
    labels = _spelled(column)
    if column is found.get(Topic.TERM):
        return _terms(labels, found.get(Topic.YEAR))
    if UNNAMED in labels.names:
        share = np.mean(labels.codes == labels.names.index(UNNAMED))
        if share > MAX_UNNAMED_SHARE:
            raise column.ambiguous(
                Message.of(
                    "most of its cells are blank, as merged cells are when saved as CSV. Fill "
                    "them in, use the .xlsx file, or choose other columns with --group."
                ),
                "多数单元格为空（合并的单元格存为 CSV 后就是这样）。请补全，或另选分组的列。",
                "group",
                *(heading for heading in column.table.columns if heading != column.heading),
            )
    mark = found.get(Topic.STAFF_NUMBER) or found.get(Topic.DEPARTMENT)
    if column is found.get(Topic.TEACHER) and mark:
        return _namesakes_apart(labels, _spelled(mark), shown=mark.topic is Topic.DEPARTMENT)
    return labels


def qualified(column: Column, qualifiers: Labels) -> Labels:
    """Label a column of teachers, with each row's qualifier in brackets: 王芳（理学院）."""
    teachers = _spelled(column)
    first, codes = cross([teachers, qualifiers], len(teachers.codes))
    pairs = ((teachers.of(row), qualifiers.of(row)) for row in first)
    names = [f"{name}（{mark}）" if mark and name != UNNAMED else name for name, mark in pairs]
    return _merged(names, codes)


def identities(
    teachers: Labels, column: Column, subjects: Sequence[Rated], codes: Indexes
) -> dict[str, Identity]:
    """Find what the file says of each of `teachers`. `codes` place its rows among `subjects`."""
    names = _spelled(column)
    said: defaultdict[tuple[str, str], list[Rated]] = defaultdict(list)
    for row in cross([teachers, Labels([""] * len(subjects), codes)], len(codes))[0]:
        said[teachers.of(row), names.of(row)].append(subjects[codes[row]])
    return {
        label: Identity(
            name=name,
            staff_numbers=sorted({staff_number(each.staff_number) for each in own} - {""}),
            subjects=own,
        )
        for (label, name), own in said.items()
        if name != UNNAMED
    }


def staff_number(cell: str) -> str:
    """Drop a staff number's leading zeros, as Excel does to some cells and not to others."""
    return plain(cell).lstrip("0")


def _spelled(column: Column) -> Labels:
    names = [UNNAMED if is_placeholder(cell) else cell for cell in column.cells]
    return _merged(names, column.codes, plain)


def _merged(names: list[str], codes: Indexes, key: Callable[[str], str] = str) -> Labels:
    """Give the names that share a key one spelling, the shortest."""
    spelling = {key(name): name for name in sorted(names, key=lambda name: (-len(name), name))}
    kept = sorted(map(str, spelling.values()), key=lambda name: (in_time_order(name), name))
    place = {key(name): index for index, name in enumerate(kept)}
    return Labels(kept, np.array([place[key(name)] for name in names])[codes])


def _terms(terms: Labels, year_column: Column | None) -> Labels:
    if year_column is None:
        return _merged(list(map(term_name, terms.names)), terms.codes)
    years = _spelled(year_column)
    first, codes = cross([years, terms], len(terms.codes))
    names = [
        terms.of(row) if years.of(row) in terms.of(row) else f"{years.of(row)}-{terms.of(row)}"
        for row in first
    ]
    return _merged(list(map(term_name, names)), codes)


def _namesakes_apart(teachers: Labels, marks: Labels, *, shown: bool) -> Labels:
    """Tell namesakes apart as 王芳（1） and 王芳（2）, in the order of their staff numbers."""
    marks = _merged(marks.names, marks.codes, staff_number)
    first, codes = cross([teachers, marks], len(teachers.codes))
    holders = Counter(teachers.of(row) for row in first if marks.of(row) != UNNAMED)
    seen: Counter[str] = Counter()
    names = []
    for row in first:
        name = teachers.of(row)
        seen[name] += 1
        mark = marks.of(row) if shown else seen[name]
        names.append(f"{name}（{mark}）" if holders[name] > 1 and name != UNNAMED else name)
    return _merged(names, codes)
