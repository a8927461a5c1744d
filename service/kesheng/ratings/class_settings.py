"""What a file says of each class: its size, its department and its kind of course."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kesheng.estimators.arrays import Indexes
from kesheng.ratings.columns import Column, plain
from kesheng.ratings.headings import Topic, names_a_kind, names_a_section, names_a_size
from kesheng.ratings.labels import Labels, cross
from kesheng.ratings.results import Setting
from kesheng.tables.account import Use
from kesheng.tables.cells import is_placeholder, number_in

SETTING_USES = (Use.CLASS_SIZE, Use.DEPARTMENT, Use.COURSE_KIND)
_MAX_CLASS_SIZE = 100_000


class SettingColumns(NamedTuple):
    found: dict[Use, Column]
    sections: list[Column]

    def settings(self, rows: Indexes, groups: Indexes) -> list[Setting]:
        """`groups` has the group of each of these `rows` of the table."""
        columns = [*self.found.values(), *self.sections]
        labels = [Labels([""] * len(groups), groups)]
        labels += [Labels(each.cells, each.codes[rows]) for each in columns]
        firsts, codes = cross(labels, len(rows))
        said: defaultdict[int, list[Setting]] = defaultdict(list)
        sizes: defaultdict[int, dict[object, int]] = defaultdict(dict)
        for at in firsts[np.argsort(-np.bincount(codes), kind="stable")].tolist():
            cells = {use: _cell(column, rows[at]) for use, column in self.found.items()}
            said[groups[at]].append(
                Setting(
                    department=cells.get(Use.DEPARTMENT, ""), kind=cells.get(Use.COURSE_KIND, "")
                )
            )
            size = number_in(cells.get(Use.CLASS_SIZE, "").removesuffix("人")) or 0
            if 1 <= size <= _MAX_CLASS_SIZE:  # a group may hold several classes
                section = [plain(_cell(each, rows[at])) for each in self.sections]
                sizes[groups[at]][size, *section] = round(size)
        return [
            joined(said[group]).model_copy(
                update={
                    "class_size": sum(sizes[group].values()) or None,
                    "classes": len(sizes[group]) or 1,
                }
            )
            for group in range(len(said))
        ]


def setting_columns(columns: list[Column], items: Sequence[Column]) -> SettingColumns:
    def use_of(column: Column) -> Use | None:
        if column.use not in (None, Use.GROUP):
            return column.use
        if names_a_size(column.heading):
            return Use.CLASS_SIZE
        if names_a_kind(column.heading):
            return Use.COURSE_KIND
        return Use.DEPARTMENT if column.topic is Topic.DEPARTMENT else None

    free = [each for each in columns if each not in items and not each.could_identify_a_student]
    found = {}
    # What the caller has said overrules a heading, and 课程性质 overrules 课程类别.
    for column in sorted(free, key=lambda each: (not each.use, "性质" not in each.heading))[::-1]:
        if (use := use_of(column)) in SETTING_USES and use:
            found[use] = column
    return SettingColumns(found, [each for each in free if names_a_section(each.heading)])


def joined(parts: Sequence[Setting]) -> Setting:
    """Describe several classes as one, in the commonest department and of the commonest kind."""

    def commonest(names: list[str]) -> str:
        times = Counter(filter(None, names))
        return max(times, key=times.__getitem__, default="")

    sizes = [each.class_size or 0 for each in parts]
    return Setting(
        class_size=sum(sizes) if all(sizes) else None,
        classes=sum(each.classes for each in parts),
        department=commonest([each.department for each in parts]),
        kind=commonest([each.kind for each in parts]),
        is_unlisted=all(each.is_unlisted for each in parts),
    )


def _cell(column: Column, row: int) -> str:
    cell = column.cells[column.codes[row]]
    return "" if is_placeholder(cell) else cell.strip()
