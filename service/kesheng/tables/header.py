"""Find the header among a sheet's first rows, and name each column from its tiers."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kesheng.tables.cells import is_figure, is_heading, is_placeholder, is_sentence
from kesheng.tables.quantities import quantity_in
from kesheng.tables.rating_words import GRADES, word_in
from kesheng.tables.summaries import is_label
from kesheng.tables.table import MergedCopy, Row

_MAX_TITLE_ROWS = 12
_MAX_TIERS = 4
_SAMPLE_ROWS = 100
_MAX_CHOICES = 12
_TITLE = re.compile(
    r"^#|(?:表|汇总|统计|问卷|报告|记录|导出|结果|评价|评教|反馈)(?:[(（].*[)）])?$|\d{4}.*学[年期]"
    r"|^.{2,6}[:：]|(?i:\b(?:report|export(?:ed)?|generated|survey)\b)"
)
_LIST_TITLE = re.compile(r"(?:意见|建议|评[价教语]|反馈)(?:汇总|统计|记录)表?$")  # and no comment
_DETAIL = re.compile(r"^#|^.{2,12}[:：]\s*[^\s—]")
_UNIT = re.compile(r"[(（]?(?:[-—%分秒次人]?|分钟|小时|[01][-~](?:5|7|10|100)分?)[)）]?")
# Qualtrics, Canvas, SurveyMonkey and databases write these under their headings.
_SETTING = re.compile(
    r"(?i)\{.ImportId.*|manual posting|muted|(?:open-ended )?response"
    r"|题型|(?:[单多]选|量表|填空|矩阵|[打评]分)题|int(?:eger)?|float|numeric|string|varchar"
)
_NUMBERS_COLUMNS = re.compile(r"(?i)题号|栏次|列号|(?:question|item) ?(?:no\.?|number)")
_LETTER = re.compile("[A-Ga-g]")
_ABSENCE = re.compile(
    r"(?i).?[缺缓免旷弃未无没请休退].{0,4}|作弊|违纪|absent|excused|exempt|missing|ex"
)
_CODE = re.compile(r"(?i)[qv]\d+[\w.#]*")
_BARE = re.compile(r"(?i)[(第]?\d+[)题次周]?|[a-z]|其他|other")
_LISTS_PEOPLE = re.compile(r"(?i)[序编学座]\s*号|(?:学生)?姓\s*名|no\.?|(?:student ?)?(?:id|name)")


class Header(NamedTuple):
    titles: list[Row]
    tiers: list[Row]  # none if the table has no header
    body: list[Row]


def split_header(rows: list[Row]) -> Header:
    """Part rows of one width into those above the header, the header, and those below it."""
    if all(filled(row) == 1 for row in rows):
        return _split_list(rows)
    scores = [_header_score(rows, index) for index in range(min(len(rows), _MAX_TITLE_ROWS))]
    first = next(index for index, row in enumerate(rows) if filled(row) > 1)
    # To pass over a row that could be data takes two headings' worth of evidence.
    candidates = [
        index for index, score in enumerate(scores) if score > (2 if index > first else 0)
    ]
    if not candidates:
        start = next(index for index, row in enumerate(rows) if index == first or not is_title(row))
        return Header(rows[:start], [], rows[start:])
    top = max(candidates, key=scores.__getitem__)
    end = top + 1
    while end < min(len(rows), top + _MAX_TIERS) and _is_lower_tier(rows, end):
        end += 1
    while top > max(0, end - _MAX_TIERS) and _is_upper_tier(rows[top - 1], rows[top]):
        top -= 1
    return Header(rows[:top], rows[top:end], rows[end:])


def stacks_of(header: Header) -> list[Header]:
    """Part a list that is printed in two or three stacks, side by side under the same headings."""
    width = len(header.tiers[0].cells) if header.tiers else 0
    for step in (width // times for times in (4, 3, 2) if width > times and not width % times):
        if _LISTS_PEOPLE.fullmatch(header.tiers[0].cells[0]) and all(
            cells[step:] == cells[:-step] for _, cells in header.tiers
        ):
            stacks = [
                Header(*(_cut(rows, start, start + step) for rows in header))
                for start in range(0, width, step)
            ]
            left, right = ({cells[0] for _, cells in each.body} for each in stacks[:2])
            if 2 * len(left & right) < len(right):
                return stacks
    return [header]


def _cut(rows: list[Row], start: int, end: int) -> list[Row]:
    return [Row(number, cells[start:end]) for number, cells in rows if any(cells[start:end])]


def headings_of(tiers: list[Row]) -> list[tuple[str, ...]]:
    """Return each column's headings from the top down, with those that span it from its left."""
    columns: list[tuple[str, ...]] = []
    spanning: list[str] = []
    for cells in zip(*(row.cells for row in tiers), strict=True):
        own = [" ".join(cell.split()) for cell in cells]
        start = next((tier for tier, cell in enumerate(own) if cell), 0)
        spanning = [*spanning[:start], *own[start:]]
        names = [name for name in dict.fromkeys(spanning) if name]
        columns.append(tuple([name for name in names if not _is_aside(name)] or names[:1]))
        if not any(cell and not isinstance(cell, MergedCopy) for cell in cells[1:]):
            spanning = []  # a heading with none below it spans nothing
    return columns


def names_of(columns: Sequence[tuple[str, ...]]) -> list[str]:
    """Name each column by its lowest heading, and by those above where that is not enough."""
    worded = [_without_codes(headings) for headings in columns]
    alike = Counter(headings[-1:] for headings in set(worded))
    return [
        " ".join(headings)
        if not headings or alike[headings[-1:]] > 1 or _BARE.fullmatch(headings[-1])
        else headings[-1]
        for headings in worded
    ]


def filled(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def first_cell(row: Row) -> str:
    return next(filter(None, row.cells), "")


def _without_codes(headings: tuple[str, ...]) -> tuple[str, ...]:
    """Prefer a question to Q2, and 学号 to a database's xh."""
    is_chinese = not all(map(str.isascii, headings))
    return (
        tuple(
            name
            for name in headings
            if not _CODE.fullmatch(name) and not (is_chinese and re.fullmatch("[a-z_]{2,}", name))
        )
        or headings
    )


def _split_list(rows: list[Row]) -> Header:
    """With no other column to compare, only its words can mark a row as the header."""
    header = None
    for index, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        if is_heading(first_cell(row)):
            header = index
        if not is_title(row):
            break
    if header is None:
        start = int(
            len(rows) > 1 and is_title(rows[0]) and bool(_LIST_TITLE.search(first_cell(rows[0])))
        )
        return Header(rows[:start], [], rows[start:])
    end = _end_of_settings(rows, header + 1)
    return Header(rows[:header], rows[header:end], rows[end:])


def _end_of_settings(rows: list[Row], start: int) -> int:
    """Qualtrics ends a header of two or three rows with one that no student could have written."""
    ends = (
        index + 1
        for index, row in enumerate(rows[start : start + 2], start)
        if first_cell(row).startswith("{") and _SETTING.fullmatch(first_cell(row))
    )
    return next(ends, start)


def _is_aside(cell: str) -> bool:
    return bool(_UNIT.fullmatch(cell) or _SETTING.fullmatch(cell))


def _is_upper_tier(row: Row, lower: Row) -> bool:
    if any(_DETAIL.match(cell) or is_figure(cell) for cell in row.cells):
        return False
    if filled(row) == 1:
        return not row.cells[0] and not is_title(row)
    # A course's details, such as 课程 | 高等数学, stand side by side and stop short.
    return filled(row) >= filled(lower) or not all(row.cells[: filled(row)]) or _has_gaps(lower)


def _has_gaps(row: Row) -> bool:
    return not row.cells[0] or any(isinstance(cell, MergedCopy) for cell in row.cells)


def _is_lower_tier(rows: list[Row], index: int) -> bool:
    """Tell whether the row under a header has words wherever students have figures or ratings."""
    row = rows[index]
    if all(_is_aside(cell) for cell in row.cells if not isinstance(cell, MergedCopy)):
        return True
    if _end_of_settings(rows, index) > index:
        return True
    if _NUMBERS_COLUMNS.fullmatch(first_cell(row)) and _numbering(row.cells):
        return True
    if is_label(first_cell(row)) and any(map(is_figure, row.cells)):
        return False
    below = [each.cells for each in rows[index + 1 : index + 1 + _SAMPLE_ROWS]]
    if _numbers_parts(row, rows[index - 1]):
        return all(cells[0] for cells in below)
    own = [
        (cell, [cells[column] for cells in below if not is_placeholder(cells[column])])
        for column, cell in enumerate(row.cells)
        if not is_placeholder(cell) and cell != rows[index - 1].cells[column]
    ]
    if any(
        cell in column or (_is_value(cell) and not _is_of_another_scale(cell, column))
        for cell, column in own
    ):
        return False
    over_values = [
        word.family if (word := word_in(cell)) else cell
        for cell, column in own
        if sum(map(_is_value, column)) > 0.6 * len(column) and not _ABSENCE.fullmatch(cell)
    ]
    headings = [cell for cell, _ in own if is_heading(cell)]
    pairs = zip(row.cells, rows[index - 1].cells, strict=True)
    is_spanned = any(cell in headings and not upper for cell, upper in pairs)
    return len({*over_values} - {""}) > 1 or len(headings) >= (
        2 if is_spanned else max(2, len(own))
    )


def _is_value(cell: str) -> bool:
    return is_figure(cell) or _is_rating(cell) or bool(quantity_in(cell))


def _is_rating(cell: str) -> bool:
    return bool(word_in(cell) or _LETTER.fullmatch(cell))


def _is_of_another_scale(cell: str, below: list[str]) -> bool:
    """Tell whether a rating, such as Helpful, 认真 or B, is unlike the answers below it."""
    if _LETTER.fullmatch(cell):
        return not any(map(_LETTER.fullmatch, below))
    word, words = word_in(cell), list(filter(None, map(word_in, set(below))))
    if word is None or word.shade or word.family in (GRADES, "好", "good") or len(below) < 3:
        return False
    if word.level == 3:  # Fair is no answer where Neutral is
        return not words or any(each.level == 3 for each in words)
    return word.level == 4 and all(each.family != word.family for each in words)


def _numbering(cells: Sequence[str]) -> list[str]:
    """Return the cells that only count the columns, as 1, 2, 3 or A, B, C."""
    marks = [cell for cell in cells if cell.isdecimal() or _LETTER.fullmatch(cell)]
    numbers = [cell for cell in marks if cell.isdecimal()]
    if len(numbers) > 2 and numbers == [str(n + 1) for n in range(len(numbers))]:
        return numbers
    return marks if len(marks) > 2 and "ABCDEFG".startswith("".join(marks)) else []


def _numbers_parts(row: Row, upper: Row) -> bool:
    """Tell whether a row only counts 1, 2, 3 under the headings that span several columns."""
    count = 0
    for cell, heading in zip(row.cells, upper.cells, strict=True):
        count = 1 if heading else count + 1
        if cell not in ("", heading, str(count)):
            return False
    return _has_gaps(row) and "2" in row.cells


def _header_score(rows: list[Row], index: int) -> int:
    """Score a row above 0 if its cells name those below, and below 0 if they are like them."""
    cells = rows[index].cells
    if filled(rows[index]) < 2:
        return 0
    below = [row.cells for row in rows[index + 1 : index + 1 + _SAMPLE_ROWS] if row.cells != cells]
    if index and len(below) < 3 and all(map(_is_rating, cells)):
        return 0  # the last responses have too little under them to look like it
    numbering = set(_numbering(cells))
    scores = (
        (cell, _heading_score(cell, [row[column] for row in below if row[column]]))
        for column, cell in enumerate(cells)
        if cell
    )
    return sum(max(score, 0) if cell in numbering else score for cell, score in scores)


def _heading_score(cell: str, below: list[str]) -> int:
    if cell in below or is_figure(cell):
        return -1
    if is_heading(cell):
        return 2
    times = Counter(below)
    if len(below) > 2 and sum(map(times.__getitem__, filter(_is_rating, times))) >= 0.8 * len(
        below
    ):
        return -1 if _is_rating(cell) and not _is_of_another_scale(cell, below) else 1
    if below and (
        sum(map(is_figure, below)) > len(below) / 2
        or min(times.values()) > 2  # a few categories, and it is none of them
    ):
        return 1
    if is_sentence(cell):
        # Above a few answers that recur, it may be an item's statement as well as a comment.
        return 0 if 0 < len(times) <= min(_MAX_CHOICES, len(below) / 3) else -2
    return int(cell.isascii() and not any(map(str.isascii, below)))


def is_title(row: Row) -> bool:
    cell = first_cell(row)
    return len(cell) < 100 and bool(_TITLE.search(cell)) and not is_sentence(cell)
