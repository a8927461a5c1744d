"""Who is ranked, among whom, and in which band."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from kesheng.ratings.labels import UNNAMED
from kesheng.ratings.peers import peers_name, places
from kesheng.ratings.results import GroupResult, Place, Setting, Unranked
from kesheng.ratings.rules import Ranking


def placed(results: Sequence[GroupResult], ranking: Ranking) -> list[GroupResult]:
    """Give each result its place among its term's peers, or the reason why it has none."""
    reasons = [_why_unranked(each, ranking) for each in results]
    peers: defaultdict[tuple[str | None, str], list[int]] = defaultdict(list)
    for index, result in enumerate(results):
        if not (result.withheld or reasons[index]) and is_named(result):
            peers[result.term, _peers_name(result.setting, ranking)].append(index)
    found: dict[int, Place] = {}
    for (_, among), indexes in peers.items():
        if len(indexes) > 1:
            found |= zip(indexes, _with_median([results[at] for at in indexes], among), strict=True)
    return [
        each.model_copy(update={"place": found.get(index), "unranked": reasons[index]})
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


def _peers_name(setting: Setting, ranking: Ranking) -> str:
    size = setting.class_size and round(setting.class_size / setting.classes)
    return peers_name(ranking.within, setting.department, setting.kind, size)


def _with_median(peers: list[GroupResult], among: str) -> Iterator[Place]:
    median = round(float(np.median([each.score or 0 for each in peers])), 1)
    for result, place in zip(peers, places(peers, among), strict=True):
        low, high = result.interval or (0, 100)
        yield Place(
            **place._asdict(),
            median=median,
            verdict="above" if low > median else "below" if high < median else "level",
        )
