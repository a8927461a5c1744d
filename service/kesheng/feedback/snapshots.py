"""Applies the release rule to a lesson. Staff read the snapshot, never the comments' rows.

A lesson keeps a tally of its released comments, so a snapshot costs the same however many it has.
A migration must empty that column whenever the same comments would now be counted otherwise.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from random import SystemRandom
from typing import Any

from pydantic import Field
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from kesheng.feedback.readings import IS_SETTLED, by_respondent, readings_of
from kesheng.feedback.release import choose_release, group_size
from kesheng.opinion.comment import Comment
from kesheng.opinion.digest import MIN_CONFIDENCE
from kesheng.opinion.grade import Summary, summary_of, tally_of
from kesheng.opinion.topics import FAULTING, FAULTS
from kesheng.store.schema import CommentRow, LessonRow, LessonState

# Lateness, absence and an unannounced substitute, which the office is told of too.
LAPSES = tuple(key for key, fault in FAULTS.items() if fault.for_office)


class Snapshot(Summary):
    """A lesson stores this much of its released comments, and it outlasts them."""

    lapses: dict[str, int] = Field(default_factory=dict)  # the respondents who told of each


def advance(session: Session, lesson: LessonRow) -> None:
    """Count a change to the lesson's comments in its `revision`, and release what may be released.

    A score comes from one model version, so a lesson that two have read waits to be reread.
    The last group is released by `closing`.
    """
    lesson.revision += 1
    if lesson.state is LessonState.CLOSED or lesson.read_by is None:
        return
    is_waiting = (CommentRow.lesson_id == lesson.id) & ~CommentRow.released & IS_SETTLED
    respondent = func.coalesce(CommentRow.respondent, CommentRow.receipt_digest)
    opinions = select(func.count(respondent.distinct())).where(is_waiting, CommentRow.has_opinion)
    if group_size(session.scalars(opinions).one(), min_group=lesson.min_group, final=False):
        waiting = session.scalars(select(CommentRow).where(is_waiting))
        chosen = choose_comments(waiting, lesson, final=False)
        with recounting(session, lesson, chosen):
            for comment in chosen:
                comment.released = True
        lesson.snapshot = snapshot_of(lesson, Counter(lesson.tally))


def choose_comments(
    waiting: Iterable[CommentRow], lesson: LessonRow, *, final: bool
) -> list[CommentRow]:
    groups = by_respondent(waiting)
    has_opinion = {key: any(each.has_opinion for each in said) for key, said in groups.items()}
    chosen = choose_release(
        has_opinion, min_group=lesson.min_group, final=final, random=SystemRandom()
    )
    return [comment for respondent in chosen for comment in groups[respondent]]


@contextmanager
def recounting(
    session: Session, lesson: LessonRow, comments: Collection[CommentRow]
) -> Iterator[None]:
    """Keep the lesson's tally true while the block changes these comments."""
    if lesson.state is LessonState.CLOSED:
        yield
        return
    if lesson.tally is None:
        lesson.tally = count(session.scalars(released_comments(lesson.id)))
    ids = {comment.receipt_digest for comment in comments}
    if respondents := {comment.respondent for comment in comments} - {None}:
        theirs = CommentRow.respondent.in_(respondents)  # whose votes take in all that they said
        ids.update(session.scalars(select(CommentRow.receipt_digest).where(theirs)))
    counted = select(CommentRow).where(
        CommentRow.receipt_digest.in_(ids), CommentRow.released, IS_SETTLED
    )
    others = Counter(lesson.tally) - count(session.scalars(counted))
    yield
    lesson.tally = others + count(session.scalars(counted))


def count(comments: Iterable[CommentRow]) -> Counter[str]:
    respondents = list(map(readings_of, by_respondent(comments).values()))
    lapses = Counter(f"lapse/{fault}" for said in respondents for fault in lapses_told(said))
    return tally_of(respondents) + lapses


def snapshot_of(lesson: LessonRow, tally: Counter[str]) -> dict[str, Any]:
    """Keep a lapse only if a whole group told of it, so that it points to no one student."""
    told = {fault: tally[f"lapse/{fault}"] for fault in LAPSES}
    lapses = {fault: told[fault] for fault in LAPSES if told[fault] >= lesson.min_group}
    summary = summary_of(tally, lesson.class_size)
    return Snapshot(**dict(summary), lapses=lapses).model_dump(mode="json")


def lapses_told(comments: Sequence[Comment]) -> set[str | None]:
    return {
        remark.topic
        for comment in comments
        for remark in comment.remarks
        if remark.topic in LAPSES
        and remark.kind in FAULTING
        and remark.confidence >= MIN_CONFIDENCE
    }


def released_comments(lesson_id: str) -> Select[CommentRow]:
    """Select the comments that count, in the order of their random ids."""
    released = select(CommentRow).filter_by(lesson_id=lesson_id, released=True).where(IS_SETTLED)
    return released.order_by(CommentRow.receipt_digest)
