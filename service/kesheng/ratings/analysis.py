"""A questionnaire's whole analysis."""

from math import isnan

import numpy as np

from kesheng.estimators.arrays import Floats
from kesheng.ratings.abnormal import Abnormality, corrected, find_abnormal, find_uniform
from kesheng.ratings.arrays import group_means, row_means
from kesheng.ratings.clusters import cluster, without_gaps
from kesheng.ratings.grading import grade
from kesheng.ratings.headings import Topic
from kesheng.ratings.labels import cross
from kesheng.ratings.options import Options
from kesheng.ratings.questionnaire import Questionnaire, read_questionnaire
from kesheng.ratings.rated import Qualifier
from kesheng.ratings.results import Analysis, Flag, Indicator, Standings
from kesheng.ratings.standings import Released, group_name, standings, weakest_of
from kesheng.tables import Table


def analyze(
    table: Table, options: Options | None = None, qualify: Qualifier | None = None
) -> Analysis:
    """Analyse a table of responses. Raises `Ambiguous` if an option must say how to read it.

    `qualify` tells teachers of one name apart, for a caller who knows more than the file says.
    """
    options = options or Options()
    source = read_questionnaire(table, options, qualify)
    groups = cross(source.keys, len(source.units))[1]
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

    released = Released.of(source, groups, options.min_group)
    classes = standings(source.keys, released, source, options)

    def pooled(topic: Topic) -> Standings | None:
        if topic not in source.labels:
            return None
        keys = [source.labels[topic], *filter(None, [terms])]
        return standings(keys, released, source, options)

    indicators = _indicators(source)
    return Analysis(
        **dict(clustering),
        responses=len(source.units),
        score=round(100 * np.nanmean(source.units, axis=0).mean(), 1),
        score_by_term=_score_by_term(source),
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
        grading=grade(source, complete),
        identities=source.identities,
        min_group=options.min_group,
        reading=source.reading,
        account=source.account,
    )


def _indicators(source: Questionnaire) -> list[Indicator]:
    indicators = []
    for item, scale, units in zip(source.reading.items, source.scales, source.units.T, strict=True):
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


def _score_by_term(source: Questionnaire) -> dict[str, float]:
    terms = source.labels.get(Topic.TERM)
    if terms is None:
        return {}
    means = row_means(group_means(source.units, terms.codes))
    return dict(zip(terms.names, (100 * means).round(1).tolist(), strict=True))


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
