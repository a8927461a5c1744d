"""The behaviour groups' profiles, and the unusual students."""

import numpy as np

from kesheng.learning.behaviour_groups import Grouping
from kesheng.learning.reporting.wording import columns
from kesheng.reports import Block, Column, Listing, Point, Report, Scatter, Section, Text
from kesheng.reports.document import Value
from kesheng.tables.quantities import Unit


def grouping_report(grouping: Grouping, file: str) -> Report:
    """Make the teacher's report of the behaviour groups found in `file`."""
    sections = [groups_section(grouping)]
    return Report(
        "学习行为分组", f"{file} · {len(grouping.students)} 名学生 · 仅供任课教师", sections
    )


def groups_section(grouping: Grouping) -> Section:
    students, groups = grouping.students, grouping.groups
    means = [
        Column(f"{each.name}{'（分钟）' if each.unit is Unit.MINUTES else ''}", each.shown_as)
        for each, _, _ in grouping.readings
    ]
    profiles: list[list[Value]] = [
        [group.name, group.size, group.traits, *group.means] for group in groups
    ]
    unusual = [
        (students[each.student].label, each.feature, each.value, each.class_median)
        for each in grouping.unusual
    ]
    members = [
        (student.row, student.id, student.name, groups[number].name)
        for student, number in zip(students, grouping.group_of, strict=True)
    ]
    return Section(
        "学习行为分组",
        [
            Text(
                f"按学习行为用 k-means 分为 {len(groups)} 组，从最活跃排到最不活跃。"
                "分组不看最终成绩。"
            ),
            Listing("各组的平均情况", [*columns("组", "人数", "特点"), *means], profiles),
            *_scatter(grouping),
            Listing(
                "行为特殊的学生", columns("学生", "最特殊的一项", "该生", "全班中位数"), unusual
            ),
            Text("“特殊”指与同组同学相差很远，不一定是坏事，也可能是记录有误。"),
            Listing("分组名单", columns("行号", "学号", "姓名", "组"), members, shown_rows=0),
        ],
    )


def _scatter(grouping: Grouping) -> list[Block]:
    """Return the two behaviours that part the groups most."""
    if len(grouping.readings) < 2:
        return []
    means = np.array([group.means for group in grouping.groups])
    gaps = np.ptp(means, axis=0) / [np.nanstd(each.values) for each in grouping.readings]
    across, up = (grouping.readings[at] for at in np.argsort(-gaps, kind="stable")[:2])
    unusual = {each.student for each in grouping.unusual}
    points = [
        Point(x, y, grouping.groups[grouping.group_of[row]].name, row in unusual)
        for row, (x, y) in enumerate(zip(across.values, up.values, strict=True))
        if not np.isnan(x + y)
    ]
    return [
        Scatter(
            "各组的分布（圈出的是行为特殊的学生）",
            across.feature.name,
            up.feature.name,
            points,
            x_shown_as=across.feature.shown_as,
            y_shown_as=up.feature.shown_as,
        )
    ]
