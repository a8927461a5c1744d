"""What a teacher may be given: their own figures, and their peers' without names."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from kesheng.errors import NotFound
from kesheng.ratings.columns import plain
from kesheng.ratings.places import is_named
from kesheng.ratings.results import NAME_JOINER, Analysis, Formula, GroupResult, Result

BAND_MARKS = 5


class Peers(Result):
    """The scores of everyone who is ranked together, the reader included."""

    bands: dict[int, int]  # how many score from each multiple of 5 up to the next
    item_medians: dict[str, float]


class OwnResults(Result):
    """Everything in one teacher's or one course's report."""

    name: str
    terms: list[GroupResult]  # all their classes together, oldest term first
    classes: list[GroupResult]
    peers: Peers | None  # in the last term with figures; None if so few could be told apart
    items: list[str]
    min_group: int
    formula: Formula = Formula()


def shareable(analysis: Analysis) -> list[GroupResult]:
    """Return every group's result, as its own teacher may see it."""
    return _guarded(analysis.groups, analysis.min_group, is_pooled=False)


def own_results(
    analysis: Analysis, *, teacher: str | None = None, course: str | None = None
) -> OwnResults:
    """Take the results of a teacher, a course (naming no teacher), or one teacher's course.

    In a file grouped by other columns, `teacher` is the group's name.
    """
    pooled = analysis.teachers if teacher else analysis.courses
    if teacher and course:
        pooled = None
    everyone = _guarded(
        pooled.results if pooled else analysis.groups, analysis.min_group, is_pooled=bool(pooled)
    )

    def is_own(result: GroupResult) -> bool:
        asked = ((teacher, _owner(result)), (course, result.course))
        return all(plain(name) == plain(own or "") for name, own in asked if name)

    name = NAME_JOINER.join(filter(None, (teacher, course)))
    own = list(filter(is_own, everyone))
    if not own or not name:
        raise _not_found(analysis, name)
    latest = next((result for result in reversed(own) if not result.withheld), None)
    peers = None
    if latest and latest.place:
        placed = [each for each in everyone if _peers_key(each) == _peers_key(latest)]
        peers = _peers(placed, analysis.min_group)
    return OwnResults(
        name=name,
        terms=own,
        classes=list(filter(is_own, shareable(analysis))) if teacher and pooled else [],
        peers=peers,
        items=[item.name for item in analysis.reading.items],
        min_group=analysis.min_group,
        formula=analysis.formula,
    )


def each_group_alone(analysis: Analysis) -> list[OwnResults]:
    """Return every group's own results, among the unnamed groups of its term."""
    items = [item.name for item in analysis.reading.items]
    return each_alone(analysis.groups, items, analysis.min_group, analysis.formula)


def each_alone(
    results: list[GroupResult], items: list[str], min_group: int, formula: Formula
) -> list[OwnResults]:
    groups = _guarded(results, min_group, is_pooled=False)
    placed = defaultdict(list)
    for group in groups:
        if group.place:
            placed[_peers_key(group)].append(group)
    peers = {key: _peers(own, min_group) for key, own in placed.items()}
    return [
        OwnResults(
            name=group.name_without_term or group.name,
            terms=[group],
            classes=[],
            peers=peers.get(_peers_key(group)),
            items=items,
            min_group=min_group,
            formula=formula,
        )
        for group in groups
    ]


def band_of(score: float) -> int:
    return min(int(score // BAND_MARKS) * BAND_MARKS, 100 - BAND_MARKS)


def _owner(result: GroupResult) -> str:
    return result.teacher or result.name_without_term


def _peers_key(result: GroupResult) -> tuple[str | None, str] | None:
    return (result.term, result.place.among) if result.place else None


def _guarded(results: list[GroupResult], min_group: int, *, is_pooled: bool) -> list[GroupResult]:
    owners: defaultdict[object, set[str]] = defaultdict(set)
    for result in results:
        if not result.withheld and is_named(result):
            owners[result.term].add(_owner(result))
        if result.place:
            owners[_peers_key(result)].add(_owner(result))
    guarded = []
    for result in results:
        hidden = ["uniform"]  # with the score, it can give away the few who were not
        # The score less the cleaned score is the abnormal responses' own. In a teacher's total,
        # it would be that of the one class where they were too few to show.
        abnormal = result.abnormal or 0
        if is_pooled or min(abnormal, result.count - result.trimmed - abnormal) < min_group:
            hidden += ["cleaned_score", "abnormal"]
        # With one or two colleagues, a rank or a median is theirs by name.
        if len(owners[result.term]) <= min_group:
            hidden += ["cluster"]
        if result.place and len(owners[_peers_key(result)]) <= min_group:
            hidden += ["place"]
        guarded.append(result.model_copy(update=dict.fromkeys(hidden)))
    return guarded


def _peers(results: Sequence[GroupResult], min_group: int) -> Peers:
    bands = Counter(band_of(each.score or 0) for each in results)
    scores, owners = defaultdict(list), defaultdict(set)
    for result in results:
        for item, score in result.item_scores.items():
            scores[item].append(score)
            owners[item].add(_owner(result))
    return Peers(
        bands={band: bands[band] for band in range(min(bands), max(bands) + 1, BAND_MARKS)},
        # An item that only some were rated on could be one colleague's.
        item_medians={
            item: round(float(np.median(each)), 1)
            for item, each in scores.items()
            if len(owners[item]) > min_group and len(each) > len(results) / 2
        },
    )


def _not_found(analysis: Analysis, name: str) -> NotFound:
    teachers = {each.teacher for each in analysis.groups if each.teacher}
    namesakes = sorted(each for each in teachers if each.startswith(f"{name}（"))
    if namesakes:
        return NotFound(
            "Several teachers are called {name}. Choose one: {namesakes}.",
            name=name,
            namesakes=", ".join(namesakes),
        )
    return NotFound("{path} has no responses for {name!r}.", path=analysis.reading.file, name=name)
