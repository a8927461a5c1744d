"""Find a form's questions where a table has them among its cells: above or beside their answers."""

import re
from dataclasses import replace

from kesheng.opinion.questions import asked_by
from kesheng.tables import MergedCopy, Table
from kesheng.tables.cells import is_figure, is_heading, is_question, is_sentence
from kesheng.tables.rating_words import word_in
from kesheng.tables.table import fold

SAMPLE_SIZE = 1000
_MAX_QUESTION_CHARACTERS = 100
_MIN_STUDENTS = 3  # fewer cells may be an answer and its reply
_NUMBERED = re.compile(r"\s*\d+$")
_OPEN = re.compile(r"(?i)评[价论语]|意见|建议|反馈|留言|comment|feedback|suggestion")
_QUESTION_HEADING = re.compile(r"(?i)(?:问题|题目|题干)(?:内容|名称)?|question(?: ?text)?|prompt")
# 需要改进的地方 is worded as a form's question, and 没有需要改进的地方 as an answer.
_ONE_SIDED = re.compile(
    r"(?:(?:q|第)?[\d一二三四五六]+题?[、.:)])?(?:"
    r"(?:[对本该这门节的]|课[程堂]?|[老教]师|教学|主要|最大|存在|意见[和与及、]|改进|需要?|有?待)*"
    r"(?:[优缺亮]点|优势|不足|收获|建议|改进|问题)"
    r"|[^没无是,我]{0,16}(?:的(?:地方|方面|一?点|是|内容|环节|部分)|之处)"
    r"|(?!请问|.*(?:为什么|没|我))(?=.*(?:[你您最?]|哪些))[^,]*(?:什么|哪).*"
    r"|(?:what|which).*\?|strengths?|weakness(?:es)?|pros|cons|areas?(?:for|to)improve\w*"
    r")[:?]?(?:\(.*\))?"
)


def is_forms_question(cell: str) -> bool:
    return len(cell) <= _MAX_QUESTION_CHARACTERS and (
        is_question(cell) or bool(_ONE_SIDED.fullmatch(fold(cell)) and asked_by(cell))
    )


def with_header(table: Table) -> Table:
    """Take a first row of questions, such as 优点 and 不足, for the header that it is."""
    if len(table.rows) < 2:
        return table
    cells = ["" if isinstance(cell, MergedCopy) else cell for cell in table.rows[0].cells]
    others = [cell for cell in cells if cell and not is_forms_question(cell)]
    if table.has_header and (others or len(set(cells) - {""}) < 2):
        return table  # only a row of nothing but questions is its lowest tier
    names = tuple(cell or name for cell, name in zip(cells, table.columns, strict=True))
    is_header = (
        any(map(is_forms_question, cells))
        and not any(is_figure(cell) or is_sentence(cell) for cell in others)
        and not any(holds_questions(table, index) for index in range(len(cells)))
        and len(set(names)) == len(names)
    )
    return (
        replace(table, columns=names, rows=table.rows[1:], has_header=True) if is_header else table
    )


def holds_questions(table: Table, index: int) -> bool:
    """Tell whether a column holds the questions, each beside its answers or the first of them."""
    heading = table.columns[index]
    is_headed = _QUESTION_HEADING.fullmatch(heading)
    sample = [cells for _, cells in table.rows[:SAMPLE_SIZE]]
    rows = [cells for cells in sample if any(cells[index + 1 :]) or (is_headed and index)]
    if not any(cells[index] for cells in rows) and rows:  # each is above its indented answers
        rows += [cells for cells in sample if is_forms_question(cells[index])]
    asked = {cells[index] for cells in rows} - {""}
    questions = sum(map(is_forms_question, asked))
    if is_headed:
        return questions > 0 or (len(asked) <= len(rows) / 2 and any(map(asked_by, asked)))
    if is_forms_question(heading):  # the first of them, if an answer stands beside it
        beside = table.columns[index + 1 :]
        has_answer = len(beside) == 1 and not (is_heading(beside[0]) or asked_by(beside[0]))
        return has_answer and questions == len(asked)
    return len(asked) < len(rows) and questions > len(asked) / 2


def is_transposed(table: Table) -> bool:
    """Tell whether the headings run down the first column, with a column for each student."""
    rows = [table.columns] * table.has_header + [cells for _, cells in table.rows[:SAMPLE_SIZE]]
    labels = [cells[0] for cells in rows]
    # 学生1 and 学生2 are headed alike, and 回答 and 日期 are not.
    headed = {_NUMBERED.sub("", name) for name in table.columns[1:] if is_heading(name)}
    if len(headed) > 1 or any(map(is_forms_question, table.columns[1:])):
        return False
    return (
        len(set(labels)) == len(labels) > 1
        and sum(is_heading(it) or is_forms_question(it) for it in labels) >= len(labels) / 2
        and any(
            (is_forms_question(label) or (is_heading(label) and _OPEN.search(label)))
            and sum(not is_figure(it) and not word_in(it) for it in cells if it) >= _MIN_STUDENTS
            for label, *cells in rows
        )
    )


def lists_questions(table: Table) -> bool:
    """Tell whether a single column has several questions, each above its answers."""
    if len(table.columns) > 1:
        return False
    cells = {table.columns[0], *(row.cells[0] for row in table.rows[:SAMPLE_SIZE])}
    return len({asked_by(cell) for cell in cells if is_forms_question(cell)}) > 1
