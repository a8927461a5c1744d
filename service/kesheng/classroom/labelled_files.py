"""Comments with their stars, grades or sentiments, from a table as it was saved."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from kesheng.classroom.comment_columns import find_comment_column, is_answer
from kesheng.classroom.comment_rows import group_name
from kesheng.classroom.label_words import WrittenLabel, parse_label, parse_labels, whole_stars
from kesheng.errors import BadInput
from kesheng.opinion.labelled import STARS, Labelled
from kesheng.tables import Table, read_table
from kesheng.tables.cells import is_placeholder
from kesheng.tables.table import fold

SKIP = "skip"
_SAMPLE_SIZE = 1000
_LABEL_HEADING = re.compile(
    r"(?<!课程)标[签注]|情[感绪]|倾向|极性|星|[评打得]分|分[数值]|等级|评级|满意度"
    r"|label|sentiment|polarity|stars?\b|rating|score|grade"
)
_COURSE_HEADING = re.compile(
    r"(?:课程|科目)(?:名称?|编?号|代码|id)?|course_?(?:name|id|code|title)?"
)
_SIGNS = {1.0: "positive", 0.0: "neutral", -1.0: "negative"}


@dataclass(frozen=True)
class LabelledFile:
    rows: list[Labelled]
    column: str
    label_column: str
    read_as: dict[str, str]  # each label as it is written, and what it was taken for
    unlabelled: int  # comments that were left out for want of a label


def read_labelled(
    path: Path,
    *,
    column: str | None = None,
    label_column: str | None = None,
    sheet: str | None = None,
    meanings: Mapping[str, str] | None = None,
) -> LabelledFile:
    """Read a table's comments with their labels, which `meanings` may explain: {"0": "skip"}."""
    table = read_table(path, sheet=sheet)
    if not table.rows:
        raise BadInput("{path} holds no comments.", path=path)
    told = {_key(written): _meaning(meant) for written, meant in (meanings or {}).items()}
    text_index = table.index(column) if column else find_comment_column(table)
    label_index = (
        table.index(label_column) if label_column else _find_label_column(table, text_index, told)
    )
    if label_index == text_index:
        raise BadInput(
            "{path}: the comments and their labels cannot be the same column.", path=path
        )
    course_index = next(
        (i for i, name in enumerate(table.columns) if _COURSE_HEADING.fullmatch(fold(name))), None
    )
    comments = [row for row in table.rows if is_answer(row.cells[text_index])]
    first_rows = {cells[label_index]: number for number, cells in reversed(comments)}
    read_as = _read_labels(table, label_index, first_rows, told)
    rows = [
        Labelled(
            cells[text_index],
            read_as[cells[label_index]],
            None if course_index is None else group_name(cells[course_index]),
        )
        for _, cells in comments
        if cells[label_index] in read_as
    ]
    if not rows:
        raise BadInput("{path} holds no comments with a label.", path=path)
    names = table.columns[text_index], table.columns[label_index]
    return LabelledFile(rows, *names, read_as, unlabelled=len(comments) - len(rows))


def _key(cell: str) -> WrittenLabel | str:
    """Give 0, 0.0 and ０ one key."""
    written = parse_label(cell)
    return written if written and written.label is None else fold(cell)


def _meaning(meant: str) -> str:
    if meant in (SKIP, *STARS):
        return meant
    if (written := parse_label(meant)) and written.label:
        return written.label
    raise BadInput(
        "{meant!r} is not positive, negative, neutral, mixed, 1 to 5 stars, or skip.", meant=meant
    )


def _find_label_column(table: Table, text_index: int, told: Collection[WrittenLabel | str]) -> int:
    others = [index for index in range(len(table.columns)) if index != text_index]
    if not others:
        raise BadInput(
            "{path} has one column. It needs comments and, beside them, labels.", path=table.path
        )
    ranks = {index: _rank(table, index, told) for index in others}
    best = max(ranks.values())
    candidates = [index for index in others if ranks[index] == best]
    if best and len(candidates) == 1:
        return candidates[0]
    columns = table.describe(candidates)
    if best:
        raise BadInput(
            "{path} has several columns that could be the labels. Name one with --label-column: "
            "{columns}.",
            path=table.path,
            columns=columns,
        )
    raise BadInput(
        "{path} seems to have no column of labels. Name one with --label-column: {columns}.",
        path=table.path,
        columns=columns,
    )


def _rank(table: Table, index: int, told: Collection[WrittenLabel | str]) -> int:
    """Score 2 for a column that is plainly labels, 1 for one that may be, and 0 for the rest."""
    filled = (row.cells[index] for row in table.rows if not is_placeholder(row.cells[index]))
    cells = list(islice(filled, _SAMPLE_SIZE))
    kinds = Counter(
        "word" if _key(cell) in told or (each and each.label) else "number" if each else "other"
        for cell, each in zip(cells, map(parse_label, cells), strict=True)
    )
    readable = kinds["other"] < len(cells) / 2
    if _LABEL_HEADING.search(fold(table.columns[index])):
        return 2 if readable else int(bool(cells))
    if readable and kinds["word"] > kinds["number"]:
        return 2
    # Small numbers could as well be a week or a year of study, unless there is little else.
    has_no_rival = not table.has_header or len(table.columns) == 2
    return int(readable and has_no_rival and len(set(cells)) <= 10)


def _read_labels(
    table: Table, index: int, first_rows: Mapping[str, int], told: Mapping[WrittenLabel | str, str]
) -> dict[str, str]:
    read_as, numbers = {}, {}
    for cell, written in parse_labels(sorted(first_rows, key=first_rows.__getitem__)).items():
        if label := told.get(_key(cell)) or (written and written.label):
            read_as[cell] = label
        elif written and written.number is not None:
            numbers[cell] = written.number
        elif not is_placeholder(cell):
            raise BadInput(
                "{path}, row {row}: the label {label!r} is not stars, a grade or a sentiment. "
                'Correct it, or add --read "{label}=positive" (or negative, neutral, mixed, skip).',
                path=table.path,
                row=first_rows[cell],
                label=cell[:20],
            )
    says_stars = bool(re.search("星|star", fold(table.columns[index])))
    read_as |= _read_numbers(table.path, numbers, says_stars)
    return {cell: read_as[cell] for cell in sorted(read_as) if read_as[cell] != SKIP}


def _read_numbers(path: Path, numbers: Mapping[str, float], says_stars: bool) -> dict[str, str]:
    values = set(numbers.values())
    if not values or (min(values) >= 1 and max(values) <= 5 and (max(values) == 5 or says_stars)):
        return {cell: whole_stars(number) for cell, number in numbers.items()}
    if -1 in values and values <= _SIGNS.keys():
        return {cell: _SIGNS[number] for cell, number in numbers.items()}
    ordered = [f"{value:g}" for value in sorted(values)]
    listed = ", ".join(ordered if len(ordered) < 7 else [*ordered[:3], "...", ordered[-1]])
    example = "0=skip" if values - {0} >= {4, 5} and max(values) == 5 else None
    example = example or f"{ordered[0]}=negative,{ordered[-1]}=positive"
    raise BadInput(
        "{path}: the labels {listed} could be meant in several ways. Say what each stands for, as "
        'in --read "{example}".',
        path=path,
        listed=listed,
        example=example,
    )
