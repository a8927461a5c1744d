"""Applies the release rule to a lesson. Staff read the snapshot, never the comments' rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import SystemRandom

from sqlalchemy.orm import Session

from kesheng.classroom.campus import Campus
from kesheng.classroom.release import choose_release
from kesheng.opinion.comment import Comment
from kesheng.opinion.digest import digest
from kesheng.opinion.grade import summarize
from kesheng.opinion.reader import OpinionReader
from kesheng.store import lesson_queries
from kesheng.store.schema import CommentRow, LessonRow, LessonState


def advance(campus: Campus, session: Session, lesson: LessonRow) -> None:
    """Release what may be released. Call it in the transaction that changed the lesson."""
    if lesson.state is LessonState.CLOSED:
        return
    final = lesson.state is LessonState.CLOSING and not lesson_queries.count_pending(
        session, lesson.id
    )
    waiting = _by_respondent(lesson_queries.settled_comments(session, lesson.id, released=False))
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
        released = lesson_queries.settled_comments(session, lesson.id, released=True)
        _read_with_one_model(campus.reader(), released)
        votes = map(_readings, _by_respondent(released).values())
        lesson.snapshot = summarize(votes, lesson.class_size).model_dump(mode="json")
    if final:
        lesson.state = LessonState.CLOSED
        write_digest(campus, session, lesson)  # while one voice can still be told from several
        lesson_queries.unlink_respondents(session, lesson.id)


def readable_comments(session: Session, lesson: LessonRow) -> Sequence[CommentRow]:
    """The comments whose text staff may see: released, after closing, and still a whole group."""
    if lesson.state is not LessonState.CLOSED:
        return []
    released = lesson_queries.settled_comments(session, lesson.id, released=True)
    opinions = sum(comment.has_opinion for comment in _readings(released))
    return released if opinions >= lesson.min_group else []


def write_digest(campus: Campus, session: Session, lesson: LessonRow) -> None:
    rows = readable_comments(session, lesson)
    unflagged = _by_respondent(row for row in rows if row.review is None)
    summed_up = digest(map(_readings, unflagged.values()), campus.reader().aspects)
    lesson.digest = summed_up.model_dump(mode="json") if rows else None


def _read_with_one_model(reader: OpinionReader, rows: Iterable[CommentRow]) -> None:
    """The model may have been retrained during the lesson. A score comes from one version."""
    for row in rows:
        if row.reading and row.reading["model_version"] != reader.version:
            row.reading = reader.read(row.reading["text"]).model_dump(mode="json")


def _by_respondent(rows: Iterable[CommentRow]) -> dict[str, list[CommentRow]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.respondent or row.receipt_digest].append(row)
    return groups


def _readings(rows: Iterable[CommentRow]) -> list[Comment]:
    return [Comment.model_validate(row.reading) for row in rows]
