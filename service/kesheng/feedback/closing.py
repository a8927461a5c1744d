"""A lesson's end: intake stops, the last comments settle, and the lesson is summed up."""

from collections import Counter
from datetime import timedelta

from sqlalchemy import ColumnElement, bindparam, case, literal, select, update
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.feedback import (
    answers,
    ballots,
    closing_notices,
    lessons,
    pool,
    referrals,
    snapshots,
    stuffing,
)
from kesheng.feedback.readings import IS_PENDING
from kesheng.feedback.standings import keep_standing
from kesheng.school_model import pins, readers
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, LessonRow, LessonState, Review, random_id, utc_now

CLOSE = jobs.Kind("close_lesson")
REOPENS_FOR = timedelta(days=2)  # after it first closed


def close_lesson(
    database: Database, settings: Settings, staff: Staff, lesson_id: str
) -> lessons.LessonScore:
    """The lesson is closed on return, unless comments are pending or to be reread."""
    with database.writing() as session:
        lesson = lessons.lesson_for(session, staff, lesson_id)
        if lesson.state is LessonState.OPEN:
            audit.record(session, staff, audit.Action.CLOSE_LESSON, lesson)
            stop_intake(lesson)
    finish_closing(database, settings, lesson_id)
    return lessons.read_score(database, staff, lesson_id)


def stop_intake(lesson: LessonRow) -> None:
    lesson.state, lesson.closes_at = LessonState.CLOSING, min(lesson.closes_at, utc_now())
    if lesson.is_scheduled and not lesson.responses:  # there is nothing to sum up, or to list
        lesson.state, lesson.is_hidden = LessonState.CLOSED, True
        lesson.reopens_until = lesson.reopens_until or utc_now() + REOPENS_FOR


def queue_closable(database: Database, term: str, model_version: str) -> None:
    closable = select(LessonRow.id, literal(0)).where(_is_closable(model_version))
    jobs.defer_missing(database, CLOSE, closable.where(LessonRow.course.has(term=term)))


def finish_closing(database: Database, settings: Settings, lesson_id: str) -> None:
    """If the lesson is not ready, the sweep queues this again."""
    if (choice := readers.choose_for_lesson(database, settings, lesson_id)) is None:
        return
    model = choice.model
    ready = select(LessonRow.id).filter_by(id=lesson_id).where(_is_closable(model.reader.version))
    with database.writing() as session:
        lesson = get_row(session, LessonRow, lesson_id)
        if lesson is None or not session.scalar(ready):
            return
        if not choice.stands(session):
            return
        last = snapshots.release_the_rest(session, lesson)
        answers.release_the_rest(session, lesson)
        lesson.state = LessonState.CLOSED
        lesson.reopens_until = lesson.reopens_until or utc_now() + REOPENS_FOR
        snapshots.sum_up(lesson)
        if pins.may_pin(lesson):
            pins.pin(session, choice.term, model)
        stuffing.notice(session, lesson, last)
        left_out = [comment for comment in last if comment.is_aside]
        _unlink(session, lesson)
        file_flagged(session, lesson)
        keep_standing(session, lesson.course_id)
        closing_notices.owe(session, lesson)
        pool.follow_change(session, lesson, left_out)
        if not lesson.shows_comments:
            pool.take_in(session, lesson)


def file_flagged(session: Session, lesson: LessonRow) -> None:
    """Each reaches review, however few spoke."""
    own = select(CommentRow).filter_by(lesson_id=lesson.id, case_id=None)
    is_flagged = CommentRow.review.in_([Review.REFERRED, Review.HIDDEN])
    for comment in session.scalars(own.where(is_flagged)).all():
        referrals.file_in_case(session, comment)


def _unlink(session: Session, lesson: LessonRow) -> None:
    """Erase what leads to a phone, except where a report or the pool still needs to know."""
    is_own = (CommentRow.lesson_id == lesson.id) & ~CommentRow.is_aside
    linked = select(CommentRow.respondent).where(is_own, CommentRow.respondent.is_not(None))
    sent_by = Counter(session.scalars(linked))
    ballots.spend(session, lesson, sent_by)
    several = [each for each, sent in sent_by.items() if sent > 1]
    # These still share a vote, should one of them be withdrawn.
    labels = [{"old": each, "new": random_id()} for each in several]
    is_report = CommentRow.review == Review.REFERRED
    is_pooled = CommentRow.question_id.is_(None) & (not lesson.shows_comments)
    session.execute(
        update(CommentRow)
        .where(is_own)
        .execution_options(synchronize_session=False)
        .values(
            respondent=case((CommentRow.respondent.in_(several), CommentRow.respondent)),
            speaker=case((is_report | is_pooled, CommentRow.speaker)),
            position=case((is_report, -1)),  # before anything that comes late
            fingerprint=None,
        )
    )
    if labels:
        relabel = update(CommentRow).filter_by(respondent=bindparam("old"))
        session.connection().execute(relabel.values(respondent=bindparam("new")), labels)
    session.expire_all()


def _is_closable(model_version: str) -> ColumnElement[bool]:
    pending = select(CommentRow.lesson_id).where(CommentRow.lesson_id == LessonRow.id, IS_PENDING)
    is_read = LessonRow.read_by.in_(("", model_version))
    return (LessonRow.state == LessonState.CLOSING) & is_read & ~pending.exists()
