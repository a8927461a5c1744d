"""Which columns are behaviours, and which say who the student is."""

import re
from collections.abc import Collection, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from kesheng.errors import BadInput, TooLarge
from kesheng.learning.base import Notice
from kesheng.learning.features import FeatureValues, read_feature
from kesheng.learning.headings import GROUPING, SENSITIVE, says, sensible_direction
from kesheng.learning.options import MAX_FEATURES
from kesheng.tables import Table
from kesheng.tables.quantities import Unit
from kesheng.tables.roles import Kind, Role

_TELLING_VALUES = {"男", "女", "汉", "汉族", "male", "female", "共青团员"}
_NOT_THE_STUDENT = re.compile(
    "教师|老师|工号$|课程|班|专业|学校|teacher|course|class|section|stage|grade"
)
_STUDENT_NUMBER = re.compile("学号|student")
_MAX_ROWS_EACH = 10


class Student(NamedTuple):
    row: int  # as the user sees it in the file
    id: str
    name: str

    @property
    def label(self) -> str:
        return " ".join(filter(None, (self.id, self.name))) or f"第 {self.row} 行"


class Selection(NamedTuple):
    used: list[FeatureValues]
    left_out: dict[str, str]  # each column's reason, in Chinese
    notices: list[Notice]


def students_of(table: Table, roles: Sequence[Role]) -> list[Student]:
    """Return each row's student. Numbers stay as they were written, leading zeros included."""

    def cells(kind: Kind) -> list[str]:
        columns = [
            column
            for column, role in zip(table.columns, roles, strict=True)
            if role.kind is kind and _is_the_students(table, column)
        ]
        columns.sort(key=lambda column: not says(_STUDENT_NUMBER, column))
        written = table.values(columns[0]) if columns else [""] * len(table.rows)
        return [cell.removeprefix('="').strip("'\"") for cell in written]

    return list(map(Student, (row.number for row in table.rows), cells(Kind.ID), cells(Kind.NAME)))


def _is_the_students(table: Table, column: str) -> bool:
    if says(_STUDENT_NUMBER, column):
        return True
    # A term's code, such as S216, looks like a student's but for how many share it.
    is_shared = len(table.rows) > _MAX_ROWS_EACH * len(set(table.values(column)))
    return not (is_shared or says(_NOT_THE_STUDENT, column))


def select_features(
    table: Table, roles: Sequence[Role], named: Sequence[str], reserved: Collection[str] = ()
) -> Selection:
    """Read the columns `named`, or else all that may be behaviours, except those `reserved`."""
    asked = {table.columns[table.index(name)] for name in named}
    selection = Selection([], {}, [])
    for column, role in zip(table.columns, roles, strict=True):
        if column in reserved and column not in asked:
            continue
        cells = table.values(column)
        objection = role.reason or _objection(column, cells)
        if (asked and column not in asked) or (objection and not asked):
            selection.left_out[column] = objection or "未选用"
            continue
        reading = read_feature(column, cells)
        if asked and (reading is None or role.kind in (Kind.ID, Kind.NAME, Kind.ADDRESS)):
            raise BadInput(
                "{path}: {column!r} cannot be a feature. It holds ids, names or free text, where "
                "a feature holds amounts, ratings or a few categories.",
                path=table.path,
                column=column,
            )
        if fault := _fault(reading):
            selection.left_out[column] = fault
        elif reading:
            selection.used.append(reading)
            selection.notices.extend(reading.notices(table) + _used_despite(column, objection))
        if len(selection.used) > MAX_FEATURES:
            raise TooLarge(
                "{path} has over {limit} behaviours. Name fewer with --features.",
                path=table.path,
                limit=MAX_FEATURES,
            )
    if not selection.used:
        raise BadInput(
            "{path} has no column of behaviour that differs between students.", path=table.path
        )
    return selection if asked else _without_repeats(selection)


def _objection(column: str, cells: list[str]) -> str:
    if says(SENSITIVE, column) or _TELLING_VALUES & set(map(str.lower, cells)):
        return "性别、民族、家庭等个人情况，不应据此评判学生"
    if says(GROUPING, column) and not sensible_direction(column):
        return "班级、专业等分组信息，不是学习行为"
    return ""


def _used_despite(column: str, objection: str) -> list[Notice]:
    notice = Notice(
        f"{column!r} is not a learning behaviour. It is used only because --features names it.",
        f"“{column}”按要求用于模型，默认不会使用（{objection}）。",
    )
    return [notice] if objection else []


def _fault(reading: FeatureValues | None) -> str:
    if reading is None:
        return "内容不是数值、等级或少数几个类别"
    if len(np.unique(reading.values[~np.isnan(reading.values)])) < 2:
        return "所有学生都相同"
    return ""


def _without_repeats(selection: Selection) -> Selection:
    """12/20 and 60% say the same, but for rounding. The first also tells how far the term is."""
    left_out = dict(selection.left_out)
    by_worth = sorted(selection.used, key=lambda each: each.feature.out_of is None)
    for kept, repeat in combinations(by_worth, 2):
        tolerance = 0.0051 if repeat.feature.unit is Unit.SHARE else 0
        if np.allclose(kept.values, repeat.values, rtol=0, atol=tolerance, equal_nan=True):
            left_out.setdefault(repeat.feature.name, f"与“{kept.feature.name}”重复")
    used = [each for each in selection.used if each.feature.name not in left_out]
    return Selection(used, left_out, selection.notices)
