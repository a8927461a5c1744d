"""Which columns are behaviours."""

from collections.abc import Collection
from itertools import combinations
from typing import NamedTuple

import numpy as np

from kesheng.errors import BadInput, Message, TooLarge
from kesheng.learning.base import Notice
from kesheng.learning.features import FeatureValues, read_feature
from kesheng.learning.headings import GROUPING, SENSITIVE, says, sensible_direction
from kesheng.learning.options import MAX_FEATURES
from kesheng.learning.records import Records
from kesheng.tables.account import Use
from kesheng.tables.quantities import Unit
from kesheng.tables.roles import Kind

_TELLING_VALUES = {"男", "女", "汉", "汉族", "male", "female", "共青团员"}


class Selection(NamedTuple):
    used: list[FeatureValues]
    left_out: dict[str, Message]  # each column's reason
    notices: list[Notice]

    def read_as(self) -> dict[str, tuple[Use, Message]]:
        features = {each.feature.name: (Use.FEATURE, each.feature.read_as) for each in self.used}
        return {name: (Use.LEFT_OUT, why) for name, why in self.left_out.items()} | features


def select_features(
    records: Records, reserved: Collection[str] = (), *, only_asked: bool = False
) -> Selection:
    """Read the columns that were asked for and, unless `only_asked`, all that may be behaviours."""
    table, asked = records.table, records.labels.all(Use.FEATURE)
    selection = Selection([], {}, [])
    for column, number, role in zip(
        table.columns, table.column_numbers, records.roles, strict=True
    ):
        if column in reserved or records.labels.uses.get(column, Use.FEATURE) is not Use.FEATURE:
            continue
        cells = table.values(column)
        objection = role.reason or _objection(column, number, cells)
        if column not in asked and (objection or only_asked):
            selection.left_out[column] = objection or Message.of("it was not chosen")
            continue
        reading = read_feature(column, cells)
        if column in asked and (reading is None or role.kind in (Kind.ID, Kind.NAME, Kind.ADDRESS)):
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
            selection.notices.extend(reading.notices(table))
            if objection:
                selection.notices.append(_used_despite(column))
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
    return _without_repeats(selection, asked)


def _objection(column: str, number: int, cells: list[str]) -> Message | None:
    if says(SENSITIVE, column) or _TELLING_VALUES & set(map(str.lower, cells)):
        return Message.of("a student should not be judged by sex, family or the like")
    if says(GROUPING, column) and not sensible_direction(column):
        return Message.of("it says where a student belongs, and is no behaviour")
    if column == str(number) and 2 * cells.count("") > len(cells):
        return Message.of("it has no heading, and is mostly blank")
    return None


def _used_despite(column: str) -> Notice:
    return Notice(
        f"{column!r} is not a learning behaviour. It is used only because it was asked for.",
        f"“{column}”不是学习行为，默认不会使用，现按要求用于模型。",
    )


def _fault(reading: FeatureValues | None) -> Message | None:
    if reading is None:
        return Message.of("it holds no amounts, ratings or few categories")
    if len(np.unique(reading.values[~np.isnan(reading.values)])) < 2:
        return Message.of("it is the same for every student")
    return None


def _without_repeats(selection: Selection, asked: list[str]) -> Selection:
    """12/20 and 60% say the same, but for rounding. The first also tells how far the term is."""
    left_out = dict(selection.left_out)
    by_worth = sorted(selection.used, key=lambda each: each.feature.out_of is None)
    for kept, repeat in combinations(by_worth, 2):
        if repeat.feature.name in asked:
            continue
        tolerance = 0.0051 if repeat.feature.unit is Unit.SHARE else 0
        if np.allclose(kept.values, repeat.values, rtol=0, atol=tolerance, equal_nan=True):
            left_out.setdefault(
                repeat.feature.name, Message.of("it repeats {column!r}", column=kept.feature.name)
            )
    used = [each for each in selection.used if each.feature.name not in left_out]
    return Selection(used, left_out, selection.notices)
