"""What students wrote in their own words, and about whom. Nothing else of a row comes along."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from kesheng.errors import BadInput
from kesheng.ratings.columns import Column, columns_of, named
from kesheng.ratings.headings import Topic
from kesheng.ratings.labels import MAX_UNNAMED_SHARE, UNNAMED, labels_of
from kesheng.ratings.long_form import question_and_answer
from kesheng.ratings.options import Options
from kesheng.ratings.selection import LABEL_USES
from kesheng.ratings.wording import is_amount
from kesheng.tables import Table
from kesheng.tables.account import Use
from kesheng.tables.cells import is_figure, is_placeholder, is_sentence
from kesheng.tables.rating_words import word_in
from kesheng.tables.roles import Kind

_MAX_LABEL_CHARACTERS = 4  # of a name, or of an option such as 线上


class Rated(NamedTuple):
    """This is whom a row rates, in the file's words. What the file does not say is empty."""

    teacher: str
    staff_number: str
    course: str
    department: str
    term: str


def open_columns(table: Table, options: Options) -> list[str]:
    return [
        each.heading for each in _answered(columns_of(table, options), options) if written_in(each)
    ]


def open_answers(table: Table, options: Options) -> Iterator[tuple[str, Rated]]:
    """It asks nothing and refuses nothing, so a file need not hold ratings that can be read."""
    columns = columns_of(table, options)
    written = {
        each.index: cells for each in _answered(columns, options) if (cells := written_in(each))
    }
    if written:
        for row, rated in zip(table.rows, _rated(columns, options), strict=True):
            yield from ((row.cells[at], rated) for at in written if row.cells[at] in written[at])


def _answered(columns: list[Column], options: Options) -> list[Column]:
    """The form's own questions are no student's words."""
    with suppress(BadInput):  # the analysis says what is wrong
        question = question_and_answer(columns, options)[0]
        return [each for each in columns if each is not question]
    return columns


def written_in(column: Column) -> set[str]:
    """Cells are judged one by one, as a column of nothing but 好 may hold one long answer."""
    is_asked = column.topic in (None, Topic.OVERALL, Topic.COMMENT)
    is_open = column.use is Use.OPEN_ANSWERS or (is_asked and column.role.kind is Kind.DATA)
    if not is_open or column.could_identify_a_student:
        return set()
    cells = {
        cell
        for cell in column.cells
        if len(cell) > 1 and not (is_placeholder(cell) or is_figure(cell) or word_in(cell))
    }
    cells = {cell for cell in cells if column.topic is Topic.COMMENT or not is_amount(cell)}
    is_worded = any(len(cell) > _MAX_LABEL_CHARACTERS or is_sentence(cell) for cell in cells)
    return cells if is_worded or column.topic is Topic.COMMENT else set()


def _rated(columns: list[Column], options: Options) -> Iterator[Rated]:
    def about(topic: Topic, given: str | None = None) -> list[Column]:
        said = (each for each in columns if each.use and each.use is LABEL_USES.get(topic))
        if allowed := [each for each in said if not each.could_identify_a_student]:
            return allowed
        with suppress(BadInput):  # the analysis says that there is no such column
            if given and not (column := named(columns, given)).could_identify_a_student:
                return [column]
        return [
            each
            for each in columns
            if each.topic is topic and each.role.kind is not Kind.EMPTY and each.form != "words"
        ]

    row_count = len(columns[0].table.rows)

    def joined(chosen: list[Column]) -> Sequence[str]:
        """Where several columns may name the teacher, a row is about all whom they name."""
        rows = zip([""] * row_count, *map(_filled, chosen), strict=True)
        return ["、".join(filter(None, dict.fromkeys(cells))) for cells in rows]

    terms = [""] * row_count
    years = {Topic.YEAR: year[0]} if (year := about(Topic.YEAR)) else {}
    if found := about(Topic.TERM, options.term):
        labels = labels_of(found[0], {Topic.TERM: found[0]} | years)
        terms = ["" if UNNAMED in (term := labels.of(row)) else term for row in range(row_count)]
    return map(
        Rated,
        joined(about(Topic.TEACHER, options.teacher)),
        joined(about(Topic.STAFF_NUMBER)[:1]),
        joined((about(Topic.COURSE, options.course) or about(Topic.COURSE_CODE))[:1]),
        joined(about(Topic.DEPARTMENT)[:1]),
        terms,
    )


def _filled(column: Column) -> list[str]:
    """Merged cells that are saved as CSV leave most of a column blank, below each name."""
    names = ["" if is_placeholder(cell) else cell for cell in column.cells]
    cells = [names[code] for code in column.codes.tolist()]
    if cells.count("") > MAX_UNNAMED_SHARE * len(cells):
        return list(accumulate(cells, lambda above, cell: cell or above))
    return cells
