"""Applies the release rule to a lesson's figures. Staff read the snapshot, never live rows.

A lesson keeps a tally of its released comments, so a snapshot costs the same however many it has.
A migration must empty that column whenever the same comments would now be counted otherwise.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import Field
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from kesheng.feedback import waiting
from kesheng.feedback.readings import IS_SETTLED, as_counted, by_respondent
from kesheng.feedback.release import is_group
from kesheng.opinion.comment import Comment
from kesheng.opinion.digest import MIN_CONFIDENCE
from kesheng.opinion.grade import Summary, respondents_in, summary_of, tally_of
from kesheng.opinion.topics import FAULTING, FAULTS
from kesheng.store.schema import CommentRow, LessonRow

# Lateness, absence and an unannounced substitute, which the office is told of too.
LAPSES = tuple(key for key, fault in FAULTS.items() if fault.for_office)
_SPOKE = "respondents/with words"
_IMPROVED = "improved/"


class Snapshot(Summary):
    """A lesson stores this much of its released comments, and it outlasts them."""

    lapses: dict[str, int] = Field(default_factory=dict)  # the respondents who told of each
    # The same for every fault, or None if the lesson was summed up before these were kept.
    faults: dict[str, int] | None = None
    # The respondents who saw each fault or aspect get better.
    improvements: dict[str, int] = Field(default_factory=dict)
    respondents: int | None = None


def scored_by(
    version: str | None, own: Snapshot | None, second: Snapshot | None, reread_by: str | None
) -> Snapshot | None:
    """Choose the figures with which a lesson enters a total under this version, if it has any.

    A rereading's figures enter none until it has been switched to them. Its second snapshot is
    then the earlier one, which stands in until the whole term has been switched.
    """
    in_use = (own, second if version != reread_by else None)
    return next((each for each in in_use if each and each.model_version == version), None)


def compared(lesson: LessonRow, version: str | None) -> Snapshot | None:
    stored = lesson.snapshot, lesson.second_snapshot
    own, second = (Snapshot.model_validate(each) if each else None for each in stored)
    return scored_by(version, own, second, lesson.reread_by)


def awaits_rereading(lesson: LessonRow, version: str | None) -> bool:
    """Say whether it would count, but that its term is compared under another model."""
    is_by_another = lesson.snapshot and lesson.snapshot["model_version"] != version
    return bool(is_by_another and lesson.counts_for_course and not compared(lesson, version))


def advance(session: Session, lesson: LessonRow) -> Sequence[CommentRow]:
    """Release a group of an unclosed lesson if there is one, and return its comments."""
    if chosen := waiting.draw_group(session, lesson, None):
        _release(session, lesson, chosen)
        lesson.snapshot = _snapshot_of(lesson, Counter(lesson.tally))
    return chosen


def release_the_rest(session: Session, lesson: LessonRow) -> Sequence[CommentRow]:
    """Return the last comments. After reopening, those that subtraction would bare go aside."""
    rest = waiting.the_rest(session, lesson, None)
    was_read = lesson.reopens_until is not None and tally(session, lesson)[_SPOKE]
    if was_read and not is_group(count(rest)[_SPOKE], lesson.min_group):
        for comment in rest:
            comment.is_aside, comment.respondent, comment.fingerprint = True, None, None
    else:
        _release(session, lesson, rest)
    return rest


def sum_up(lesson: LessonRow) -> None:
    """Have a closed lesson show exactly the comments in its tally, as far as they make a group.

    Were the figures to keep one that the texts have lost, subtraction would tell what it said.
    """
    lesson.shows_comments = is_group(Counter(lesson.tally)[_SPOKE], lesson.min_group)
    if lesson.is_recountable:
        lesson.snapshot = _snapshot_of(lesson, Counter(lesson.tally))


def sum_up_second(session: Session, lesson: LessonRow) -> None:
    """While its term is reread, its second figures follow every change as the first do."""
    if lesson.reread_by:
        shown = session.scalars(released_comments(lesson.id)) if lesson.shows_comments else ()
        lesson.second_snapshot = _snapshot_of(lesson, count(shown, second=True))


def resize(lesson: LessonRow, size: int | None) -> None:
    """Change only what follows from the size. A fresh count would move the figures by one voter."""

    def resized(stored: dict[str, Any]) -> dict[str, Any]:
        shown = Snapshot.model_validate(stored)
        # A snapshot from before they were counted tells them by its rate, if it has one.
        by_rate = round((shown.response_rate or 0) * (lesson.class_size or 0))
        rate = (shown.respondents or by_rate or shown.opinions) / size if size else None
        return shown.with_response_rate(rate).model_dump(mode="json")

    lesson.snapshot = lesson.snapshot and resized(lesson.snapshot)
    lesson.second_snapshot = lesson.second_snapshot and resized(lesson.second_snapshot)
    lesson.class_size = size


def tally(session: Session, lesson: LessonRow) -> Counter[str]:
    if lesson.tally is None:
        lesson.tally = count(session.scalars(released_comments(lesson.id)))
    return Counter(lesson.tally)


@contextmanager
def recounting(
    session: Session, lesson: LessonRow, comments: Collection[CommentRow]
) -> Iterator[None]:
    """Keep the lesson's tally true while the block changes these comments."""
    if not comments:
        yield
        return
    counted = waiting.counted_with(session, comments)
    others = tally(session, lesson) - count(session.scalars(counted))
    yield
    lesson.tally = others + count(session.scalars(counted))


def count(comments: Iterable[CommentRow], *, second: bool = False) -> Counter[str]:
    votes = by_respondent(comments).values()
    respondents = [[as_counted(each, second=second) for each in said] for said in votes]
    faults = Counter(f"fault/{fault}" for said in respondents for fault in _faults_told(said))
    spoke = Counter(_SPOKE for said in respondents if any(each.text for each in said))
    improved = Counter(_IMPROVED + key for said in respondents for key in _improvements_told(said))
    return tally_of(respondents) + faults + spoke + improved


def lapses_told(comments: Sequence[Comment]) -> set[str | None]:
    return _faults_told(comments).intersection(LAPSES)


def _faults_told(comments: Sequence[Comment]) -> set[str | None]:
    return {
        remark.topic
        for comment in comments
        for remark in comment.remarks
        if remark.topic in FAULTS
        and remark.kind in FAULTING
        and remark.confidence >= MIN_CONFIDENCE
    }


def _improvements_told(comments: Sequence[Comment]) -> set[str]:
    return {
        key
        for comment in comments
        for remark in comment.remarks
        if remark.kind == "improvement" and remark.confidence >= MIN_CONFIDENCE
        for key in (remark.topic, *remark.aspects)
        if key
    }


def released_comments(lesson_id: str) -> Select[CommentRow]:
    """Select the comments that count, in the order of their random ids."""
    own = select(CommentRow).filter_by(lesson_id=lesson_id, question_id=None, released=True)
    return own.where(IS_SETTLED).order_by(CommentRow.receipt_digest)


def _release(session: Session, lesson: LessonRow, comments: Collection[CommentRow]) -> None:
    tally(session, lesson)
    with recounting(session, lesson, comments):
        for comment in comments:
            comment.released = True


def _snapshot_of(lesson: LessonRow, counts: Counter[str]) -> dict[str, Any] | None:
    """The score needs a group with an opinion of the teaching, and each fault a group too."""
    summary = summary_of(counts, lesson.class_size)
    if not is_group(summary.opinions, lesson.min_group):
        return None
    told = {fault: counts[f"fault/{fault}"] for fault in FAULTS}
    faults = {fault: told[fault] for fault in FAULTS if is_group(told[fault], lesson.min_group)}
    lapses = {fault: faults[fault] for fault in LAPSES if fault in faults}
    improvements = {
        key.removeprefix(_IMPROVED): noticed
        for key, noticed in sorted(counts.items())  # since a tally has the order of release
        if key.startswith(_IMPROVED) and is_group(noticed, lesson.min_group)
    }
    more = {"lapses": lapses, "faults": faults, "improvements": improvements}
    return Snapshot(respondents=respondents_in(counts), **dict(summary) | more).model_dump(
        mode="json"
    )
