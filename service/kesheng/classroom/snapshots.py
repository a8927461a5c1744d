"""Applies the release rule to a lesson. Staff read the snapshot, never the comments' rows."""

from collections import defaultdict
from collections.abc import Iterable
from random import SystemRandom

from sqlalchemy.orm import Session

from kesheng.classroom.release import choose_release
from kesheng.opinion.comment import Comment
from kesheng.opinion.grade import summarize
from kesheng.store import queries
from kesheng.store.schema import CommentRow, LessonRow, LessonState


def advance(session: Session, lesson: LessonRow) -> None:
    """Release what may be released. Call it in the transaction that changed the lesson."""
    if lesson.state is LessonState.CLOSED:
        return
    final = lesson.state is LessonState.CLOSING and not queries.count_pending(session, lesson.id)
    waiting = _by_respondent(queries.settled_comments(session, lesson.id, released=False))
    has_opinion = {
        respondent: any(comment.has_opinion for comment in _readings(rows))
        for respondent, rows in waiting.items()
    }
    chosen = choose_release(
        has_opinion, min_group=lesson.min_group, final=final, random=SystemRandom()
    )
    if chosen:
        for respondent in chosen:
            for row in waiting[respondent]:
                row.released = True
        votes = _by_respondent(queries.settled_comments(session, lesson.id, released=True))
        lesson.snapshot = summarize(map(_readings, votes.values())).model_dump(mode="json")
    if final:
        lesson.state = LessonState.CLOSED
        queries.unlink_respondents(session, lesson.id)


def _by_respondent(rows: Iterable[CommentRow]) -> dict[str, list[CommentRow]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.respondent or row.receipt_digest].append(row)
    return groups


def _readings(rows: Iterable[CommentRow]) -> list[Comment]:
    return [Comment.model_validate(row.reading) for row in rows]
