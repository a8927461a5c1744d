"""What students wrote in their own words, and about whom. Nothing else of a row comes along."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from kesheng.errors import BadInput
from kesheng.estimators.arrays import Indexes
from kesheng.ratings.columns import Column, columns_of
from kesheng.ratings.headings import Topic, asks_who
from kesheng.ratings.labels import Labels, group_name
from kesheng.ratings.long_form import question_and_answer
from kesheng.ratings.options import Options
from kesheng.ratings.rated import rated_rows
from kesheng.ratings.results import Rated
from kesheng.ratings.wording import asks_a_fact, is_amount
from kesheng.tables import Table
from kesheng.tables.account import Use
from kesheng.tables.cells import is_figure, is_placeholder, is_sentence
from kesheng.tables.rating_words import word_in
from kesheng.tables.roles import Kind

_MAX_LABEL_CHARACTERS = 4  # of a name, or of an option such as 线上

Written = list[tuple[str, str]]  # one student's open answers, each after its question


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


def written_by_group(
    columns: list[Column], keys: list[Labels], students: Indexes
) -> dict[str, list[Written]]:
    """Gather each student's answers to the questions that ask for an opinion."""
    found: defaultdict[str, defaultdict[int, Written]] = defaultdict(lambda: defaultdict(list))
    for column in filter(_asks_an_opinion, columns):
        cells = written_in(column)
        for row, code in enumerate(column.codes.tolist() if cells else ()):
            if (cell := column.cells[code]) in cells:
                found[group_name(keys, row)][students[row]].append((column.name, cell))
    return {name: list(own.values()) for name, own in found.items()}


def _asks_an_opinion(column: Column) -> bool:
    """Where a student lives or how to reach them is checked for reports, but is for no teacher."""
    if column.use:
        return column.use is Use.OPEN_ANSWERS
    is_ticked = asks_a_fact(column.name) and 3 * len(column.answers) <= sum(column.answers.values())
    return column.topic is Topic.COMMENT or not (is_ticked or asks_who(column.heading))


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
