"""A table with one row for each answer, put together into the responses that it holds."""

import re
from dataclasses import dataclass, replace

import numpy as np

from kesheng.errors import BadInput, Message, TooLarge
from kesheng.estimators.arrays import Indexes, factorized
from kesheng.ratings.columns import Column, all_named, columns_of, plain
from kesheng.ratings.headings import (
    Topic,
    is_numbered,
    may_name_a_question,
    names_a_question,
    names_an_answer,
)
from kesheng.ratings.labels import Labels, cross, labels_of
from kesheng.ratings.options import Options
from kesheng.ratings.respondents import as_labels, respondent_among, students_in
from kesheng.ratings.selection import MAX_ITEMS, Selection, grouping, said_to_be
from kesheng.ratings.wording import asks_a_verdict
from kesheng.tables import Row
from kesheng.tables.account import Use
from kesheng.tables.cells import is_placeholder, number_in
from kesheng.tables.limits import MAX_CELLS
from kesheng.tables.rating_words import word_in
from kesheng.tables.roles import Kind
from kesheng.tables.weight_rows import wording_of

_RATED = (Topic.TEACHER, Topic.COURSE, Topic.COURSE_CODE, Topic.TERM, Topic.YEAR)
_MOST = 0.9
_EVEN = 0.6  # the least answered question, as a share of the most answered
_RATER = re.compile(r"(?:学生|同学|评委|问卷|student|respondent|rater)\d+")
_REMARK = re.compile(
    r"(?i)[很太了挺吧啊!！]|希望|有点|不错|非常|谢|\b(?:great|good|bad|boring|too|very|thanks?|loved?)\b"
)
_REVIEW = re.compile(r"(?i)评论|反馈|感[想受]|review|feedback")
_MIN_QUESTIONS = 3


@dataclass(frozen=True)
class Responses:
    """A table with one response a row, and where that came from."""

    columns: list[Column]
    rows: Indexes  # where each starts, among the file's rows
    question: Column | None = None  # these two are the file's, if it has a row for each answer
    answer: Column | None = None


def responses_in(columns: list[Column], options: Options) -> Responses:
    """Each question becomes a column, numbered on from the file's last."""
    table = columns[0].table
    question, answer = question_and_answer(columns, options)
    if question is None or answer is None:
        return Responses(columns, np.arange(len(table.rows)))
    rest = [each for each in columns if each not in (question, answer)]
    found, group = grouping(rest, options)
    keys = [labels_of(each, found) for each in {*found.values(), *group}]
    questions = _labels(question)
    respondent = _respondent(rest, keys, questions)
    if respondent:
        keys.append(as_labels(students_in(respondent)))
    # The second answer to a question is of the second response, and so on.
    turns = _turns(cross([*keys, questions], len(table.rows))[1])
    starts, responses = cross([*keys, as_labels(turns)], len(table.rows))
    if len(starts) * len(questions.names) > MAX_CELLS:
        raise TooLarge("{path} has too many responses and questions.", path=table.path)
    answers = np.full((len(starts), len(questions.names)), "", dtype=object)
    answers[responses, questions.codes] = np.array(answer.cells, dtype=object)[answer.codes]

    def describes_response(column: Column) -> bool:
        if not respondent and column is respondent_among([column]):
            return False
        is_same = np.array_equal(column.codes, column.codes[starts][responses])
        return is_same or column in (respondent, *found.values(), *group)

    kept = list(filter(describes_response, rest))
    order = np.argsort(starts)
    rows = [
        Row(table.rows[at].number, (*(table.rows[at].cells[each.index] for each in kept), *cells))
        for at, cells in zip(starts[order].tolist(), answers[order].tolist(), strict=True)
    ]
    added = range(columns[-1].number + 1, columns[-1].number + 1 + len(questions.names))
    tiers = _tiers(rest, questions, headings := _headings(question, questions.names))
    wide = replace(
        table,
        columns=(*(each.heading for each in kept), *headings),
        column_numbers=(*(each.number for each in kept), *added),
        rows=rows,
        headings=(*(each.tiers for each in kept), *tiers),
        weights=(),
    )
    gone = {each.number for each in columns if each not in kept}
    uses = {number: use for number, use in options.uses.items() if number not in gone}
    uses |= {respondent.number: Use.RESPONDENT} if respondent else {}
    items = tuple(
        name for name in options.items if name not in (answer.heading, str(answer.number))
    )
    options = options.model_copy(update={"uses": uses, "items": items})
    origins = dict.fromkeys(added, answer)
    return Responses(columns_of(wide, options, origins), starts[order], question, answer)


def question_and_answer(
    columns: list[Column], options: Options
) -> tuple[Column, Column] | tuple[None, None]:
    question, answer = (said_to_be(columns, use) for use in (Use.QUESTION, Use.ANSWER))
    names = (*options.group, options.teacher, options.course, options.term)
    labels = all_named(columns, tuple(filter(None, names)))
    free = [each for each in columns if not each.use and each not in labels]
    found = answer or _answer(free, is_sure=question is not None)
    asked = found and (question or _question([each for each in free if each is not found]))
    if found and asked and len(asked.cells) <= MAX_ITEMS:
        return asked, found
    if question or answer:
        raise BadInput(
            "A row for each answer needs a column of at most {limit} questions, and one of "
            "answers.",
            limit=MAX_ITEMS,
        )
    return None, None


def check_rows_are_responses(chosen: Selection) -> None:
    """With a row for each question, the columns are tallies, or would each show one student."""
    if chosen.items[0].options.items or any(each.use for each in chosen.items):
        return
    headings = [plain(each.heading) for each in chosen.items]
    levels = {word.level for word in map(word_in, headings) if word}
    questions = [
        each
        for each in chosen.left_out
        if names_a_question(each.heading) and not (each.use or chosen.respondent)
        if 2 * sum(map(asks_a_verdict, each.cells)) > len(each.cells) > 1
    ]
    if questions or len(levels) > 2 or all(map(_RATER.fullmatch, headings)):
        raise BadInput(
            "{path} seems to have a row for each question. Give each student's answers a row, or "
            "name the items with --items.",
            path=chosen.items[0].table.path,
        )


def check_rows_are_not_answers(chosen: Selection) -> None:
    """One student's answers, a row each, look like a class's comments with a mark each."""
    items = chosen.items
    is_one_answer = len(items) == 1 or all(names_an_answer(each.heading) for each in items)
    if not is_one_answer or items[0].origin:
        return
    if chosen.respondent and students_in(chosen.respondent).min() >= 0:
        return
    for column in filter(_may_hold_questions, chosen.left_out):
        if _would_expose(column, [_labels(each) for each in chosen.group]):
            raise column.ambiguous(
                Message.of(
                    "if these are the form's questions, several rows are one student's. Add --use "
                    "{number}=question if so, or --use {number}=open-answers if each row is "
                    "another student's.",
                    number=column.number,
                ),
                f"“{column.heading}”列是什么？若是题目，则几行才是一名学生的答卷。",
                "use",
                *(f"{column.number}={use}" for use in (Use.QUESTION, Use.OPEN_ANSWERS)),
            )


def _may_hold_questions(column: Column) -> bool:
    is_text = column.role.kind is Kind.DATA and not (column.use or column.topic or column.form)
    if not is_text or _REVIEW.search(column.heading) or len(column.cells) > MAX_ITEMS:
        return False
    remarks = sum(bool(_REMARK.search(each)) for each in column.cells)
    is_filled = sum(column.answers.values()) >= _MOST * len(column.codes)
    return is_filled and 3 * remarks < 2 * len(column.cells)


def _would_expose(column: Column, keys: list[Labels]) -> bool:
    """Tell whether a group would be shown that is too small if the cells are questions."""
    rows, least = len(column.codes), column.options.min_group
    groups = cross(keys, rows)[1]
    firsts, pairs = cross([*keys, _labels(column)], rows)
    students = np.zeros(groups.max() + 1, dtype=np.intp)
    np.maximum.at(students, groups[firsts], np.bincount(pairs))
    has_questions = np.bincount(groups[firsts]) >= _MIN_QUESTIONS
    return bool(np.any(has_questions & (students < least) & (np.bincount(groups) >= least)))


def _answer(columns: list[Column], *, is_sure: bool) -> Column | None:
    """Find the one column of answers. A table with other ratings has a response in each row."""
    data = [each for each in columns if each.role.kind is Kind.DATA]
    headed = [each for each in data if names_an_answer(each.heading)]
    rated = [
        each
        for each in data
        if each.form and not (each.topic or each in headed or names_a_question(each.heading))
    ]
    if not headed:
        rated = [each for each in rated if asks_a_verdict(each.heading)] or rated
        if not any(is_numbered(each.heading) or asks_a_verdict(each.heading) for each in rated):
            rated = [each for each in rated if len(each.cells) > 1] or rated
        return rated[0] if len(rated) == 1 else None
    if not is_sure and any(each.form == "words" or asks_a_verdict(each.heading) for each in rated):
        return None
    return max(headed, key=lambda each: (each.form == "words", bool(each.form), each.index))


def _question(columns: list[Column]) -> Column | None:
    """Of 题号, 一级指标 and 二级指标, take the finest, and words sooner than numbers."""
    found = [each for each in columns if not each.topic and _holds_questions(each)]
    return max(
        found,
        key=lambda each: (
            names_a_question(each.heading),
            len(each.cells),
            sum(map(len, each.cells)),
        ),
        default=None,
    )


def _holds_questions(column: Column) -> bool:
    cells, rows = column.cells, len(column.codes)
    if not 1 < len(cells) <= MAX_ITEMS or sum(column.answers.values()) < _MOST * rows:
        return False
    if names_a_question(column.heading):
        return True
    if column.form or column.role.kind is not Kind.DATA:
        return False
    if _is_put_to_each(column):
        return True
    times = column.answers.values()
    if min(times) < max(2, _EVEN * max(times)):
        return False
    questions = sum(asks_a_verdict(each) or is_numbered(each) for each in cells)
    remarks = sum(bool(_REMARK.search(each)) for each in cells)
    return may_name_a_question(column.heading) or 2 * questions > len(cells) >= 3 * remarks


def _is_put_to_each(column: Column) -> bool:
    """Tell whether it alone explains why an id has several rows about one teacher and course."""
    rows = len(column.codes)
    keys = [_labels(each) for each in column.siblings if each.topic in _RATED]
    for mark in filter(_may_be_respondent, column.siblings):
        own = [*keys, _labels(mark)]
        is_repeated = 2 * max(len(cross(own, rows)[0]), len(column.cells)) <= rows
        if is_repeated and len(cross([*own, _labels(column)], rows)[0]) >= _MOST * rows:
            return True
    return False


def _may_be_respondent(column: Column) -> bool:
    is_mark = column.role.kind in (Kind.ID, Kind.NAME, Kind.SERIAL) and not column.topic
    return is_mark or respondent_among([column]) is not None


def _labels(column: Column) -> Labels:
    """Give its cells one spelling each, in the order in which they first appear."""
    keys, codes = factorized(list(map(plain, column.cells)))
    spelling = {plain(cell): cell for cell in reversed(column.cells)}
    return Labels([spelling[key] for key in keys], codes[column.codes])


def _respondent(columns: list[Column], keys: list[Labels], questions: Labels) -> Column | None:
    """Find a column that names somebody in every row, and the same for several answers."""
    rows = len(questions.codes)

    def fits(column: Column, *, is_named: bool) -> bool:
        students = students_in(column)
        if students.min() < 0:
            return False
        own = [*keys, as_labels(students)]
        answers_once = is_named or len(cross([*own, questions], rows)[0]) >= _MOST * rows
        return answers_once and len(cross(own, rows)[0]) < rows

    free = [each for each in columns if not each.use and not each.topic]
    named = said_to_be(columns, Use.RESPONDENT) or respondent_among(free)
    if named and fits(named, is_named=True):
        return named
    marks = filter(_may_be_respondent, free)
    return next((each for each in marks if fits(each, is_named=False)), None)


def _turns(codes: Indexes) -> Indexes:
    """Count, for each row, the rows above it that have its code."""
    order = np.argsort(codes, kind="stable")
    turns = np.empty_like(codes)
    turns[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return turns


def _headings(question: Column, cells: list[str]) -> list[str]:
    """A bare number, or one of the file's own headings, would not tell a column apart."""
    taken = question.table.columns
    return [
        f"{question.heading} {cell}"
        if cell in taken or number_in(cell) is not None or is_placeholder(cell)
        else cell
        for cell in cells
    ]


def _tiers(columns: list[Column], questions: Labels, headings: list[str]) -> list[tuple[str, ...]]:
    """Head each question with its 一级指标 and its 权重, as a table with a column for it would."""
    firsts = np.unique(questions.codes, return_index=True)[1]
    above, weights = [], [""] * len(headings)
    for column in columns:
        if np.array_equal(column.codes, column.codes[firsts][questions.codes]):
            cells = [column.cells[code] for code in column.codes[firsts]]
            if wording := wording_of(column.heading):
                weights = [wording.format(cell.rstrip("分")) if cell else "" for cell in cells]
            elif names_a_question(column.heading) and len(column.cells) < len(headings):
                above.append(cells)
    return [tuple(filter(None, each)) for each in zip(*above, headings, weights, strict=True)]
