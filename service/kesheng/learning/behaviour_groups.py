"""Students grouped by behaviour with k-means, and those who fit no group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kesheng.errors import BadInput, Message
from kesheng.estimators.arrays import Floats, Indexes
from kesheng.learning.columns import select_features
from kesheng.learning.encoding import Encoding
from kesheng.learning.features import FeatureValues
from kesheng.learning.headings import RESULT, says, sensible_direction
from kesheng.learning.labels import chosen_uses
from kesheng.learning.options import GROUPING_USES, MAX_GROUPS, within_limits
from kesheng.learning.records import Student, read_records
from kesheng.tables import Table
from kesheng.tables.account import Account, Use
from kesheng.tables.roles import roles_of

MIN_STUDENTS, MIN_STUDENTS_PER_GROUP = 12, 4
SAMPLE_STUDENTS = 2000
FARTHEST_PULL = 3.0  # standard deviations, so that one extreme student cannot drag a centre
TRAIT = 0.5  # standard deviations from the class


class Group(NamedTuple):
    name: str
    size: int
    means: list[float]  # of each behaviour; NaN if nobody in the group has it
    traits: str  # in Chinese: how it differs from the class


class Unusual(NamedTuple):
    student: int  # an index into the rows, from 0
    feature: str  # the one farthest from the student's group
    value: str
    class_median: str


@dataclass(frozen=True)
class Grouping:
    students: Sequence[Student]
    readings: Sequence[FeatureValues]
    groups: list[Group]  # from the most active to the least
    group_of: Indexes
    unusual: list[Unusual]  # from the most unusual

    def as_json(self) -> dict[str, object]:
        names = [reading.feature.name for reading in self.readings]
        groups = [
            {
                "name": group.name,
                "size": group.size,
                "profile": {
                    name: None if np.isnan(mean) else round(mean, 3)
                    for name, mean in zip(names, group.means, strict=True)
                },
                "members": np.flatnonzero(self.group_of == number).tolist(),
            }
            for number, group in enumerate(self.groups)
        ]
        return {"groups": groups, "unusual": [each._asdict() for each in self.unusual]}


@dataclass(frozen=True)
class GroupedFile(Grouping):
    account: Account


def group_students(
    table: Table,
    features: Sequence[str] = (),
    k: int | None = None,
    *,
    uses: Mapping[int, Use] | None = None,
    repeats: str | None = None,
) -> GroupedFile:
    """Group a class that has no outcome yet, and no model."""
    table = within_limits(table)
    if k is not None and not 2 <= k <= MAX_GROUPS:
        raise BadInput("Students can be put in 2 to {limit} groups.", limit=MAX_GROUPS)
    asked = {table.columns[table.index(name)]: Use.FEATURE for name in features}
    asked |= chosen_uses(table, uses or {}, GROUPING_USES)
    results = [name for name in table.columns if says(RESULT, name)]
    records = read_records(table, roles_of(table), asked, repeats, next(iter(results), None))
    results = [name for name in results if name not in records.labels.uses]
    selection = select_features(records, results, only_asked=bool(features))
    grouping = cluster(records.students, selection.used, k)
    if grouping is None:
        raise BadInput(
            "{path} has too little data to group: it takes {least} students who differ in some "
            "amount, and {each} for each group.",
            path=table.path,
            least=MIN_STUDENTS,
            each=MIN_STUDENTS_PER_GROUP,
        )
    categories = [each.feature.name for each in selection.used if each.feature.levels]
    account = records.account(
        selection.read_as()
        | dict.fromkeys(results, (Use.LEFT_OUT, Message.of("it is a result, and no behaviour")))
        | dict.fromkeys(categories, (Use.LEFT_OUT, Message.of("its categories have no order")))
    )
    return GroupedFile(**vars(grouping), account=account)


def cluster(
    students: Sequence[Student], readings: Sequence[FeatureValues], k: int | None = None
) -> Grouping | None:
    """Group the students, if enough differ. Without `k`, the best silhouette decides how many."""
    readings = [
        each
        for each in readings
        if not each.feature.levels and len(np.unique(each.values[~np.isnan(each.values)])) > 1
    ]
    if len(students) < MIN_STUDENTS or not readings:
        return None
    scores = np.column_stack([_standard_scores(reading) for reading in readings])
    held = scores.clip(-FARTHEST_PULL, FARTHEST_PULL)
    most = min(len(np.unique(held, axis=0)), len(students) // MIN_STUDENTS_PER_GROUP)
    counts = [count for count in ([k] if k else range(2, 6)) if count <= most]
    if not counts:
        return None
    fitted = _best_k_means(held, counts)
    signs = [sensible_direction(each.feature.name) or 1 for each in readings]
    order = np.argsort(-fitted.cluster_centers_ @ signs, kind="stable")
    centres, group_of = fitted.cluster_centers_[order], order.argsort()[fitted.predict(held)]
    groups = [_group(number, centre, readings, group_of) for number, centre in enumerate(centres)]
    unusual = _unusual(scores - centres[group_of], readings)
    return Grouping(students, readings, groups, group_of, unusual)


def _standard_scores(reading: FeatureValues) -> Floats:
    encoding = Encoding.fit(reading.feature, reading.values)
    filled = np.nan_to_num(reading.values, nan=encoding.typical)
    return (filled - encoding.mean) / encoding.deviation


def _best_k_means(scores: Floats, counts: list[int]) -> Any:
    from sklearn.cluster import KMeans  # slow to import
    from sklearn.metrics import silhouette_score

    fits = [KMeans(count, n_init=5, random_state=0).fit(scores) for count in counts]
    sample = np.random.default_rng(0).permutation(len(scores))[:SAMPLE_STUDENTS]

    def merit(fitted: KMeans) -> tuple[bool, float]:
        """An extreme student or two are unusual, and not a group."""
        labels = fitted.labels_[sample]
        silhouette = silhouette_score(scores[sample], labels) if np.ptp(labels) else -1.0
        return np.bincount(fitted.labels_).min() >= MIN_STUDENTS_PER_GROUP, silhouette

    return max(fits, key=merit)


def _group(
    number: int, centre: Floats, readings: Sequence[FeatureValues], group_of: Indexes
) -> Group:
    columns = [reading.values[group_of == number] for reading in readings]
    means = [np.nan if np.isnan(each).all() else float(np.nanmean(each)) for each in columns]
    traits = [
        f"{readings[at].feature.name}偏{'高' if centre[at] > 0 else '低'}"
        for at in np.argsort(-np.abs(centre), kind="stable")[:3]
        if abs(centre[at]) >= TRAIT
    ]
    return Group(f"第{number + 1}组", len(columns[0]), means, "、".join(traits) or "接近全班平均")


def _unusual(offsets: Floats, readings: Sequence[FeatureValues]) -> list[Unusual]:
    """Find the students far from their own group's centre, by Tukey's fence for far outliers."""
    distances = np.linalg.norm(offsets, axis=1)
    lower, upper = np.percentile(distances, [25, 75])
    fence = max(upper + 3 * (upper - lower), 2.0)
    medians = [each.feature.text(float(np.nanmedian(each.values))) for each in readings]
    found = []
    for row in np.argsort(-distances, kind="stable")[: np.sum(distances > fence)]:
        at = np.abs(offsets[row]).argmax()
        feature, values, _ = readings[at]
        found.append(Unusual(int(row), feature.name, feature.text(values[row]), medians[at]))
    return found
