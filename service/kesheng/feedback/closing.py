"""A lesson's end: intake stops, the last comments settle, and the lesson is summed up for good."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, literal, select, update

from kesheng import jobs
from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.feedback import lessons, snapshots
from kesheng.feedback.readings import IS_PENDING, IS_SETTLED, by_respondent, readings_of
from kesheng.feedback.standings import keep_standing
from kesheng.opinion.digest import digest
from kesheng.opinion.reader import OpinionReader
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, LessonRow, LessonState, utc_now

CLOSE = jobs.Kind("close_lesson")


class Conclusion(NamedTuple):
    """This is what a lesson comes to. Making it needs the respondents, which closing erases."""

    last_group: Collection[str]  # the ids of the comments that are released with it
    representatives: Collection[str]  # the id of one released opinion of each respondent
    snapshot: dict[str, Any] | None
    digest: dict[str, Any] | None


def close_lesson(
    database: Database, reader: OpinionReader, staff: Staff, lesson_id: str
) -> lessons.LessonScore:
    """The lesson is closed on return, unless comments are pending or to be reread."""
    with database.writing() as session:
        lesson = lessons.lesson_for(session, staff, lesson_id)
        if lesson.state is LessonState.OPEN:
            audit.record(session, staff, audit.Action.CLOSE_LESSON, lesson)
            stop_intake(lesson)
    finish_closing(database, reader, lesson_id)
    return lessons.read_score(database, staff, lesson_id)


def stop_intake(lesson: LessonRow) -> None:
    lesson.state, lesson.closes_at = LessonState.CLOSING, min(lesson.closes_at, utc_now())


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
        own = select(CommentRow).filter_by(lesson_id=lesson_id).order_by(CommentRow.receipt_digest)
        settled = session.scalars(own.where(IS_SETTLED)).all()
    conclusion = conclude(seen, settled, reader)
    key = CommentRow.receipt_digest
    unlink = update(CommentRow).filter_by(lesson_id=lesson_id)
    unlink = unlink.execution_options(synchronize_session=False).values(
        released=CommentRow.released | key.in_(conclusion.last_group),
        stands_for_respondent=key.in_(conclusion.representatives),
        respondent=None,
    )
    with database.writing() as session:
        lesson = get_row(session, LessonRow, lesson_id)
        if lesson and (lesson.state, lesson.revision) == (seen.state, seen.revision):
            session.execute(unlink)
            lesson.state, lesson.tally = LessonState.CLOSED, None
            lesson.snapshot, lesson.digest = conclusion.snapshot, conclusion.digest
            keep_standing(session, lesson.course_id)


def conclude(lesson: LessonRow, settled: Sequence[CommentRow], reader: OpinionReader) -> Conclusion:
    """Release the last group, if there is one, and sum up. It changes nothing that it is given."""
    waiting = (comment for comment in settled if not comment.released)
    last = {each.receipt_digest for each in snapshots.choose_comments(waiting, lesson, final=True)}
    released = [each for each in settled if each.released or each.receipt_digest in last]
    snapshot = snapshots.snapshot_of(lesson, snapshots.count(released)) if last else lesson.snapshot
    respondents = by_respondent(released).values()
    opinions = ([each for each in said if each.has_opinion] for said in respondents)
    representatives = {said[0].receipt_digest for said in opinions if said}
    if len(representatives) < lesson.min_group:
        return Conclusion(last, representatives, snapshot, None)
    unflagged = (readings_of(each for each in said if not each.review) for said in respondents)
    points = digest(unflagged, reader.aspects).model_dump(mode="json")
    return Conclusion(last, representatives, snapshot, points)


def _is_closable(model_version: str) -> ColumnElement[bool]:
    pending = select(CommentRow.lesson_id).where(CommentRow.lesson_id == LessonRow.id, IS_PENDING)
    is_read = LessonRow.read_by.in_(("", model_version))
    return (LessonRow.state == LessonState.CLOSING) & is_read & ~pending.exists()
