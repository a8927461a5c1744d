"""Tell which of a table's columns hold comments, their questions and their authors."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from kesheng.classroom.form_questions import (
    SAMPLE_SIZE,
    holds_questions,
    is_forms_question,
    lists_questions,
)
from kesheng.classroom.label_words import parse_label
from kesheng.errors import Ambiguous, Message
from kesheng.opinion.questions import Asks, asked_by
from kesheng.surnames import COMMON_SURNAMES
from kesheng.tables import MergedCopy, Table
from kesheng.tables.account import Use
from kesheng.tables.cells import is_figure, is_placeholder, is_question, is_sentence
from kesheng.tables.rating_words import word_in

ASKS_OF: dict[Use, Asks | None] = {
    Use.COMMENTS: None,
    Use.LIKED: Asks.PRAISE,
    Use.TO_IMPROVE: Asks.FAULTS,
    Use.SUGGESTIONS: Asks.SUGGESTIONS,
}
USES = (*ASKS_OF, Use.QUESTION, Use.RESPONDENT, Use.LEFT_OUT)  # that the user may give a column
PERSON = re.compile(rf"[{COMMON_SURNAMES}][一-鿿]{{1,2}}|.{{1,2}}(?:老师|教授|同学)")

_USE_OF = {asks: use for use, asks in ASKS_OF.items()}
_MAX_OPTIONS = 8
_MAX_GAP = 5  # columns, beyond which a stray cell must look like a comment to be one
_COMMENT_HEADING = re.compile(
    r"(?i)评[价论语教]|点评|意见|建议|反馈|留言|感[想受]|看法|心得|体会|文本|正文|^内容$|想.*说"
    r"|text|comment|feedback|review|opinion|suggestion|remark|sentence|^content$|anything else"
)
_PICKS_OUT = re.compile(
    r"(?i)哪|什么|最|之处|的(?:地方|方面|因素|环节)|\b(?:what|which|areas?|things?)\b"
)
_OPEN_HEADING = re.compile(r"(?i)意见|建议|留言|什么|comment|suggest|what")
_OTHER_HEADING = re.compile(
    r"(?i)(?:[名号称人者]|时间|日期|来源|来源详情|地址|对象|等级|类[型别]|标[签题]|简介|回复|课程|科目|[教老]师|班级?"
    r"|工作表|学[院期校]|院系|专业|部门|(?<![a-z])(?:id|ip|time|date|title|course|teacher|label|reply)|name"
    r"|reviewer)\s*(?:[(（].*[)）])?[:：]?$"
)
# What the school wrote, where students' words are beside it.
_STAFF_HEADING = re.compile(
    r"(?i)^.{0,6}(?:[回答]复|回应|处理|整改|审核|督导|措施|介绍|大纲|目标|描述).{0,4}$"
    r"|^(?:任课)?(?:[教老]师|学院|院系|部门)的?(?:反馈|意见|留言)|^备注|^(?:课程)?说明$|^(?:notes?|description)$"
    r"|^(?:teacher|instructor|staff)\S* (?:response|repl|note|comment)"
)
_ANSWER_HEADING = re.compile(r"(?i)(?:学生)?(?:回答|答案|作答)(?:内容)?|answers?|responses?")
_RESPONDENT_HEADING = re.compile(
    r"(?i)(?:学生|学员|答卷|问卷|用户)(?:姓名|[编序]号|id)?|学号.*|姓名|昵称|(?:填写|答题|提交|评价|作答)[人者]"
    r"|(?:student|respondent|response|user|participant)[ _]?(?:id|name|no\.?|number)"
    r"|student|respondent|name"
)
# Set answers that are neither ratings nor labels. 问卷星 joins the ticked options with ┋.
_CHOICE = re.compile(r"(?i)(?:[A-E][.、]\s*)?(?:不?是|否|确定)|[A-E][+-]?|[★☆]+|.*┋.*")


class _Rank(NamedTuple):
    possible: bool = False  # it could hold comments
    free: bool = False  # it is freely worded, and no choice among options
    headed: bool = False  # as comments are


def find_comment_column(table: Table) -> int:
    """Find the one likeliest column, for a reader that can take no more."""
    best = _likeliest(table, [_rank(table, index) for index in range(len(table.columns))])
    if len(best) > 1:
        raise _which_of(table, best)
    return best[0]


def column_uses(table: Table, named: Sequence[int], told: Mapping[int, Use]) -> list[Use]:
    """Give each column a use. Comments are in those `named`, if any, and `told` overrules all."""
    everything = range(len(table.columns))
    asking = [index for index in told if told[index] is Use.QUESTION] or [
        index
        for index in everything
        if index not in (*named, *told) and holds_questions(table, index)
    ]
    uses = dict.fromkeys(asking[:1], Use.QUESTION)
    for index in (i for i in everything if _RESPONDENT_HEADING.fullmatch(table.columns[i])):
        if asking or any(isinstance(row.cells[index], MergedCopy) for row in table.rows):
            uses[index] = Use.RESPONDENT
    try:
        read = named or (_answers_to(table, asking[0]) if asking else []) or _open_columns(table)
    except Ambiguous:
        if ASKS_OF.keys().isdisjoint(told.values()):
            raise
        read = []
    for index in read:
        if _runs_on(table, index) and uses.get(index - 1) in ASKS_OF:
            uses[index] = uses[index - 1]
        elif asking or lists_questions(table):
            uses[index] = Use.COMMENTS  # each is read with its own question
        else:
            question = _question_of(table, index, is_alone=len(read) == 1)
            uses[index] = told.get(index) or _use_under(question, table, index)
    return [told.get(index) or uses.get(index, Use.LEFT_OUT) for index in everything]


def _use_under(question: str, table: Table, index: int) -> Use:
    """Where answers only name what a question picks out, its side decides all, so never guess."""
    asks, answers = asked_by(question), _sample(table, index)
    if (
        asks
        or not _PICKS_OUT.search(question)
        or sum(map(is_sentence, answers)) * 2 >= len(answers)
    ):
        return _USE_OF[asks]
    number = table.column_numbers[index]
    doubt = Message.of(
        "{path}: the answers under {question!r} only name things. Say what they are, with "
        "--use {number}=liked, to-improve, suggestions or comments.",
        path=table.path,
        question=question,
        number=number,
    )
    raise Ambiguous(
        doubt,
        question="回答多数只写了名称。它们说的是哪一类？",
        option="uses",
        column=table.columns[index],
        choices=[f"{number}={use}" for use in ASKS_OF],
    )


def _question_of(table: Table, index: int, *, is_alone: bool) -> str:
    """Above a bare heading, such as 答案文本, a higher tier or a title may put the question."""
    heading = table.columns[index]
    above = [
        *(table.titles if is_alone else ()),
        *(table.headings[index] if table.headings else ()),
    ]
    asking = [each for each in above if is_forms_question(each)]
    return asking[-1] if asking and not asked_by(heading) else heading


def why_left_out(table: Table, index: int) -> Message:
    if _is_not_students(table.columns[index]):
        return Message.of("headed as something else")
    rank = _rank(table, index)
    if not rank.possible:
        return Message.of("not comments")
    return Message.of("could be comments") if rank.free else Message.of("a choice among options")


def _open_columns(table: Table) -> list[int]:
    ranks = [_rank(table, index) for index in range(len(table.columns))]
    students = [
        _Rank() if _is_not_students(name) else rank
        for name, rank in zip(table.columns, ranks, strict=True)
    ]
    ranks = students if any(rank.headed for rank in students) or not any(max(ranks)) else ranks
    best = _likeliest(table, ranks)
    if not table.has_header and best[-1] - best[0] >= len(best):
        raise _which_of(table, best)
    read: list[int] = []
    for index, rank in enumerate(ranks):
        is_next = table.column_numbers[index] - table.column_numbers[index - 1] <= _MAX_GAP
        if is_next and _runs_on(table, index) and index - 1 in read:
            is_read = not all(map(is_figure, _sample(table, index)))
        elif not table.has_header:
            is_read = index in best
        elif _runs_on(table, index) and index not in best:
            is_read = rank.possible and not _is_not_students(table.columns[index - 1])
        else:
            is_read = index in best or _is_open(table, index, rank)
        read += [index] * is_read
    if not table.has_header and not all(_runs_on(table, index) for index in read[1:]):
        raise _which_of(table, read)
    return read


def _likeliest(table: Table, ranks: Sequence[_Rank]) -> list[int]:
    if not table.rows or (len(ranks) == 1 and not is_other_heading(table.columns[0])):
        return [0]
    if not any(best := max(ranks)):
        everything = range(len(ranks))
        doubt = Message.of(
            "{path} seems to have no column of comments. Name one with --column: {columns}.",
            path=table.path,
            columns=table.describe(everything),
        )
        raise _choice(table, everything, doubt, "没有找到留言所在的列。留言在哪几列？")
    return [index for index, rank in enumerate(ranks) if rank == best]


def _which_of(table: Table, indexes: Sequence[int]) -> Ambiguous:
    doubt = Message.of(
        "{path} has several columns that could be the comments. Name one with --column: {columns}.",
        path=table.path,
        columns=table.describe(indexes),
    )
    return _choice(table, indexes, doubt, "有几列都像是留言。哪几列是学生写的？")


def _choice(table: Table, indexes: Sequence[int], doubt: Message, question: str) -> Ambiguous:
    choices = [table.describe([index]) for index in indexes]
    return Ambiguous(doubt, question=question, option="column", choices=choices)


def _rank(table: Table, index: int) -> _Rank:
    heading = table.columns[index]
    if is_other_heading(heading):
        return _Rank()
    answers = _sample(table, index)
    worded = [answer for answer in answers if not is_set_answer(answer)]
    sentences = sum(map(is_sentence, worded))
    is_asked = is_question(heading) or heading.endswith(("?", "？"))
    headed = bool(_COMMENT_HEADING.search(heading) or asked_by(heading) or (is_asked and sentences))
    possible = len(worded) > len(answers) * 0.1 if headed else sentences > len(answers) * 0.3
    if not possible or ("哪位" in heading and all(map(PERSON.fullmatch, worded))):
        return _Rank()
    # A choice repeats every one of its options, or has few for the number of its answers.
    times = Counter(worded)
    is_choice = min(times.values()) > 2 or len(times) <= min(_MAX_OPTIONS, len(worded) / 5)
    return _Rank(True, not is_choice, headed)


def _is_open(table: Table, index: int, rank: _Rank) -> bool:
    """Tell whether a column holds comments too, beside the likeliest."""
    if _is_not_students(table.columns[index]):
        return False
    answers = _sample(table, index)
    if rank.headed:
        is_worded = sum(map(is_set_answer, answers)) < len(answers) * 0.6
        return bool(_OPEN_HEADING.search(table.columns[index])) or (rank.free and is_worded)
    return sum(map(is_prose, set(answers))) > len(answers) / 2


def _runs_on(table: Table, index: int) -> bool:
    """Tell whether a column with no heading may take what had no room in the one before."""
    if not index or table.columns[index] != str(table.column_numbers[index]):
        return False
    filled = Counter((bool(cells[index - 1]), bool(cells[index])) for _, cells in table.rows)
    return table.has_header or (filled[True, False] > 0 and not filled[False, True])


def _answers_to(table: Table, asking: int) -> list[int]:
    """Answers may be bare topics, which look like no comments, so their place tells them."""
    read: list[int] = []
    headed = (i for i, name in enumerate(table.columns) if _ANSWER_HEADING.fullmatch(name))
    for index in range(next(headed, asking + 1), len(table.columns)):
        name = table.columns[index]
        if index == asking or _is_not_students(name) or _RESPONDENT_HEADING.fullmatch(name):
            continue
        is_next = not read or (index - 1 in read and _runs_on(table, index))
        is_worded = not all(map(is_set_answer, _sample(table, index)))
        if is_worded and (is_next or _is_open(table, index, _rank(table, index))):
            read.append(index)
    return read


def _sample(table: Table, index: int) -> list[str]:
    answers = filter(is_answer, (row.cells[index] for row in table.rows))
    return list(islice((answer for answer in answers if answer != "无"), SAMPLE_SIZE))


def _is_not_students(heading: str) -> bool:
    is_staffs = _STAFF_HEADING.search(heading) and not is_question(heading)
    return is_other_heading(heading) or bool(is_staffs and not heading.startswith(("请", "问题")))


def is_other_heading(heading: str) -> bool:
    return bool(_OTHER_HEADING.search(heading)) and not is_question(heading)


def is_set_answer(cell: str) -> bool:
    return bool(is_figure(cell) or _CHOICE.fullmatch(cell) or word_in(cell) or parse_label(cell))


def is_prose(cell: str) -> bool:
    return (is_sentence(cell) or cell.endswith(("?", "？"))) and not is_set_answer(cell)


def is_answer(cell: str) -> bool:
    return not isinstance(cell, MergedCopy) and not is_placeholder(cell)
