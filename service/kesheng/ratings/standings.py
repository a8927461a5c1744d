"""The figures of classes, teachers and courses.

No figure here depends on a withheld answer, so none can be recovered by subtracting the others.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan
from typing import Self

import numpy as np

from kesheng.estimators.arrays import Floats, Indexes, Mask
from kesheng.estimators.wilson import wilson_interval
from kesheng.ratings.abnormal import find_abnormal, find_uniform
from kesheng.ratings.arrays import group_means, row_means
from kesheng.ratings.clusters import cluster, without_gaps
from kesheng.ratings.headings import Topic
from kesheng.ratings.labels import UNNAMED, Labels, cross
from kesheng.ratings.options import Options
from kesheng.ratings.questionnaire import Questionnaire
from kesheng.ratings.results import NAME_JOINER, Clustering, GroupResult, Place, Standings

EVERYONE = "全部"
MIN_TO_CLUSTER = 4
_PRIOR_RESPONSES = 10  # how many of its own responses a group's peers count for in its spread
_FIELDS = {Topic.TEACHER: "teacher", Topic.COURSE: "course", Topic.TERM: "term"}


@dataclass(frozen=True)
class Released:
    """The responses that figures may be made of."""

    rows: Indexes  # among the questionnaire's responses
    units: Floats  # blank where too few in the group answered the item
    abnormal: Mask
    uniform: Mask

    @classmethod
    def of(cls, source: Questionnaire, groups: Indexes, min_group: int) -> Self:
        units = source.units
        counted = ~np.isnan(units.T) & source.is_first
        answers = np.transpose([np.bincount(groups, column) for column in counted])
        units = np.where((answers >= min_group)[groups], units, np.nan)
        rows = np.flatnonzero(~np.isnan(units).all(axis=1))
        units, groups = units[rows], np.unique(groups[rows], return_inverse=True)[1]
        abnormal, uniform = find_abnormal(units, groups).abnormal, find_uniform(units)
        # A skipped answer counts as its group's mean. The score is then the mean of the item means,
        # or else the gap between the two would be the answers of whoever skipped.
        filled = np.where(np.isnan(units), group_means(units, groups)[groups], units)
        return cls(rows, filled, abnormal, uniform)


def group_name(keys: list[Labels], row: int) -> str:
    return NAME_JOINER.join(key.of(row) for key in keys) or EVERYONE


def standings(
    keys: list[Labels], released: Released, source: Questionnaire, options: Options
) -> Standings:
    """Return a result for each combination of `keys`, best first within each term."""
    first, groups = cross(keys, len(source.units))
    fields = {
        _FIELDS[topic]: each
        for topic, each in source.labels.items()
        if any(each is key for key in keys)
    }
    results = [
        GroupResult(
            name=group_name(keys, row),
            count=count,
            withheld=True,
            **{field: labels.of(row) for field, labels in fields.items()},
        )
        for row, count in zip(first, np.bincount(groups).tolist(), strict=True)
    ]
    clustering = None
    if len(released.rows):
        shown, codes = np.unique(groups[released.rows], return_inverse=True)
        means = group_means(released.units, codes)
        figures = _figures(released, codes, means, source)
        terms = fields["term"].taken(first[shown]) if "term" in fields else None
        clustering, names = _cluster_names(means, terms, source, options)
        for index, found, name in zip(shown, figures, names, strict=True):
            results[index] = results[index].model_copy(update=found | {"cluster": name})

    by_term: defaultdict[int, list[GroupResult]] = defaultdict(list)
    for row, result in zip(first, results, strict=True):
        by_term[fields["term"].codes[row] if "term" in fields else 0].append(result)
    ranked = [result for term in sorted(by_term) for result in _ranked(by_term[term])]
    return Standings(results=ranked, clustering=clustering)


def intervals(scores: Floats, groups: Indexes) -> tuple[Floats, Floats]:
    """Return the 95% interval of each group's mean score, from 0 to 1.

    It is Wilson's, as for a lesson, with the variance narrowed to what the answers show. A small
    group borrows most of that from its peers, so three students who agree prove little.
    """
    counts = np.bincount(groups)
    means = np.bincount(groups, scores) / counts
    squares = np.bincount(groups, (scores - means[groups]) ** 2)
    # What the squares would add up to had every score been 0 or 1, without a small sample's bias.
    widest = (counts - 1) * means * (1 - means) + squares / counts
    pooled = (squares.sum() + 0.25) / (widest.sum() + 0.25)
    own = np.where(widest > 1e-9, squares / np.maximum(widest, 1e-9), pooled)
    share = ((counts - 1) * own + _PRIOR_RESPONSES * pooled) / (counts - 1 + _PRIOR_RESPONSES)
    low, high = wilson_interval(means.clip(0, 1), counts / share)
    return low.clip(0, 1), high.clip(0, 1)


def weakest_of(scores: dict[str, float]) -> str | None:
    """Name the item with the lowest score, or return None when no item is below another."""
    return min(scores, key=scores.__getitem__) if len(set(scores.values())) > 1 else None


def _figures(
    released: Released, codes: Indexes, means: Floats, source: Questionnaire
) -> Iterator[dict[str, object]]:
    scores = row_means(released.units)
    both = np.column_stack([scores, np.where(released.abnormal, np.nan, scores)])
    marks = _marks(np.column_stack([group_means(both, codes), *intervals(scores, codes)]))
    counts = np.bincount(codes)
    abnormal, uniform = np.bincount(codes, released.abnormal), np.bincount(codes, released.uniform)
    points, item_marks = source.points(means).tolist(), _marks(means).tolist()
    names = [item.name for item in source.reading.items]

    def by_item(values: list[float]) -> dict[str, float]:
        return {name: value for name, value in zip(names, values, strict=True) if not isnan(value)}

    for group, (score, cleaned, low, high) in enumerate(marks.tolist()):
        item_scores = by_item(item_marks[group])
        yield {
            "withheld": False,
            "count": int(counts[group]),
            "score": score,
            "interval": (low, high),
            "cleaned_score": cleaned,
            "abnormal": int(abnormal[group]),
            "uniform": int(uniform[group]),
            "item_means": by_item(points[group]),
            "item_scores": item_scores,
            "weakest": weakest_of(item_scores),
        }


def _marks(units: Floats) -> Floats:
    # Rounded twice, so that the order in which rows were added cannot tip a half.
    return (100 * units).round(7).round(1)


def _cluster_names(
    means: Floats, terms: Labels | None, source: Questionnaire, options: Options
) -> tuple[Clustering | None, list[str | None]]:
    if len(means) < MIN_TO_CLUSTER:
        return None, [None] * len(means)
    clustering, places = cluster(without_gaps(means), terms, source, options)
    return clustering, [clustering.clusters[place].name for place in places]


def _ranked(peers: list[GroupResult]) -> list[GroupResult]:
    """Responses that name no teacher or course get a score, but no place."""
    scores = np.sort([each.score for each in peers if each.score is not None and is_named(each)])
    median = round(float(np.median(scores)), 1) if len(scores) else 0
    placed = []
    for each in peers:
        place = None
        if len(scores) > 1 and each.score is not None and each.interval and is_named(each):
            low, high = each.interval
            place = Place(
                rank=len(scores) - np.searchsorted(scores, each.score, side="right") + 1,
                of=len(scores),
                median=median,
                verdict="above" if low > median else "below" if high < median else "level",
            )
        placed.append(each.model_copy(update={"place": place}))
    return sorted(placed, key=lambda each: (each.withheld, -(each.score or 0)))


def is_named(result: GroupResult) -> bool:
    return UNNAMED not in (result.name, result.teacher or result.course)
