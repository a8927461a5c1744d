"""Take the comments from a table's rows, each with its question and its vote."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kesheng.classroom.comment_columns import (
    ASKS_OF,
    is_answer,
    is_other_heading,
    is_prose,
    is_set_answer,
    why_left_out,
)
from kesheng.classroom.form_questions import holds_questions, is_forms_question, lists_questions
from kesheng.errors import BadInput, Message
from kesheng.opinion.questions import Asks, asked_by
from kesheng.tables import Row, Table
from kesheng.tables.account import Account, ColumnUse, Use
from kesheng.tables.cells import is_placeholder
from kesheng.tables.header import is_title

_MANY_WORDS = re.compile(r"[一-鿿]{7}|[a-z](?: [A-Za-z]+){3}")
_ANONYMOUS = ("匿名", "anonymous")
_SUBJECTS = ("课程", "科目", "教师", "老师", "工作表", "course", "teacher", "instructor")


@dataclass(frozen=True, slots=True)
class WrittenComment:
    text: str
    group: str | None = None
    asks: Asks | None = None  # what its question asks for
    respondent: int = field(default=0, compare=False)  # the same for a file's comments of one vote


class CommentFile(NamedTuple):
    comments: list[WrittenComment]
    account: Account


class Grouping(NamedTuple):
    uses: Mapping[int, Use] = {}  # of the columns that make a group, by index
    names: Sequence[str | None] = ()  # each row's group


def comments_of(table: Table, uses: Sequence[Use], grouping: Grouping) -> CommentFile:
    read = [index for index, use in enumerate(uses) if use in ASKS_OF]
    asked = list(_with_questions(table, uses))
    is_beside = Use.QUESTION in uses
    # A form with one row for each answer lists its ratings and its 姓名 among the open questions.
    opened = {
        question
        for _, question, (_, cells) in asked
        if is_beside and not all(is_set_answer(cells[i]) for i in read if is_answer(cells[i]))
    }
    closed = {each for _, each, _ in asked if each not in opened or is_other_heading(each)}
    who, votes = _who(table, uses), dict[Hashable, int]()
    comments, rows, passed_over = [], 0, 0
    for at, question, (_, cells) in asked:
        answered = [index for index in read if is_answer(cells[index])]
        if not answered:
            continue
        if is_beside and question in closed:
            passed_over += 1
            continue
        rows += 1
        group = grouping.names[at] if grouping.names else None
        vote = votes.setdefault((group, who.of(cells) or rows), len(votes))
        comments += [
            WrittenComment(cells[index], group, ASKS_OF[uses[index]] or asked_by(question), vote)
            for index in answered
        ]
    if not comments:
        raise BadInput("{path} holds no comments.", path=table.path)
    uses = [
        grouping.uses.get(at, use) if use is Use.LEFT_OUT else use for at, use in enumerate(uses)
    ]
    notes = [*table.notes, *_prose_left_out(table, uses)]
    if passed_over:
        text = Message.of(
            "Rows that answer no open question are left out: {rows}.", rows=passed_over
        )
        notes.append(text)
    if (questions := len(table.rows) - len(asked)) > 0:
        notes.append(Message.of("Rows read as the next answers' question: {rows}.", rows=questions))
    counted = Message.of(
        "{comments} comment(s) in {rows} row(s), by {respondents} respondent(s)",
        comments=len(comments),
        rows=rows,
        respondents=len(votes),
    )
    is_list = len(uses) == 1 and not (table.has_header or table.sheets or notes)
    columns = () if is_list else tuple(_columns(table, uses, comments))
    return CommentFile(comments, Account(table.sheets, counted, columns, tuple(notes)))


def group_name(cell: str) -> str | None:
    return None if is_placeholder(cell) else " ".join(cell.split())


def _with_questions(table: Table, uses: Sequence[Use]) -> Iterator[tuple[int, str, Row]]:
    """Give each row its index, and the last question beside it or, in a list, above it."""
    question, rows = "", list(enumerate(table.rows))
    if Use.QUESTION in uses:
        index = uses.index(Use.QUESTION)
        # The first of them and its answer may have passed for headings.
        if is_forms_question(table.columns[index]) and holds_questions(table, index):
            rows = [(0, Row(0, table.columns)), *rows]
        for at, row in rows:
            question = row.cells[index] or question
            yield at, question, row
        return
    if has_questions := lists_questions(table):
        question = table.columns[0]
        if (
            not table.has_header
            and is_title(table.rows[0])
            and is_forms_question(table.rows[1].cells[0])
        ):
            rows = rows[1:]
    for at, row in rows:
        if has_questions and is_forms_question(row.cells[0]):
            question = row.cells[0]
        else:
            yield at, question, row


class _Who(NamedTuple):
    student: list[int]
    subject: list[int]  # a student has a vote on each course and teacher

    def of(self, cells: Sequence[str]) -> tuple[str, ...] | None:
        names = [cells[index] for index in self.student]
        if all(is_placeholder(name) or name.lower().startswith(_ANONYMOUS) for name in names):
            return None
        return *names, *(cells[index] for index in self.subject)


def _who(table: Table, uses: Sequence[Use]) -> _Who:
    subject = [
        index
        for index, name in enumerate(table.columns)
        if is_other_heading(name) and any(word in name.lower() for word in _SUBJECTS)
        if not name.lower().endswith(("回复", "reply"))
    ]
    return _Who([index for index, use in enumerate(uses) if use is Use.RESPONDENT], subject)


def _prose_left_out(table: Table, uses: Sequence[Use]) -> Iterator[Message]:
    for index, use in enumerate(uses):
        if use is Use.LEFT_OUT:
            times = Counter(row.cells[index] for row in table.rows)
            is_text = is_prose if is_other_heading(table.columns[index]) else _is_text
            if count := sum(times[cell] for cell in times if is_text(cell)):
                yield Message.of(
                    "Column {number} “{name}” is left out. Its cells of prose: {count}.",
                    number=table.column_numbers[index],
                    name=table.columns[index],
                    count=count,
                )


def _is_text(cell: str) -> bool:
    return is_prose(cell) or (bool(_MANY_WORDS.search(cell)) and not is_set_answer(cell))


def _columns(
    table: Table, uses: Sequence[Use], comments: Sequence[WrittenComment]
) -> Iterator[ColumnUse]:
    for index, use in enumerate(uses):
        column = table.column_numbers[index], table.columns[index]
        if use is Use.QUESTION:
            kinds = Counter(comment.asks for comment in comments)
            detail = Message.of(
                "answers on what was liked: {liked}, to improve: {faults}, suggestions: {wishes}",
                liked=kinds[Asks.PRAISE],
                faults=kinds[Asks.FAULTS],
                wishes=kinds[Asks.SUGGESTIONS],
            )
            yield ColumnUse(*column, use, detail)
        elif use is not Use.LEFT_OUT:
            yield ColumnUse(*column, use)
        else:
            yield ColumnUse(*column, use, why_left_out(table, index))
