"""Whom each row of a table is about, in the file's own words. It asks and refuses nothing."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from kesheng.errors import BadInput
from kesheng.estimators.arrays import Indexes
from kesheng.ratings.columns import Column, columns_of, named
from kesheng.ratings.headings import Topic, names_a_section
from kesheng.ratings.labels import MAX_UNNAMED_SHARE, UNNAMED, Labels, cross, labels_of
from kesheng.ratings.options import Options
from kesheng.ratings.results import Rated
from kesheng.tables import Table
from kesheng.tables.account import Use
from kesheng.tables.cells import is_placeholder
from kesheng.tables.roles import Kind

# For each of a file's subjects, it gives what tells its teacher from their namesakes, or "".
Qualifier = Callable[[Sequence[Rated]], Sequence[str]]

_TOPICS = {
    Use.TEACHER: Topic.TEACHER,
    Use.STAFF_NUMBER: Topic.STAFF_NUMBER,
    Use.COURSE: Topic.COURSE,
    Use.COURSE_CODE: Topic.COURSE_CODE,
    Use.DEPARTMENT: Topic.DEPARTMENT,
    Use.TERM: Topic.TERM,
    Use.YEAR: Topic.YEAR,
}
SUBJECT_USES = (*_TOPICS, Use.CLASS)


class RatedRows(NamedTuple):
    subjects: list[Rated]
    codes: Indexes  # each row's place among them
    uses: dict[int, Use]  # of the columns that tell, by index

    def by_row(self) -> list[Rated]:
        return [self.subjects[code] for code in self.codes.tolist()]


def rated_in(table: Table, options: Options) -> RatedRows:
    """Pass over the columns that `options` gives another use."""
    return rated_among(columns_of(table, options))


def rated_among(columns: list[Column]) -> RatedRows:
    heeded = [each for each in columns if each.use in (None, Use.GROUP, *SUBJECT_USES)]
    return rated_rows(heeded, columns[0].options, len(columns[0].table.rows))


def rated_rows(columns: list[Column], options: Options, row_count: int) -> RatedRows:
    found = {use: _columns_for(use, columns, options) for use in SUBJECT_USES}
    found = {use: each if use is Use.TEACHER else each[:1] for use, each in found.items()}
    cells = {use: list(map(_filled, each)) for use, each in found.items()}
    if terms := found[Use.TERM]:
        told = {_TOPICS[use]: each for use in (Use.TERM, Use.YEAR) for each in found[use]}
        names, codes = labels_of(terms[0], told)
        cells[Use.TERM] = [Labels(["" if UNNAMED in name else name for name in names], codes)]
    first, codes = cross([each for labels in cells.values() for each in labels], row_count)

    def rated(row: int) -> Rated:
        def said(use: Use) -> str:
            """Where several columns may name the teacher, a row is about all whom they name."""
            return "、".join(filter(None, dict.fromkeys(each.of(row) for each in cells[use])))

        teacher = said(Use.TEACHER), said(Use.STAFF_NUMBER)
        course = said(Use.COURSE) or said(Use.COURSE_CODE), said(Use.DEPARTMENT), said(Use.TERM)
        return Rated(*teacher, *course, said(Use.COURSE_CODE), said(Use.CLASS))

    uses = {column.index: use for use, each in found.items() for column in each}
    return RatedRows(list(map(rated, first.tolist())) if row_count else [], codes, uses)


def _columns_for(use: Use, columns: list[Column], options: Options) -> list[Column]:
    allowed = [each for each in columns if not each.could_identify_a_student]
    if said := [each for each in allowed if each.use is use]:
        return said
    given = {Use.TEACHER: options.teacher, Use.COURSE: options.course, Use.TERM: options.term}
    with suppress(BadInput):  # the analysis says that there is no such column
        name = given.get(use)
        if allowed and name and (column := named(allowed[0].siblings, name)) in allowed:
            return [column]
    return [
        each
        for each in columns
        if _use_by_heading(each) is use and each.role.kind is not Kind.EMPTY
        if each.form != "words"
    ]


def _use_by_heading(column: Column) -> Use | None:
    if names_a_section(column.heading):
        return Use.CLASS
    return next((use for use, topic in _TOPICS.items() if column.topic is topic), None)


def _filled(column: Column) -> Labels:
    """Merged cells that are saved as CSV leave most of a column blank, below each name."""
    names, codes = ["" if is_placeholder(cell) else cell for cell in column.cells], column.codes
    is_named = np.array(list(map(bool, names)), dtype=bool)[codes]
    if np.sum(~is_named) > MAX_UNNAMED_SHARE * len(codes):
        codes = codes[np.maximum.accumulate(np.where(is_named, np.arange(len(codes)), 0))]
    return Labels(names, codes)
