"""Written comments, from a text file of one a line or from a table's comment column."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from kesheng.classroom.label_words import parse_label
from kesheng.errors import BadInput
from kesheng.surnames import COMMON_SURNAMES
from kesheng.tables import Format, MergedCopy, Table, format_in, format_of, list_in, table_in
from kesheng.tables.cells import is_figure, is_heading, is_placeholder, is_question, is_sentence
from kesheng.tables.rating_words import word_in

_SAMPLE_SIZE = 1000
_TABLE_SUFFIXES = {".csv", ".tsv", ".xls", ".xlsx"}
_COMMENT_HEADING = re.compile(
    r"(?i)评[价论语教]|点评|意见|建议|反馈|留言|感[想受]|看法|心得|体会|文本|正文|^内容$"
    r"|text|comment|feedback|review|opinion|suggestion|remark|sentence|^content$"
)
_OTHER_HEADING = re.compile(
    r"(?i)(?:[名号称人者]|时间|日期|来源|来源详情|地址|对象|等级|类[型别]|标[签题]|简介|回复|课程|科目|[教老]师|班级?"
    r"|学[院期校]|院系|专业|部门|(?<![a-z])(?:id|ip|time|date|title|course|teacher|label|reply)|name"
    r"|reviewer)\s*(?:[(（].*[)）])?[:：]?$"
)
# Set answers that are neither ratings nor labels. 问卷星 joins the ticked options with ┋.
_CHOICE = re.compile(r"(?i)(?:[A-E][.、]\s*)?(?:不?是|否|确定)|[A-E][+-]?|[★☆]+|.*┋.*")
_PERSON = re.compile(rf"[{COMMON_SURNAMES}][一-鿿]{{1,2}}|.{{1,2}}(?:老师|教授|同学)")


@dataclass(frozen=True, slots=True)
class WrittenComment:
    text: str
    group: str | None = None


def holds_text(path: Path) -> bool:
    """Tell text and documents, which `read_comments` reads or refuses, from recordings."""
    return format_of(path) is not Format.UNKNOWN


def read_comments(
    path: Path, *, column: str | None = None, group_by: str | None = None, sheet: str | None = None
) -> list[WrittenComment]:
    """Read a file's comments in order, each with its value in the `group_by` column."""
    with path.open("rb") as file:
        return comments_in(file, path, column=column, group_by=group_by, sheet=sheet)


def comments_in(
    file: BinaryIO,
    path: Path,
    *,
    column: str | None = None,
    group_by: str | None = None,
    sheet: str | None = None,
) -> list[WrittenComment]:
    """Read an open file, which need not be on disk, as `read_comments` does."""
    if format_in(file) is Format.WORKBOOK or group_by:
        table = table_in(file, path, sheet=sheet)
    else:
        table = _read_table_or_list(file, path, column)
    group_index = table.index(group_by) if group_by else None
    text_index = table.index(column) if column else find_comment_column(table)
    comments = [
        WrittenComment(
            cells[text_index], None if group_index is None else group_name(cells[group_index])
        )
        for _, cells in table.rows
        if is_answer(cells[text_index])
    ]
    if not comments:
        raise BadInput("{path} holds no comments.", path=path)
    return comments


def _read_table_or_list(file: BinaryIO, path: Path, column: str | None) -> Table:
    """Commas part a table's cells, but also the clauses of comments typed one a line."""
    named_as_table = not _TABLE_SUFFIXES.isdisjoint(suffix.lower() for suffix in path.suffixes)
    try:
        table = table_in(file, path)
    except BadInput:
        lines = list_in(file, path, quoted=False)
        first_line = lines.rows[0].cells[0] if lines.rows else ""
        if named_as_table or "\t" in first_line or _has_headings(first_line.split(",")):
            raise
        return lines
    if table.delimiter is None:
        return table if named_as_table or table.has_header else list_in(file, path, quoted=False)
    if column or table.delimiter == "\t" or (named_as_table and len(table.columns) == 1):
        return table
    if table.has_header and (named_as_table or _has_headings(list(table.columns))):
        return table
    if named_as_table and any(_is_field(table, index) for index in range(len(table.columns))):
        return table
    return list_in(file, path, quoted=named_as_table)


def _has_headings(cells: list[str]) -> bool:
    return sum(map(is_heading, cells)) > 1


def _is_field(table: Table, index: int) -> bool:
    """Tell whether a column holds figures, names or categories, unlike pieces of a sentence."""
    cells = [row.cells[index] for row in table.rows[:_SAMPLE_SIZE]]
    counts = Counter(cell for cell in cells if cell and not is_sentence(cell))
    has_names = any(map(_PERSON.fullmatch, counts))
    fields = sum(
        count
        for cell, count in counts.items()
        if count > 1 or is_figure(cell) or (has_names and len(cell) <= 4)
    )
    return fields > len(cells) * 0.6


def find_comment_column(table: Table) -> int:
    everything = range(len(table.columns))
    if not table.rows or (len(everything) == 1 and not _is_other_heading(table.columns[0])):
        return 0
    ranks = [_rank(table, index) for index in everything]
    best = max(ranks)
    candidates = [index for index in everything if ranks[index] == best]
    if not any(best):
        raise BadInput(
            "{path} seems to have no column of comments. Name one with --column: {columns}.",
            path=table.path,
            columns=table.describe(everything),
        )
    if len(candidates) > 1:
        raise BadInput(
            "{path} has several columns that could be the comments. Name one with --column: "
            "{columns}.",
            path=table.path,
            columns=table.describe(candidates),
        )
    return candidates[0]


def _rank(table: Table, index: int) -> tuple[bool, bool, bool]:
    """Tell whether a column could hold comments, is freely worded, and is headed as they are."""
    heading = table.columns[index]
    if _is_other_heading(heading):
        return False, False, False
    all_answers = filter(is_answer, (row.cells[index] for row in table.rows))
    answers = list(islice((answer for answer in all_answers if answer != "无"), _SAMPLE_SIZE))
    worded = [answer for answer in answers if not _is_set_answer(answer)]
    sentences = sum(map(is_sentence, worded))
    headed = bool(_COMMENT_HEADING.search(heading) or (is_question(heading) and sentences))
    possible = len(worded) > len(answers) * 0.1 if headed else sentences > len(answers) * 0.3
    # A choice among set options repeats every one of them.
    free = possible and min(Counter(worded).values()) < 3
    return possible, free, possible and headed


def _is_set_answer(cell: str) -> bool:
    return bool(is_figure(cell) or _CHOICE.fullmatch(cell) or word_in(cell) or parse_label(cell))


def _is_other_heading(heading: str) -> bool:
    return bool(_OTHER_HEADING.search(heading)) and not is_question(heading)


def is_answer(cell: str) -> bool:
    return not isinstance(cell, MergedCopy) and not is_placeholder(cell)


def group_name(cell: str) -> str | None:
    return None if is_placeholder(cell) else " ".join(cell.split())
