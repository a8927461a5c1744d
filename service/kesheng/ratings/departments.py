"""Results by department. They are made of the groups' own, so they tell nothing more."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from kesheng.errors import NotFound
from kesheng.ratings.phrases import MARK, formula_blocks, results_listing
from kesheng.ratings.results import Analysis, Department, Formula, GroupResult, Result
from kesheng.ratings.sharing import shareable
from kesheng.reports import Block, Column, Listing, Report, Section

NO_DEPARTMENT = "（院系未知）"


class DepartmentResults(Result):
    """Everything in one department's report."""

    name: str
    groups: list[GroupResult]
    formula: Formula


def department_results(analysis: Analysis, name: str) -> DepartmentResults:
    """Take one department's groups, each as its own teacher may see it."""
    groups = [each for each in shareable(analysis) if each.setting.department == name != ""]
    if not groups:
        raise NotFound(
            "{path} has no responses for {name!r}.", path=analysis.reading.file, name=name
        )
    return DepartmentResults(name=name, groups=groups, formula=analysis.formula)


def department_report(department: DepartmentResults) -> Report:
    """Make one department's report, which names its own teachers and no others."""
    section = Section("结果", list(department_blocks(department.groups, department.formula)))
    return Report(f"评教结果：{department.name}", "供本院系使用，请勿转发给教师", [section])


def by_department(groups: Sequence[GroupResult]) -> list[Department]:
    """Add up each department's groups in each term. It is empty if no department is known."""
    members: defaultdict[tuple[str | None, str], list[GroupResult]] = defaultdict(list)
    for group in groups:
        members[group.term, group.setting.department or NO_DEPARTMENT].append(group)
    if not any(group.setting.department for group in groups):
        return []
    found = [_department(name, term, own) for (term, name), own in members.items()]
    return sorted(found, key=lambda each: (each.term or "", -(each.score or 0), each.name))


def department_blocks(groups: Sequence[GroupResult], formula: Formula) -> Iterator[Block]:
    """Give the departments' totals, each of their groups, and how all were worked out."""
    items = list(dict.fromkeys(item for each in groups for item in each.item_scores))
    if departments := by_department(groups):
        yield departments_listing(departments, items)
    yield results_listing("各课程的得分", list(groups), [], shown_rows=200)
    yield results_listing("各课程的各项指标", list(groups), items, shown_rows=0)
    yield from formula_blocks(formula)


def departments_listing(departments: Sequence[Department], items: Sequence[str]) -> Listing:
    columns = [
        *map(Column, ("院系", "课程", "答卷")),
        *(Column(it, MARK) for it in ("得分", *items)),
    ]
    has_terms = len({each.term for each in departments}) > 1
    rows = [
        [
            f"{each.name} · {each.term}" if has_terms else each.name,
            *(each.groups, each.count, each.score),
            *map(each.item_scores.get, items),
        ]
        for each in departments
    ]
    return Listing("各院系的得分（按答卷数加权）", columns, rows, shown_rows=len(rows))


def _department(name: str, term: str | None, groups: list[GroupResult]) -> Department:
    shown = [each for each in groups if not each.withheld]

    def mean(scores: list[float | None]) -> float:
        pairs = [(it, each.count) for it, each in zip(scores, shown, strict=True) if it is not None]
        values, counts = np.transpose(pairs)
        return round(float(np.average(values, weights=counts)), 1)

    items = dict.fromkeys(item for each in shown for item in each.item_scores)
    return Department(
        name=name,
        term=term,
        groups=len(shown),
        count=sum(each.count for each in shown),
        score=mean([each.score for each in shown]) if shown else None,
        item_scores={it: mean([each.item_scores.get(it) for each in shown]) for it in items},
    )
