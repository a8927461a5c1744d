"""The figures of classes, teachers and courses.

No figure here depends on a withheld answer, so none can be recovered by subtracting the others.
"""

from collections.abc import Callable, Iterator, Sequence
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
from kesheng.ratings.labels import Labels, cross, group_name
from kesheng.ratings.options import Options
from kesheng.ratings.places import placed
from kesheng.ratings.questionnaire import Questionnaire
from kesheng.ratings.results import Clustering, GroupResult, Setting, Standings
from kesheng.ratings.trimming import trim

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
    is_trimmed: Mask  # of all the questionnaire's responses, like the next
    error_parts: Floats  # NaN for those that count for nothing

    @classmethod
    def of(cls, source: Questionnaire, options: Options) -> Self:
        """Trimmed responses leave the item means too, or subtraction would give them away."""
        shares, least = source.weights.shares, options.min_group
        units = _where_enough(source.units, source, least)
        is_trimmed, parts = np.zeros(len(units), dtype=bool), np.full(len(units), np.nan)
        if len(rows := _answering(units)):
            groups = np.unique(source.groups[rows], return_inverse=True)[1]
            stays, parts[rows] = trim(units[rows], shares, groups, options.trim_percent, least)
            is_trimmed[rows] = ~stays
        units = _where_enough(np.where(is_trimmed[:, None], np.nan, units), source, least)
        rows = _answering(units)
        is_shown = np.isin(source.groups, source.groups[rows])
        units, groups = units[rows], np.unique(source.groups[rows], return_inverse=True)[1]
        abnormal, uniform = find_abnormal(units, groups).abnormal, find_uniform(units)
        # A skipped answer counts as its group's mean. The score is then the mean of the item means,
        # or else the gap between the two would be the answers of whoever skipped.
        filled = np.where(np.isnan(units), group_means(units, groups)[groups], units)
        return cls(rows, filled, abnormal, uniform, is_trimmed & is_shown, parts)


def _where_enough(units: Floats, source: Questionnaire, min_group: int) -> Floats:
    """Blank each item that too few in a group answered, and a group with no other that counts."""
    counted = ~np.isnan(units.T) & source.is_first
    is_enough = np.transpose([np.bincount(source.groups, each) for each in counted]) >= min_group
    is_enough &= (is_enough @ source.weights.shares > 0)[:, None]
    return np.where(is_enough[source.groups], units, np.nan)


def _answering(units: Floats) -> Indexes:
    return np.flatnonzero(~np.isnan(units).all(axis=1))


def standings(
    keys: list[Labels],
    released: Released,
    source: Questionnaire,
    options: Options,
    describe: Callable[[list[GroupResult]], Sequence[Setting]],
) -> Standings:
    """Return a result for each combination of `keys`, by term and score, the unranked last."""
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
        figures = _figures(released, codes, means, np.searchsorted(shown, groups), source)
        terms = fields["term"].taken(first[shown]) if "term" in fields else None
        clustering, names = _cluster_names(means, terms, source, options)
        for index, found, name in zip(shown, figures, names, strict=True):
            results[index] = results[index].model_copy(update=found | {"cluster": name})

    described = [
        result.model_copy(update={"setting": setting})
        for result, setting in zip(results, describe(results), strict=True)
    ]
    term_order = (
        {name: at for at, name in enumerate(fields["term"].names)} if "term" in fields else {}
    )
    ranked = sorted(
        placed(described, options.ranking),
        key=lambda each: (
            term_order.get(each.term or "", 0),
            each.withheld,
            bool(each.unranked),
            -(each.score or 0),
        ),
    )
    return Standings(results=ranked, clustering=clustering)


def intervals(
    scores: Floats, groups: Indexes, means: Floats | None = None
) -> tuple[Floats, Floats]:
    """Return the 95% interval of each group's mean score, from 0 to 1.

    It is Wilson's, as for a lesson, with the variance narrowed to what the answers show. A small
    group borrows most of that from its peers, so three students who agree prove little. Trimmed
    `means` are given, with `scores` that spread as their errors do.
    """
    counts = np.bincount(groups)
    centres = np.bincount(groups, scores) / counts
    means = centres if means is None else means
    squares = np.bincount(groups, (scores - centres[groups]) ** 2)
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
    released: Released, codes: Indexes, means: Floats, all_codes: Indexes, source: Questionnaire
) -> Iterator[dict[str, object]]:
    """`codes` number the groups of the released responses, and `all_codes` those of any."""
    scores = row_means(released.units, source.weights.shares)
    both = group_means(
        np.column_stack([scores, np.where(released.abnormal, np.nan, scores)]), codes
    )
    counted = np.union1d(released.rows, np.flatnonzero(released.is_trimmed))
    ends = intervals(released.error_parts[counted], all_codes[counted], both[:, 0])
    marks = _marks(np.column_stack([both, *ends]))
    counts = np.bincount(all_codes[counted])
    trimmed = counts - np.bincount(codes)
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
            "trimmed": int(trimmed[group]),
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
