"""From a table to ratings. Serial numbers, times, addresses and students' ids stay behind."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from kesheng.chinese import in_chinese
from kesheng.errors import BadInput
from kesheng.estimators.arrays import Floats, Indexes
from kesheng.ratings.account import account_of
from kesheng.ratings.coherence import check_coherence
from kesheng.ratings.columns import Column, columns_of
from kesheng.ratings.direction import orient
from kesheng.ratings.headings import Topic, item_name
from kesheng.ratings.labels import Labels, identities, labels_of
from kesheng.ratings.options import Options
from kesheng.ratings.results import Identity, Interpretation, Item
from kesheng.ratings.scales import Scale, scales_of
from kesheng.ratings.selection import LABEL_USES, Selection, select
from kesheng.tables import Table
from kesheng.tables.account import Account


@dataclass(frozen=True)
class Questionnaire:
    """The responses: the table's rows that answer at least one item."""

    reading: Interpretation
    account: Account
    scales: list[Scale]
    units: Floats  # each response's answers, from 0 for the worst to 1; NaN where it gave none
    rows: Indexes  # each response's index in the table
    lines: Indexes  # and its row as Excel numbers it
    labels: dict[Topic, Labels]  # the teacher, the course and the term, as far as they are known
    keys: list[Labels]  # what makes a group
    overall: Labels | None  # named best first; -1 where none is given
    identities: dict[str, Identity]

    def points(self, units: Floats) -> Floats:
        """Put answers from 0 to 1 back on their items' scales."""
        low, high = np.transpose([(scale.low, scale.high) for scale in self.scales])
        return np.asarray(low + units * (high - low)).round(2)


def read_questionnaire(table: Table, options: Options) -> Questionnaire:
    table = replace(table, path=Path(table.path.name))  # an upload's folder is nobody's business
    if not table.rows:
        raise BadInput("{path} has no responses.", path=table.path)
    columns = columns_of(table, options)
    chosen = select(columns, options)
    oriented = _oriented_scales(chosen, columns, options)
    scales = [oriented[column][0] for column in chosen.items]
    units = np.column_stack([oriented[column][0].read(column) for column in chosen.items])
    for column, answers in zip(chosen.items, units.T, strict=True):
        if np.isnan(answers).all():
            raise column.unanswered()
    check_coherence(chosen.items, units, options)
    rows = np.flatnonzero(~np.isnan(units).all(axis=1))

    found = {topic: chosen.labels[topic] for topic in LABEL_USES if topic in chosen.labels}
    keys = chosen.group
    whole = {each: labels_of(each, chosen.labels) for each in {*keys, *found.values()}}
    labels = {column: each.taken(rows) for column, each in whole.items()}
    teacher = found.get(Topic.TEACHER)
    overall = chosen.overall
    return Questionnaire(
        Interpretation(
            file=table.path.name,
            items=_items(chosen.items, oriented),
            group=[column.heading for column in keys],
            labels={column.heading: topic.value for topic, column in chosen.labels.items()},
            overall=overall.heading if overall else None,
            left_out={
                each.heading: why.translated(in_chinese) for each, why in chosen.left_out.items()
            },
            blank_rows=len(units) - len(rows),
        ),
        account_of(columns, chosen, {each: it[0] for each, it in oriented.items()}, len(rows)),
        scales,
        units[rows],
        rows,
        np.array([row.number for row in table.rows])[rows],
        {topic: labels[column] for topic, column in found.items()},
        [labels[column] for column in keys],
        _grades(overall, oriented[overall][0], rows) if overall else None,
        identities(whole[teacher], chosen.labels) if teacher else {},
    )


def _oriented_scales(
    chosen: Selection, columns: list[Column], options: Options
) -> dict[Column, tuple[Scale, str]]:
    scales = scales_of([*chosen.items, *filter(None, [chosen.overall])], options)
    oriented = orient(scales, columns, options.best)
    for column in chosen.reversed:
        oriented[column] = oriented[column][0].turned(), "指定为反向题"
    return oriented


def _items(columns: list[Column], oriented: dict[Column, tuple[Scale, str]]) -> list[Item]:
    names = [item_name(column.heading) for column in columns]
    items = []
    for column, name in zip(columns, names, strict=True):
        scale, grounds = oriented[column]
        items.append(
            Item(
                name=name if names.count(name) == 1 else column.heading,
                column=column.heading,
                low=scale.low,
                high=scale.high,
                best=scale.label(scale.high),
                worst=scale.label(scale.low),
                grounds=grounds,
            )
        )
    return items


def _grades(column: Column, scale: Scale, rows: Indexes) -> Labels:
    units = scale.read(column)[rows]
    names, bands = scale.bands(np.nan_to_num(units))
    return Labels(names, np.where(np.isnan(units), -1, bands))
