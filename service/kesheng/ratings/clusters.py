"""Clusters of responses, teachers or courses, named in order of quality."""

from typing import Literal

import numpy as np

from kesheng.estimators.arrays import Floats, Indexes, Mask
from kesheng.ratings.arrays import group_means, row_means
from kesheng.ratings.labels import UNNAMED, Labels
from kesheng.ratings.options import Options
from kesheng.ratings.questionnaire import Questionnaire
from kesheng.ratings.results import Cluster, Clustering

MAX_LEVELS = 11  # marks and means are cut to tenths of their range, since modes need categories
MAX_ELBOW = 8
# Relative, because the lowest cluster of a good school's teachers may still be good.
_NAMES = {
    1: ["全体"],
    2: ["评价较高", "评价较低"],
    3: ["评价较高", "评价居中", "评价较低"],
    4: ["评价最高", "评价较高", "评价较低", "评价最低"],
    5: ["评价最高", "评价较高", "评价居中", "评价较低", "评价最低"],
}


def without_gaps(units: Floats) -> Floats:
    """Fill a skipped answer with the row's own mean, shifted by how the item usually differs."""
    gaps = np.isnan(units)
    if not gaps.any():
        return units
    own = row_means(units)[:, None]
    guesses = own + np.nan_to_num(row_means((units - own).T))
    for answers, guessed in zip(units.T, guesses.T, strict=True):
        # The nearest answer that somebody gave, so that no new category appears.
        if len(given := np.unique(answers[~np.isnan(answers)])):
            guessed[:] = given[np.searchsorted((given[:-1] + given[1:]) / 2, guessed.round(9))]
    return np.where(gaps, guesses, units)


def min_max(units: Floats) -> tuple[Floats, Floats, Floats]:
    """Scale each item from 0 to 1. Its least value and its range are returned too."""
    least, spread = units.min(axis=0), np.ptp(units, axis=0)
    levels = ((units - least) / np.where(spread > 1e-9, spread, 1)).round(9)
    for column in levels.T:
        if len(np.unique(column)) > MAX_LEVELS:
            column[:] = column.round(1)
    return levels, least, spread


def cluster(
    units: Floats, terms: Labels | None, source: Questionnaire, options: Options
) -> tuple[Clustering, Indexes]:
    """Return the clusters of rows that have no gaps, and each row's place among them."""
    from kesheng.estimators.kmodes import KModes  # slow to import

    levels, least, spread = min_max(units)
    model = KModes(
        distance=options.distance,
        ordered=options.distance != "matching",
        max_clusters=max(MAX_ELBOW, options.k or 0),
    ).fit(levels)
    elbow, sse = model.n_clusters_, model.sse_by_k_
    if options.k not in (None, elbow):
        model.set_params(n_clusters=options.k).fit(levels)

    profiles = group_means(units, model.labels_)
    scores = row_means(profiles, source.weights.shares)
    order = np.argsort(-scores.round(9), kind="stable")
    places = np.argsort(order)[model.labels_]
    # 档 is kept for a rank's band, which reports print beside the cluster.
    names = _NAMES.get(len(order)) or [f"第 {place + 1} 类" for place in range(len(order))]
    clusters = []
    for place, label in enumerate(order):
        members = places == place
        clusters.append(
            Cluster(
                name=names[place],
                size=members.sum(),
                mode=source.points(least + spread * model.cluster_centers_[label]).tolist(),
                profile=source.points(profiles[label]).tolist(),
                score=round(100 * scores[label], 1),
                by_term=terms.counts(members) if terms else {},
                trend=_trend(members, terms) if terms else None,
            )
        )
    found = Clustering(k=len(order), elbow=elbow, sse=sse.round(4).tolist(), clusters=clusters)
    return found, places


def _trend(members: Mask, terms: Labels) -> Literal["rising", "falling", "steady"] | None:
    """Tell whether the share's slope over the terms is beyond chance, at the 5% level."""
    from scipy.stats import linregress  # slow to import

    dated = np.array([name != UNNAMED for name in terms.names])[terms.codes]
    if len(np.unique(terms.codes[dated])) < 2:
        return None
    line = linregress(terms.codes[dated], members[dated])
    if not line.pvalue < 0.05:
        return "steady"
    return "rising" if line.slope > 0 else "falling"
