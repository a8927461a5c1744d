"""A questionnaire's whole analysis."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from math import isnan

import numpy as np

from kesheng.estimators.arrays import Floats, Mask
from kesheng.ratings.abnormal import Abnormality, corrected, find_abnormal, find_uniform
from kesheng.ratings.arrays import group_means, row_means
from kesheng.ratings.class_settings import joined
from kesheng.ratings.clusters import cluster, without_gaps
from kesheng.ratings.departments import by_department
from kesheng.ratings.grading import grade
from kesheng.ratings.headings import Topic
from kesheng.ratings.labels import cross, group_name
from kesheng.ratings.options import Options
from kesheng.ratings.questionnaire import Questionnaire, read_questionnaire
from kesheng.ratings.rated import Qualifier
from kesheng.ratings.results import (
    Analysis,
    Flag,
    Formula,
    GroupResult,
    Identity,
    Indicator,
    Setting,
    Standings,
)
from kesheng.ratings.standings import Released, standings, weakest_of
from kesheng.tables import Table

# Given each group with what the file says of it, it says what a timetable does.
Describer = Callable[[Sequence[GroupResult], Mapping[str, Identity]], Sequence[Setting]]


def analyze(
    table: Table, options: Options | None = None, qualify: Qualifier | None = None
) -> Analysis:
    """Analyse a table of responses. Raises `Ambiguous` if an option must say how to read it.

    `qualify` tells teachers of one name apart, for a caller who knows more than the file says.
    """
    options = options or Options()
    return analysis_of(read_questionnaire(table, options, qualify), options)


def analysis_of(
    source: Questionnaire, options: Options, describe: Describer | None = None
) -> Analysis:
    groups = source.groups
    verdicts = find_abnormal(source.units, groups)
    uniform = find_uniform(source.units)

    complete, terms = without_gaps(source.units), source.labels.get(Topic.TERM)
    repaired = None
    if options.abnormal == "correct":
        repaired = corrected(complete, groups, verdicts.abnormal)
        clustering = cluster(repaired, terms, source, options)[0]
    else:
        normal = np.flatnonzero(~verdicts.abnormal)
        clustering = cluster(complete[normal], terms and terms.taken(normal), source, options)[0]

    released = Released.of(source, options)
    settings = list(source.settings)

    def of_classes(results: list[GroupResult]) -> list[Setting]:
        if describe:
            pairs = zip(results, settings, strict=True)
            in_file = [result.model_copy(update={"setting": each}) for result, each in pairs]
            settings[:] = describe(in_file, source.identities)
        return settings

    classes = standings(source.keys, released, source, options, of_classes)

    def pooled(topic: Topic) -> Standings | None:
        if topic not in source.labels:
            return None
        keys = [source.labels[topic], *filter(None, [terms])]
        parts = defaultdict(list)
        firsts = np.unique(groups, return_index=True)[1]
        for code, setting in zip(cross(keys, len(groups))[1][firsts], settings, strict=True):
            parts[code].append(setting)
        together = [joined(parts[code]) for code in sorted(parts)]
        return standings(keys, released, source, options, lambda _results: together)

    counted = _without_trimmed(source.units, released.is_trimmed)
    indicators, shares = _indicators(source, counted), source.weights.shares
    return Analysis(
        **dict(clustering),
        responses=len(source.units),
        score=round(round(100 * np.nanmean(counted, axis=0) @ shares, 7), 1),
        score_by_term=_score_by_term(source, counted),
        indicators=indicators,
        weakest=weakest_of({each.name: each.score for each in indicators}),
        abnormal=source.rows[verdicts.abnormal].tolist(),
        flags=_flags(source, verdicts, repaired),
        corrected=repaired is not None,
        uniform=source.rows[uniform].tolist(),
        uniform_lines=source.lines[uniform].tolist(),
        groups=classes.results,
        group_clustering=classes.clustering,
        teachers=pooled(Topic.TEACHER),
        courses=pooled(Topic.COURSE),
        departments=by_department(classes.results),
        formula=Formula(
            weights={
                each.name: share for each, share in zip(indicators, shares.round(9), strict=True)
            },
            source=source.weights.source,
            trim_percent=options.trim_percent,
            ranking=options.ranking,
        ),
        grading=grade(source, complete),
        identities=source.identities,
        min_group=options.min_group,
        reading=source.reading,
        account=source.account,
    )


def _without_trimmed(units: Floats, is_trimmed: Mask) -> Floats:
    """An item that only trimmed responses answered keeps them, or it would have no mean."""
    kept = np.where(is_trimmed[:, None], np.nan, units)
    return np.where(np.isnan(kept).all(axis=0), units, kept)


def _indicators(source: Questionnaire, counted: Floats) -> list[Indicator]:
    indicators = []
    for item, scale, units in zip(source.reading.items, source.scales, counted.T, strict=True):
        given = units[~np.isnan(units)]
        mean = round(float(given.mean()), 9)
        indicators.append(
            Indicator(
                name=item.name,
                mean=round(scale.low + mean * (scale.high - scale.low), 2),
                score=round(100 * mean, 1),
                distribution=scale.bands(given).counts(),
            )
        )
    return indicators


def _score_by_term(source: Questionnaire, counted: Floats) -> dict[str, float]:
    terms = source.labels.get(Topic.TERM)
    if terms is None:
        return {}
    means = (100 * row_means(group_means(counted, terms.codes), source.weights.shares)).round(1)
    return {term: it for term, it in zip(terms.names, means.tolist(), strict=True) if not isnan(it)}


def _flags(source: Questionnaire, verdicts: Abnormality, repaired: Floats | None) -> list[Flag]:
    rows = np.flatnonzero(verdicts.abnormal)
    answers = source.points(source.units[rows]).tolist()
    repairs = [None] * len(rows) if repaired is None else source.points(repaired[rows]).tolist()
    return [
        Flag(
            row=source.rows[row],
            line=source.lines[row],
            group=group_name(source.keys, row),
            cosine=round(float(verdicts.cosine[row]), 2),
            answers=[None if isnan(point) else point for point in answered],
            corrected=repair,
        )
        for row, answered, repair in zip(rows.tolist(), answers, repairs, strict=True)
    ]
