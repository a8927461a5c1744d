"""Blanks the figures that are no marks, such as a 0 beside 缓考."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from kesheng.learning.headings import RESULT, says
from kesheng.learning.labels import Labels
from kesheng.learning.statuses import (
    Reason,
    Status,
    are_marks,
    figure_in,
    marked_cells,
    status_in,
    statuses_in,
    work_in,
)
from kesheng.tables import Row, Table
from kesheng.tables.account import Use
from kesheng.tables.quantities import quantity_in

_EXAM = re.compile(
    r"成绩|考试|期中|期末|测[验试]|卷面|[得总]分|分数|exam|test|quiz|score|mark|grade|term$"
)
_COURSEWORK = re.compile("作业|平时|homework|assignment")
_RESIT_MARK = re.compile("补考|重修")


class Voided(NamedTuple):
    table: Table
    statuses: dict[int, list[Status]]  # by index, of the rows that have any
    blanked: set[int]  # the indexes of the rows that lost a figure other than the outcome
    penalised: list[int]


class _Column(NamedTuple):
    at: int
    work: str
    is_outcome: bool
    is_exam: bool

    def reasons(self, statuses: list[Status], cell: str) -> set[Reason]:
        """Return those of a row's reasons that are about its cell in this column."""
        return {each.reason for each in statuses if each.reason and self._is_meant(each, cell)}

    def _is_meant(self, status: Status, cell: str) -> bool:
        if status.work and status.work != self.work:
            return False
        if status.is_sure and (status.work or (self.is_outcome and not self.work)):
            return True
        amount = quantity_in(cell)
        is_away = status.reason in (Reason.EXEMPT, Reason.LEFT)
        return (
            amount is not None
            and amount.value == 0
            and (self.is_outcome or self.is_exam or is_away)
        )


def void_marks(table: Table, labels: Labels) -> Voided:
    outcome, statuses = labels.one(Use.OUTCOME), _statuses(table, labels)
    # Among categories, 缺考 and 退课 are outcomes to warn of.
    is_category = outcome is not None and not are_marks(set(table.values(outcome)))
    standing = {Reason.PENALTY, *([Reason.ABSENT, Reason.LEFT] if is_category else [])}
    columns = [
        _Column(
            at, work_in(name), name == outcome, says(_EXAM, name) and not says(_COURSEWORK, name)
        )
        for at, name in enumerate(table.columns)
        if labels.uses.get(name, Use.FEATURE) in (Use.FEATURE, Use.OUTCOME)
    ]
    rows, blanked, penalised = list(table.rows), set(), []
    for index, found in statuses.items():
        cells = list(rows[index].cells)
        for column in columns:
            cell = cells[column.at]
            is_mark = column.is_outcome and not is_category
            if is_mark and (own := status_in(cell)) and (own.reason or figure_in(cell)):
                cell = figure_in(cell)
            reasons = column.reasons(found, cell)
            if reasons - standing:
                if figure_in(cell) and not column.is_outcome:
                    blanked.add(index)
                cell = ""
            elif is_mark and reasons and cell:
                penalised.append(index)
            cells[column.at] = cell
        rows[index] = Row(rows[index].number, tuple(cells))
    return Voided(replace(table, rows=rows), statuses, blanked, penalised)


def _statuses(table: Table, labels: Labels) -> dict[int, list[Status]]:
    """A 缓考 in place of the final exam's mark speaks of the total too."""
    found = defaultdict(list)
    for name in table.columns:
        use = labels.uses.get(name)
        is_result = use is None and says(RESULT, name) and not says(_RESIT_MARK, name)
        if use in (Use.STATUS, Use.OUTCOME) or is_result:
            cells = table.values(name)
            different = set(cells)
            if is_result and not are_marks(different):
                continue
            read = (statuses_in if use is Use.STATUS else marked_cells)(name, different)
            for index, cell in enumerate(cells):
                if cell in read:
                    found[index].append(read[cell])
    return dict(found)
