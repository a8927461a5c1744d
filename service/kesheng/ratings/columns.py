"""A table's columns, each reduced to its distinct cells, so that a cell is read only once."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from kesheng.errors import Ambiguous, BadInput, Message
from kesheng.estimators.arrays import Indexes, factorized
from kesheng.ratings.headings import (
    Topic,
    item_name,
    names_a_student,
    stated_range,
    stems,
    topic_of,
)
from kesheng.ratings.options import Options
from kesheng.ratings.weight_words import Stated, stated_weights
from kesheng.ratings.wording import is_negative
from kesheng.tables import Table
from kesheng.tables.account import Use
from kesheng.tables.cells import is_placeholder, number_in
from kesheng.tables.rating_words import STATEMENTS, Word, word_in
from kesheng.tables.roles import Kind, Role, roles_of
from kesheng.tables.table import fold

Form = Literal["words", "letters", "numbers", "listed"]  # "listed" in Options.answers

LETTERS = "abcdefg"
_MAX_DISTINCT_ANSWERS = 12_000  # marks out of 100, to two decimal places
_NO_ANSWER = re.compile(
    r"无|不适用|不了解|不知道|无法(?:评价|判断)|未(?:作答|评价?|答)|弃权|notapplicable|\?|\."
)
_MARKS = re.compile(r"(.+?)(?:分|颗?星|stars?|%|/5|/10|/100)")
_STARS = re.compile(r"([★⭐]+)☆*")
_END = re.compile(r"\d{1,2}")
_SKIP_CODES = (-2, -3)  # 问卷星's (空) and (跳过), in an export by option number
_MAX_DISTINCT_CODES = 30


@dataclass(frozen=True, eq=False)
class Column:
    table: Table
    index: int
    role: Role
    options: Options
    siblings: list["Column"] = field(repr=False)  # all of the table's columns
    stem: str  # what the form says once for several columns, such as a matrix's legend
    is_matrix_row: bool
    origin: "Column | None"  # the file's column, if that holds the answers to every question

    @property
    def heading(self) -> str:
        return self.table.columns[self.index]

    @property
    def number(self) -> int:
        return self.table.column_numbers[self.index]

    @property
    def use(self) -> Use | None:
        """Return the use that the caller has given it, if any."""
        return self.options.uses.get(self.number)

    @cached_property
    def topic(self) -> Topic | None:
        return topic_of(self.heading)

    @cached_property
    def name(self) -> str:
        return item_name(self.heading)

    @cached_property
    def stated_range(self) -> tuple[int, int] | None:
        if self.form == "letters":
            return None
        own = stated_range(self.heading.rpartition("—")[2] if self.is_matrix_row else self.heading)
        return self._beside_weights(own or stated_range(self.stem))

    @cached_property
    def tiers(self) -> tuple[str, ...]:
        """List its headings, from that of its group of items down to its own."""
        if self.is_matrix_row:
            return self.stem, self.heading.rpartition("—")[2]
        return (self.table.headings and self.table.headings[self.index]) or (self.heading,)

    @cached_property
    def weights(self) -> list[Stated]:
        """Return what the file says of its group's weight, and then of its own."""
        cells, upper = self.table.weights, self.tiers[:-1]
        if not any(cells):
            return stated_weights(self.tiers)
        spanned = [each.index for each in self.siblings if upper and each.tiers[:-1] == upper]
        if len(said := [cells[at] for at in spanned if cells[at]]) == 1:  # in a merged cell
            return stated_weights([*upper, *said, self.tiers[-1]])
        own = stated_weights(self.tiers)
        return own or stated_weights([f"{self.heading} {cells[self.index]}"])

    def _beside_weights(self, stated: tuple[int, int] | None) -> tuple[int, int] | None:
        """态度(20分) may be answered on five points, and 态度(20%) with marks out of 20."""
        if not (self.weights and self.numbers):
            return stated
        pairs = [(it.weights[-1].value, it._most) for it in self.siblings if it._has_full_marks]
        fulls, own = {full for full, _ in pairs}, self.weights[-1].value
        if len(pairs) < 2 or (stated and stated[1] != own):
            return stated
        most, full = max(most for _, most in pairs), max(fulls)
        is_graded = len(fulls) > 1
        if any(most <= top <= full / (2 if is_graded else 4) for top in (5, 10)):
            return None
        if 2 * sum(most > full for full, most in pairs) > len(pairs):
            return None
        are_marks = all(full / 2 < most <= full for full, most in pairs)
        is_total = is_graded and sum(full for full, _ in pairs) == 100  # so even 5分 counts from 0
        if are_marks and own.is_integer() and (is_total or (full > 10 and not stated)):
            return 0, int(own)
        return stated

    @cached_property
    def _has_full_marks(self) -> bool:
        is_rating = self.topic in (None, Topic.OVERALL) and self.form == "numbers"
        return is_rating and bool(self.weights)

    @cached_property
    def _most(self) -> float:
        return max(self.numbers.values())

    @cached_property
    def can_be_denied(self) -> bool:
        """Tell whether its answers may say how true it is. 满意 is good, whatever was asked."""
        families = {word.family for word in self.words.values()} - {""}
        return self.form != "words" or families <= STATEMENTS

    @cached_property
    def is_negative(self) -> bool:
        return self.can_be_denied and is_negative(self.name)

    @property
    def could_identify_a_student(self) -> bool:
        return self.role.kind is Kind.ADDRESS or names_a_student(self.heading)

    @property
    def is_from_wjx(self) -> bool:
        return any(fold(each) in ("提交答卷时间", "来自ip") for each in self.table.columns)

    @cached_property
    def _factors(self) -> tuple[list[str], Indexes]:
        return factorized(self.table.values(self.heading))

    @property
    def cells(self) -> list[str]:
        """Return the distinct cells."""
        return self._factors[0]

    @property
    def codes(self) -> Indexes:
        """Return each row's place in `cells`."""
        return self._factors[1]

    @cached_property
    def answers(self) -> dict[str, int]:
        """Return the cells that hold an answer, and how many rows give each."""
        blank = {plain(cell) for cell in self.options.blank}
        times = np.bincount(self.codes).tolist()
        answers = {
            cell: times
            for cell, times in zip(self.cells, times, strict=True)
            if not (
                is_placeholder(cell) or plain(cell) in blank or _NO_ANSWER.fullmatch(fold(cell))
            )
        }
        if self._has_skip_codes({each for each in map(number_in, answers) if each is not None}):
            answers = {cell: n for cell, n in answers.items() if number_in(cell) not in _SKIP_CODES}
        # 不清楚 is a verdict beside 很清楚, and "don't know" beside 很满意.
        if sum("清楚" in cell for cell in answers) == 1:
            answers = {cell: n for cell, n in answers.items() if not cell.endswith("不清楚")}
        return answers

    def _has_skip_codes(self, given: set[float]) -> bool:
        """On a scale from -2 to 2, -2 is an answer. Only the other columns may show that scale."""
        if given.isdisjoint(_SKIP_CODES) or given & {0, -1}:
            return False
        if max(given) > 3:
            return True
        scales = [each._points for each in self.siblings if each._points]
        if any(-1 in points and max(points) <= 3 for points in scales):
            return False
        return self.is_from_wjx or -3 in given or max(map(max, scales), default=0) != 2

    @cached_property
    def _points(self) -> set[float]:
        """Return the column's numbers, if they may be those of a short scale."""
        is_question = self.role.kind is Kind.DATA and self.topic in (None, Topic.OVERALL)
        if not is_question or len(self.cells) > _MAX_DISTINCT_CODES:
            return set()
        points = {each for each in map(number_in, self.cells) if each is not None}
        return points if all(abs(each) <= 7 for each in points) else set()

    @cached_property
    def words(self) -> dict[str, Word]:
        return {cell: word for cell in self.answers if (word := word_in(cell))}

    @cached_property
    def numbers(self) -> dict[str, float]:
        """Among bare numbers, an end such as 5 - Strongly agree is its number too."""
        bare = {cell: number for cell in self.answers if (number := _number(cell)) is not None}
        ends = {cell: _END.match(cell) for cell in self.words} if bare else {}
        return (
            bare | self._ends_of_seven() | {cell: int(end[0]) for cell, end in ends.items() if end}
        )

    @cached_property
    def bare_ends(self) -> dict[str, int]:
        """Return the levels of its words, if they are a scale's ends with only numbers between."""
        levels = {cell: word.level for cell, word in self.words.items()}
        between = {_number(cell) for cell in self.answers if cell not in levels}
        return levels if {*levels.values()} <= {1, 5} and between <= {*range(2, 10)} else {}

    def _ends_of_seven(self) -> dict[str, float]:
        """Number the ends of 非常不同意, 2 … 6, 非常同意. Only another column may have the 6."""
        if not self.bare_ends:
            return {}
        alike = [each for each in self.siblings if each.bare_ends.keys() & self.bare_ends.keys()]
        most = max(_number(cell) or 0 for each in alike for cell in each.answers)
        if most != 6 or not _lean_alike(alike, 4):
            return {}
        return {cell: 1 if level == 1 else 7 for cell, level in self.bare_ends.items()}

    @cached_property
    def letters(self) -> dict[str, float]:
        """Number the answers that are letters, with A as 1."""
        found = {cell: fold(cell).rstrip(".、") for cell in self.answers}
        return {cell: LETTERS.index(each) + 1 for cell, each in found.items() if each in [*LETTERS]}

    @cached_property
    def form(self) -> Form | None:
        """Say how most of the column's answers are written, if they are ratings of some sort."""
        if len(self.cells) > _MAX_DISTINCT_ANSWERS:
            return None
        if self._words_only_its_ends() and not self.options.answers:
            return "words"
        listed = set(map(plain, self.options.answers))
        found: dict[Form, list[str]] = {
            "listed": [cell for cell in self.answers if plain(cell) in listed],
            "words": list(self.words),
            "letters": list(self.letters),
            "numbers": list(self.numbers),
        }
        times = {form: sum(map(self.answers.__getitem__, cells)) for form, cells in found.items()}
        form = max(times, key=times.__getitem__)
        return form if 2 * times[form] > sum(self.answers.values()) else None

    def _words_only_its_ends(self) -> bool:
        """Tell whether it runs 很不满意, 2, 3, 4, 很满意, its numbers leaning as its words do."""
        is_short = bool(self.bare_ends) and {*self.numbers.values()} <= {2, 3, 4}
        return is_short and _lean_alike([self], 3)

    def line_of(self, cell: str) -> int:
        if self.origin:
            return self.origin.line_of(cell)
        return self.table.rows[int(np.argmax(self.codes == self.cells.index(cell)))].number

    def unanswered(self) -> BadInput:
        return BadInput(
            "{path}, column {column!r} holds no answers.", path=self.table.path, column=self.heading
        )

    def ambiguous(self, problem: Message, question: str, option: str, *choices: str) -> Ambiguous:
        return Ambiguous(
            Message.of(
                "{path}, column {column!r}: {problem}",
                path=self.table.path,
                column=self.heading,
                problem=problem,
            ),
            question=question,
            column=self.heading,
            option=option,
            choices=choices,
        )


def columns_of(
    table: Table, options: Options, origins: Mapping[int, Column] | None = None
) -> list[Column]:
    columns: list[Column] = []
    for index, (role, stem) in enumerate(zip(roles_of(table), stems(table.columns), strict=True)):
        origin = (origins or {}).get(table.column_numbers[index])
        text, is_matrix_row = (origin.heading, False) if origin else stem
        columns.append(Column(table, index, role, options, columns, text, is_matrix_row, origin))
    return columns


def named(columns: list[Column], name: str) -> Column:
    """Find the column of that heading or number, or else the one question that is so worded."""
    worded = [each for each in columns if fold(each.name) == fold(name)]
    return worded[0] if len(worded) == 1 else columns[columns[0].table.index(name)]


def all_named(columns: list[Column], names: tuple[str, ...]) -> list[Column]:
    headings = {each.heading for each in columns}
    found: list[Column] = []
    for name in names:
        first, is_run, last = name.partition("..")
        if is_run and name not in headings:
            start, end = sorted(named(columns, each).index for each in (first, last))
            found += columns[start : end + 1]
        else:
            found.append(named(columns, name))
    return list(dict.fromkeys(found))


def plain(cell: str) -> str:
    """Give a cell one spelling: 王 芳 is 王芳, and 7.0 is 7. Leading zeros stay."""
    return re.sub(r"^(\d+)[.,]0*$", r"\1", fold(cell).lstrip("'"))


def _lean_alike(columns: list[Column], middle: int) -> bool:
    """Tell whether the numbers lie on the side of `middle` that the worded ends favour."""
    words = numbers = 0.0
    for column in columns:
        for cell, times in column.answers.items():
            words += times * (column.bare_ends.get(cell, 3) - 3)
            numbers += times * ((_number(cell) or middle) - middle)
    return words * numbers > 0


def _number(cell: str) -> float | None:
    text = fold(cell).replace("\ufe0f", "")
    if stars := _STARS.fullmatch(text):
        return len(stars[1])
    marks = _MARKS.fullmatch(text)
    return number_in(marks[1] if marks else text)
