"""From a table to ratings. Serial numbers, times, addresses and students' ids stay behind."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from kesheng.chinese import in_chinese
from kesheng.errors import BadInput
from kesheng.estimators.arrays import Floats, Indexes, Mask
from kesheng.ratings.account import Counts, account_of
from kesheng.ratings.arrays import group_means
from kesheng.ratings.class_settings import setting_columns
from kesheng.ratings.coherence import check_codes
from kesheng.ratings.columns import Column, columns_of
from kesheng.ratings.direction import orient
from kesheng.ratings.headings import Topic
from kesheng.ratings.labels import Labels, cross, identities, labels_of, qualified
from kesheng.ratings.long_form import (
    check_rows_are_not_answers,
    check_rows_are_responses,
    responses_in,
)
from kesheng.ratings.open_answers import Written, written_by_group
from kesheng.ratings.options import Options
from kesheng.ratings.rated import Qualifier, rated_among
from kesheng.ratings.respondents import as_labels, students_in
from kesheng.ratings.results import Identity, Interpretation, Item, Setting
from kesheng.ratings.reversal import negative_items
from kesheng.ratings.scales import Scale, scales_of
from kesheng.ratings.selection import LABEL_USES, Selection, select
from kesheng.ratings.weights import Weights, weights_of
from kesheng.tables import Table
from kesheng.tables.account import Account


@dataclass(frozen=True)
class Questionnaire:
    """The responses: what each student answered, if that is at least one item."""

    reading: Interpretation
    account: Account
    scales: list[Scale]
    units: Floats  # each response's answers, from 0 for the worst to 1; NaN where it gave none
    row_count: int  # of the table
    is_first: Mask  # no earlier response in its group is by the same student
    rows: Indexes  # where each response starts in the table
    lines: Indexes  # and its row as Excel numbers it
    labels: dict[Topic, Labels]  # the teacher, the course and the term, as far as they are known
    keys: list[Labels]  # what makes a group
    overall: Labels | None  # named best first; -1 where none is given
    identities: dict[str, Identity]
    weights: Weights
    groups: Indexes  # each response's
    settings: list[Setting]  # each group's
    written: Callable[[], dict[str, list[Written]]]  # the open answers, by their group's name

    def points(self, units: Floats) -> Floats:
        """Put answers from 0 to 1 back on their items' scales."""
        low, high = np.transpose([(scale.low, scale.high) for scale in self.scales])
        return np.asarray(low + units * (high - low)).round(2)


def read_questionnaire(
    table: Table, options: Options, qualify: Qualifier | None = None
) -> Questionnaire:
    table = replace(table, path=Path(table.path.name))  # an upload's folder is nobody's business
    if not table.rows:
        raise BadInput("{path} has no responses.", path=table.path)
    columns = columns_of(table, options)
    responses = responses_in(columns, options)
    options = responses.columns[0].options
    chosen, oriented, units = _rated(responses.columns, options)
    answered = np.flatnonzero(~np.isnan(units).all(axis=1))

    found = {topic: chosen.labels[topic] for topic in LABEL_USES if topic in chosen.labels}
    whole = {each: labels_of(each, chosen.labels) for each in {*chosen.group, *found.values()}}
    people = {}
    if teacher := found.get(Topic.TEACHER):
        subjects, codes, _ = rated_among(responses.columns)
        if qualify:
            whole[teacher] = qualified(teacher, Labels(list(qualify(subjects)), codes))
        people = identities(whole[teacher], teacher, subjects, codes)
    rows, response_of = _once_each(chosen.respondent, list(whole.values()), answered)

    def merged(values: Floats) -> Floats:
        values = values[answered]
        return values if len(rows) == len(answered) else group_means(values, response_of)

    labels = {column: each.taken(rows) for column, each in whole.items()}
    keys = [whole[column] for column in chosen.group]
    firsts = _once_each(chosen.respondent, keys, rows)[0]
    scales = {column: scale for column, (scale, _) in oriented.items()}
    counts = Counts(len(rows), len(units) - len(answered), len(answered) - len(rows))
    overall = None
    if column := chosen.overall:
        overall = _grades(scales[column], merged(scales[column].read(column)[:, None])[:, 0])
    groups = cross([labels[column] for column in chosen.group], len(rows))[1]
    weights = weights_of(chosen.items, options)
    described = setting_columns(responses.columns, chosen.items)

    def written() -> dict[str, list[Written]]:
        students = _once_each(chosen.respondent, keys, np.arange(len(units)))[1]
        return written_by_group(list(chosen.left_out), keys, students)

    return Questionnaire(
        _interpretation(chosen, oriented, counts.blank),
        account_of(columns, responses, chosen, scales, counts, weights, described.found),
        [scales[column] for column in chosen.items],
        merged(units),
        len(table.rows),
        np.isin(rows, firsts),
        responses.rows[rows],
        np.array([row.number for row in table.rows])[responses.rows[rows]],
        {topic: labels[column] for topic, column in found.items()},
        [labels[column] for column in chosen.group],
        overall,
        people,
        weights,
        groups,
        described.settings(rows, groups),
        written,
    )


def _rated(
    columns: list[Column], options: Options
) -> tuple[Selection, dict[Column, tuple[Scale, str]], Floats]:
    """Find the items, their scales with the best end on top, and every row's answers."""
    chosen = select(columns, options)
    check_rows_are_responses(chosen)
    check_rows_are_not_answers(chosen)
    scales = scales_of([*chosen.items, *filter(None, [chosen.overall])], options)
    oriented = orient(scales, columns, options.best)
    units = np.column_stack([oriented[column][0].read(column) for column in chosen.items])
    for column, answers in zip(chosen.items, units.T, strict=True):
        if np.isnan(answers).all():
            raise column.unanswered()
    if not options.items:
        check_codes(chosen.items, units)
    negative = negative_items(chosen.items, units, chosen.reversed, options)
    for column in negative:
        grounds = "指定为反向题" if column in chosen.reversed else "反向题"
        oriented[column] = oriented[column][0].turned(), grounds
        units[:, chosen.items.index(column)] = oriented[column][0].read(column)
    return replace(chosen, reversed=negative), oriented, units


def _once_each(
    respondent: Column | None, keys: list[Labels], rows: Indexes
) -> tuple[Indexes, Indexes]:
    """Return each student's first of `rows` in each group, and which of those each row joins."""
    if respondent is None:
        return rows, np.arange(len(rows))
    labels = [*keys, as_labels(students_in(respondent))]
    first, codes = cross([Labels(each.names, each.codes[rows]) for each in labels], len(rows))
    kept, places = np.unique(first[codes], return_inverse=True)
    return rows[kept], places


def _interpretation(
    chosen: Selection, oriented: dict[Column, tuple[Scale, str]], blank_rows: int
) -> Interpretation:
    unused = {each.heading: why.translated(in_chinese) for each, why in chosen.left_out.items()}
    return Interpretation(
        file=chosen.items[0].table.path.name,
        items=_items(chosen.items, oriented),
        group=[column.heading for column in chosen.group],
        labels={column.heading: topic.value for topic, column in chosen.labels.items()},
        overall=chosen.overall.heading if chosen.overall else None,
        left_out=unused | ({chosen.respondent.heading: "只用于去重"} if chosen.respondent else {}),
        blank_rows=blank_rows,
    )


def _items(columns: list[Column], oriented: dict[Column, tuple[Scale, str]]) -> list[Item]:
    names = [column.name for column in columns]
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


def _grades(scale: Scale, units: Floats) -> Labels:
    names, bands = scale.bands(np.nan_to_num(units))
    return Labels(names, np.where(np.isnan(units), -1, bands))
