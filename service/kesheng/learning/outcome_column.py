"""Read the column to predict, and tell which of its values are bad."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from kesheng.errors import Ambiguous, BadInput, Message
from kesheng.estimators.arrays import Floats, Mask
from kesheng.learning.base import Notice
from kesheng.learning.grade_words import PASS_MARK, is_excused, is_not_done, mark_of
from kesheng.learning.headings import heading_words
from kesheng.learning.options import TrainOptions, ambiguous
from kesheng.learning.outcome import Level, Outcome
from kesheng.tables import Table
from kesheng.tables.cells import category_in, is_placeholder, number_in
from kesheng.tables.quantities import Unit, read_quantities

MIN_STUDENTS = 30
MIN_OF_EACH_SIDE = 8  # students with a bad category, and with another
MAX_CATEGORIES = 15

_BAD = re.compile(
    r"[不未没](?:有|能|按时)?(?:及格|合格|通过|达标|完成)"
    r"|(?:(?:not|never|(?:did|has)n.?t|\bnon?|\bun)[ _-]?(?:yet.?)?|\bin)"
    r"(?:pass|complet|success|graduat)"
    r"|挂科|退课|退学|辍学|重修|缺考|旷考|作弊|违纪|取消资格|(?<![低无])风险|预警$|^(?:很?差|低|l|low)$"
    r"|fail|withdr[ae]w|drop|at.?risk|^poor$|^(?:很|非常)?不满意$"
)
_GOOD = re.compile(r"及格|合格|通过|达标|完成|pass|complet|success|graduat")
_YES, _NO = {"1", "是", "true", "yes", "y"}, {"0", "否", "false", "no", "n"}


class ObservedOutcome(NamedTuple):
    outcome: Outcome
    values: Floats  # for each row, a mark or a category's index, or NaN if it has neither
    notices: list[Notice]

    def held(self, penalised: Mask) -> Self:
        """A penalty is a real fail, but its 0 measures no learning, and would drag the fit."""
        if self.outcome.kind != "mark" or np.isnan(self.values[~penalised]).all():
            return self
        highest_fail = self.outcome.pass_mark - 10.0**-self.outcome.digits
        lowest = min(np.nanmin(self.values[~penalised]), highest_fail)
        return self._replace(values=np.where(penalised, self.values.clip(lowest), self.values))


def read_outcome(table: Table, column: str, options: TrainOptions) -> ObservedOutcome:
    cells = table.values(column)
    excused = {cell for cell in set(cells) if is_excused(cell)}
    blank = {cell for cell in excused if not _BAD.search(cell)} | set(
        filter(is_placeholder, set(cells))
    )
    cells = ["" if cell in blank else cell for cell in cells]
    sat = ["" if cell in excused or is_not_done(cell) else cell for cell in cells]
    amounts = read_quantities(column, sat)
    numbers = np.array(amounts.values, dtype=float)
    grades = {mark_of(cell) for cell in set(sat) if cell}
    are_numbers = np.sum(~np.isnan(numbers)) > len(amounts.unread)
    if are_numbers and amounts.unread:
        row = amounts.unread[0]
        raise BadInput(
            "{path}, row {row}: {column!r} holds {cell!r} among numbers. Write the mark, or leave "
            "the cell blank.",
            path=table.path,
            row=table.rows[row].number,
            column=column,
            cell=cells[row][:20],
        )
    if are_numbers and len(np.unique(numbers[~np.isnan(numbers)])) > 2 and not options.bad:
        scale = (amounts.out_of or 100) if amounts.unit is Unit.SHARE else 1
        _require_students(table, column, sat)
        return _marks(table, column, np.round(numbers * scale, 8), options.pass_mark)
    if options.pass_mark is not None:
        raise BadInput(
            "{path}: a pass mark is for marks, and {column!r} is read as categories. Name the bad "
            "ones with --bad alone.",
            path=table.path,
            column=column,
        )
    if None not in grades and len(grades) > 2:
        _require_students(table, column, sat)
        return _grades(table, column, sat, options.bad)
    # 无 is an answer when the question is, say, the level of a warning.
    _require_students(table, column, cells)
    return _categories(table, column, cells, options.bad)


def _require_students(table: Table, column: str, cells: Sequence[str]) -> None:
    count = sum(map(bool, cells))
    if count < MIN_STUDENTS:
        raise BadInput(
            "{path} has too little data: {count} students have a result in {column!r}, and "
            "training takes at least {least}. Add another class or term.",
            path=table.path,
            count=count,
            column=column,
            least=MIN_STUDENTS,
        )


def _marks(table: Table, column: str, marks: Floats, pass_mark: float | None) -> ObservedOutcome:
    lowest, fifth, top, highest = map(float, np.nanpercentile(marks, [0, 20, 90, 100]))
    full = next((full for full in (1, 100) if 0.6 * full < top <= 1.05 * full), None)
    digits = 1 if highest - lowest > 10 else 3
    notices = []
    if pass_mark is None and full:
        pass_mark = PASS_MARK * full / 100
    elif pass_mark is None:
        pass_mark = round(fifth, digits)
        notices.append(
            Notice(
                f"{column!r} is not out of 100, so 'at risk' means its lowest fifth: "
                f"under {pass_mark:g}. Give the real line with --pass-mark.",
                f"“{column}”不像百分制，暂以最低的五分之一（低于 {pass_mark:g}）为预警对象。"
                "如有及格线，请指定后重新训练。",
            )
        )
    elif not lowest - (highest - lowest) < pass_mark <= highest:
        raise BadInput(
            "{path}: {column!r} runs from {lowest:g} to {highest:g}, so {pass_mark:g} cannot be "
            "its pass mark.",
            path=table.path,
            column=column,
            lowest=lowest,
            highest=highest,
            pass_mark=pass_mark,
        )
    outcome = Outcome(
        name=column,
        kind="mark",
        pass_mark=pass_mark,
        floor=0 if lowest >= 0 else None,
        ceiling=full if full and highest <= full else None,
        digits=digits,
    )
    return ObservedOutcome(outcome, marks, notices)


def _grades(table: Table, column: str, cells: list[str], bad: Sequence[str]) -> ObservedOutcome:
    marks = np.array([mark_of(cell) for cell in cells], dtype=float)
    # A mark takes the name that is used most for it.
    names = {
        mark_of(cell) or 0: cell for cell, _ in Counter(filter(None, cells)).most_common()[::-1]
    }
    ordered = sorted(names)
    choices = [names[mark] for mark in ordered]
    failing = [mark_of(name) or 0 for name in _named(table, column, bad, choices)]
    failing = failing or [mark for mark in ordered if mark < PASS_MARK]
    if not failing or max(failing) == ordered[-1]:
        doubt = Message.of("it is not clear which grades to warn of.")
        raise _which_are_bad(table, column, doubt, choices)
    line = (max(failing) + ordered[ordered.index(max(failing)) + 1]) / 2
    levels = [Level(name=names[mark], is_bad=mark < line, mark=mark) for mark in ordered]
    return ObservedOutcome(
        Outcome(name=column, kind="grade", levels=levels, pass_mark=line), marks, []
    )


def _categories(table: Table, column: str, cells: list[str], bad: Sequence[str]) -> ObservedOutcome:
    key_of = {cell: category_in(cell) for cell in set(cells) if cell}
    spelled = {key_of[cell]: cell for cell, _ in Counter(filter(None, cells)).most_common()[::-1]}
    keys = sorted(spelled)
    if not 2 <= len(keys) <= MAX_CATEGORIES:
        raise BadInput(
            "{path}: {column!r} has {count} different values. It must hold marks, or 2 to {limit} "
            "categories.",
            path=table.path,
            column=column,
            count=len(keys),
            limit=MAX_CATEGORIES,
        )
    names = [key if number_in(key) is not None else spelled[key] for key in keys]
    named = _named(table, column, bad, names)
    bad_keys = set(map(category_in, named)) or _evidently_bad(column, keys)
    if not 0 < len(bad_keys) < len(keys):
        doubt = Message.of("it is not clear which of its values to warn of.")
        raise _which_are_bad(table, column, doubt, names)
    sides = Counter(key_of[cell] in bad_keys for cell in cells if cell)
    if min(sides.values()) < MIN_OF_EACH_SIDE:
        raise BadInput(
            "{path} has too little data: in {column!r}, {bad} students ended badly and {good} "
            "well. Training takes {least} of each, or their marks.",
            path=table.path,
            column=column,
            bad=sides[True],
            good=sides[False],
            least=MIN_OF_EACH_SIDE,
        )
    levels = [Level(name=name, is_bad=category_in(name) in bad_keys) for name in names]
    values = np.array([keys.index(key_of[cell]) if cell else None for cell in cells], dtype=float)
    return ObservedOutcome(Outcome(name=column, kind="category", levels=levels), values, [])


def _evidently_bad(column: str, keys: list[str]) -> set[str]:
    heading = heading_words(column)
    asks_of_bad = bool(_BAD.search(heading) or re.search("risk|预警", heading))
    if set(keys) <= _YES | _NO:
        return set(keys) & (_YES if asks_of_bad else _NO if _GOOD.search(heading) else set())
    if asks_of_bad:  # a low risk is good, where a low result is bad
        keys_of_risk = {key for key in keys if re.match("高|h$|high", key)}
        if keys_of_risk or {"低", "l", "low"} & set(keys):
            return keys_of_risk
    return {key for key in keys if _BAD.search(key) or (mark_of(key) == 55 and key != "f")}


def _named(table: Table, column: str, asked: Sequence[str], names: list[str]) -> list[str]:
    by_key = {category_in(name): name for name in names}
    for name in asked:
        if category_in(name) not in by_key:
            doubt = Message.of("no student has {name!r}.", name=name)
            raise _which_are_bad(table, column, doubt, names)
    return [by_key[category_in(name)] for name in asked]


def _which_are_bad(table: Table, column: str, doubt: Message, choices: list[str]) -> Ambiguous:
    question = "哪些结果需要预警？"
    return ambiguous(table.path.name, doubt, question, option="bad", column=column, choices=choices)
