"""Who is ranked, among whom, and in which band."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from kesheng.estimators.bands import bands
from kesheng.ratings.labels import UNNAMED
from kesheng.ratings.results import NAME_JOINER, GroupResult, Place, Unranked
from kesheng.ratings.rules import Ranking, size_name


def placed(results: Sequence[GroupResult], ranking: Ranking) -> list[GroupResult]:
    """Give each result its place among its term's peers, or the reason why it has none."""
    reasons = [_why_unranked(each, ranking) for each in results]
    peers: defaultdict[tuple[str | None, str], list[int]] = defaultdict(list)
    for index, result in enumerate(results):
        if not (result.withheld or reasons[index]) and is_named(result):
            peers[result.term, _peers_name(result, ranking)].append(index)
    places: dict[int, Place] = {}
    for (_, among), indexes in peers.items():
        if len(indexes) > 1:
            places |= zip(indexes, _places([results[at] for at in indexes], among), strict=True)
    return [
        each.model_copy(update={"place": places.get(index), "unranked": reasons[index]})
        for index, each in enumerate(results)
    ]


def is_named(result: GroupResult) -> bool:
    """Responses that name no teacher or course get a score, but no place."""
    return UNNAMED not in (result.name, result.teacher or result.course)


def _why_unranked(result: GroupResult, ranking: Ranking) -> Unranked | None:
    size = result.setting.class_size
    if result.withheld:
        return None
    if result.setting.is_unlisted:
        return "not in the timetable"
    if size:
        return "low response rate" if 100 * result.count < ranking.min_rate_percent * size else None
    return "few responses" if result.count < ranking.min_responses else None


def _peers_name(result: GroupResult, ranking: Ranking) -> str:
    setting = result.setting
    size = size_name(setting.class_size and round(setting.class_size / setting.classes))
    names = {"department": setting.department, "kind": setting.kind, "size": size}
    return NAME_JOINER.join(name for way, name in names.items() if name and way in ranking.within)


def _places(peers: list[GroupResult], among: str) -> list[Place]:
    scores = [each.score or 0 for each in peers]
    intervals = [each.interval or (0, 100) for each in peers]
    median, found = round(float(np.median(scores)), 1), bands(scores, intervals)
    higher = len(scores) - np.searchsorted(np.sort(scores), scores, side="right")
    lowest = max(found)
    return [
        Place(
            rank=above + 1,
            of=len(peers),
            median=median,
            verdict="above" if low > median else "below" if high < median else "level",
            band=band,
            bands=lowest,
            among=among,
        )
        for above, band, (low, high) in zip(higher.tolist(), found, intervals, strict=True)
    ]
