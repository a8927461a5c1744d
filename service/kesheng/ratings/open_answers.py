"""What students wrote in their own words, and about whom. Nothing else of a row comes along."""

from collections.abc import Iterator
from contextlib import suppress

from kesheng.errors import BadInput
from kesheng.ratings.columns import Column, columns_of
from kesheng.ratings.headings import Topic
from kesheng.ratings.long_form import question_and_answer
from kesheng.ratings.options import Options
from kesheng.ratings.rated import rated_rows
from kesheng.ratings.results import Rated
from kesheng.ratings.wording import is_amount
from kesheng.tables import Table
from kesheng.tables.account import Use
from kesheng.tables.cells import is_figure, is_placeholder, is_sentence
from kesheng.tables.rating_words import word_in
from kesheng.tables.roles import Kind

_MAX_LABEL_CHARACTERS = 4  # of a name, or of an option such as 线上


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
        about = rated_rows(columns, options, len(table.rows))
        for row, rated in zip(table.rows, about.by_row(), strict=True):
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
