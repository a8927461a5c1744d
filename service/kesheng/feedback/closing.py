"""A lesson's end: intake stops, the last comments settle, and the lesson is summed up for good."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, literal, select, update
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.feedback import lessons, snapshots
from kesheng.feedback.readings import IS_PENDING, by_respondent, readings_of
from kesheng.feedback.standings import keep_standing
from kesheng.opinion.digest import digest
from kesheng.opinion.reader import OpinionReader
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, LessonRow, LessonState, utc_now

CLOSE = jobs.Kind("close_lesson")


class Conclusion(NamedTuple):
    """All that needs to tell one voice from several, which a closed lesson no longer can."""

    representatives: Collection[str]  # the id of one opinion of each respondent
    digest: dict[str, Any] | None


def close_lesson(
    database: Database, reader: OpinionReader, staff: Staff, lesson_id: str
) -> lessons.LessonScore:
    """The lesson is closed on return, unless comments are pending or to be reread."""
    with database.writing() as session:
        lesson = lessons.lesson_for(session, staff, lesson_id)
        if lesson.state is LessonState.OPEN:
            audit.record(session, staff, audit.Action.CLOSE_LESSON, lesson)
            stop_intake(session, lesson)
    finish_closing(database, reader, lesson_id)
    return lessons.read_score(database, staff, lesson_id)


def stop_intake(session: Session, lesson: LessonRow) -> None:
    lesson.state, lesson.closes_at = LessonState.CLOSING, min(lesson.closes_at, utc_now())
    snapshots.advance(session, lesson)


def queue_closable(database: Database, model_version: str) -> None:
    closable = select(LessonRow.id, literal(0)).where(_is_closable(model_version))
    jobs.defer_missing(database, CLOSE, closable)


def finish_closing(database: Database, reader: OpinionReader, lesson_id: str) -> None:
    """Sum up outside any transaction, and close the lesson only if it has not changed meanwhile.

    If it has, or is not ready, the sweep queues this again.
    """
    with database.reading() as session:
        ready = select(LessonRow).filter_by(id=lesson_id).where(_is_closable(reader.version))
        if (seen := session.scalar(ready)) is None:
            return
        released = session.scalars(snapshots.released_comments(lesson_id)).all()
    conclusion = conclude(released, seen.min_group, reader)
    with database.writing() as session:
        lesson = get_row(session, LessonRow, lesson_id)
        if lesson and (lesson.state, lesson.revision) == (seen.state, seen.revision):
            stands = CommentRow.receipt_digest.in_(conclusion.representatives)
            comments = update(CommentRow).filter_by(lesson_id=lesson_id)
            session.execute(comments.values(respondent=None, stands_for_respondent=stands))
            lesson.state, lesson.digest, lesson.tally = LessonState.CLOSED, conclusion.digest, None
            keep_standing(session, lesson.course_id)


def conclude(released: Sequence[CommentRow], min_group: int, reader: OpinionReader) -> Conclusion:
    respondents = by_respondent(released).values()
    opinions = ([each for each in said if each.has_opinion] for said in respondents)
    representatives = {said[0].receipt_digest for said in opinions if said}
    if len(representatives) < min_group:
        return Conclusion(representatives, None)
    unflagged = (readings_of(each for each in said if not each.review) for said in respondents)
    return Conclusion(representatives, digest(unflagged, reader.aspects).model_dump(mode="json"))


def _is_closable(model_version: str) -> ColumnElement[bool]:
    pending = select(CommentRow.lesson_id).where(CommentRow.lesson_id == LessonRow.id, IS_PENDING)
    is_read = LessonRow.read_by.in_(("", model_version))
    return (LessonRow.state == LessonState.CLOSING) & is_read & ~pending.exists()
