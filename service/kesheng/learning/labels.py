"""The columns that say whose a row is, and what the user has said of any column."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from kesheng.errors import BadInput
from kesheng.learning.headings import CLASS, says
from kesheng.learning.statuses import is_status_column
from kesheng.tables import Table
from kesheng.tables.account import Use
from kesheng.tables.cells import is_figure
from kesheng.tables.roles import Kind, Role

_MAX_ROWS_EACH = 10

_NOT_THE_STUDENT = re.compile(
    "教师|老师|工号$|课程|班|专业|学校|teacher|course|class|section|stage|grade"
)
_STUDENT_NUMBER = re.compile("学号|student")
_STUDENT = re.compile("^(?:学生|学员|student|learner)$")
_COURSE = re.compile(
    r"^(?:课程|科目)(?:名称?|编?号|代码|id)?$"
    r"|^(?:code )?(?:course|module|subject)(?: (?:name|code|id))?$"
)
_TERM = re.compile(
    r"^(?:开课|修读|考试)?(?:学年|学期|学年学期)$"
    r"|^(?:code )?(?:term|semester|presentation|academic year)$"
)
_OF_ONE_COLUMN = (Use.OUTCOME, Use.STUDENT, Use.NAME, Use.CLASS)


@dataclass(frozen=True)
class Labels:
    uses: Mapping[str, Use]  # by heading; a column that is absent may yet be a feature

    def all(self, use: Use) -> list[str]:
        return [column for column, its_use in self.uses.items() if its_use is use]

    def one(self, use: Use) -> str | None:
        return next(iter(self.all(use)), None)


def chosen_uses(table: Table, uses: Mapping[int, Use], allowed: Collection[Use]) -> dict[str, Use]:
    """Check the uses that were chosen by column number, and return them by heading."""
    headings = dict(zip(table.column_numbers, table.columns, strict=True))
    chosen: dict[str, Use] = {}
    for number, use in uses.items():
        if number not in headings or use not in allowed:
            raise BadInput(
                "{path} has no column {number} that can be used so.", path=table.path, number=number
            )
        if use in _OF_ONE_COLUMN and use in chosen.values():
            raise BadInput(
                "Only one column can have the use that was given to {column!r}.",
                column=headings[number],
            )
        chosen[headings[number]] = Use(use)
    return chosen


def find_labels(table: Table, roles: Sequence[Role], chosen: Mapping[str, Use]) -> Labels:
    """Add the columns that headings and contents tell of to those that were `chosen`."""
    kinds = {name: role.kind for name, role in zip(table.columns, roles, strict=True)}
    for name in filter(partial(says, _STUDENT), table.columns):
        kinds[name] = Kind.ID if any(map(is_figure, table.values(name)[:9])) else Kind.NAME
    own = [name for name, kind in kinds.items() if kind in (Kind.ID, Kind.NAME)]
    own = [name for name in own if _is_the_students(table, name)]
    own.sort(key=lambda name: not says(_STUDENT_NUMBER, name))
    candidates = {
        Use.STUDENT: [name for name in own if kinds[name] is Kind.ID],
        Use.NAME: [name for name in own if kinds[name] is Kind.NAME],
        Use.CLASS: [name for name in table.columns if says(CLASS, name)],
    }
    uses = dict(chosen)
    for use, names in candidates.items():
        if use not in chosen.values():
            uses |= dict.fromkeys([name for name in names if name not in uses][:1], use)
    for use, pattern in ((Use.COURSE, _COURSE), (Use.TERM, _TERM)):
        uses = {name: use for name in table.columns if says(pattern, name)} | uses
    who = [table.values(name) for name, use in uses.items() if use in (Use.STUDENT, Use.NAME)]
    has_repeats = any(len(set(cells)) < len(cells) for cells in who)
    for name in table.columns:
        if name not in uses and is_status_column(
            name, set(table.values(name)), has_repeats=has_repeats
        ):
            uses[name] = Use.STATUS
    return Labels(uses)


def _is_the_students(table: Table, column: str) -> bool:
    if says(_STUDENT_NUMBER, column):
        return True
    # A term's code, such as S216, looks like a student's but for how many share it.
    is_shared = len(table.rows) > _MAX_ROWS_EACH * len(set(table.values(column)))
    return not (is_shared or says(_NOT_THE_STUDENT, column))
