"""Telling a teacher, once, that a lesson has closed. The message says nothing of what came in."""

from datetime import datetime, timedelta

from sqlalchemy import literal, select
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.cases import teacher_addresses
from kesheng.cases.sending import Notice
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.notice_schema import ClosingNoticeRow, TeacherAddressRow
from kesheng.store.schema import LessonRow, LessonState, utc_now

NOTIFY = jobs.Kind("closing_notice", urgency=1)  # after any alert of a report
FIRST_GAP = timedelta(minutes=1)  # it doubles with each try
STALE_AFTER = timedelta(days=1)


def owe(session: Session, lesson: LessonRow) -> None:
    """Call it as a lesson closes. It goes by the counts that the teacher sees, so by no report."""
    teacher_id = lesson.course.teacher_id
    if lesson.imported or lesson.is_trial or teacher_id is None:
        return
    is_wanted = session.get(TeacherAddressRow, teacher_id) is not None
    if not is_wanted or session.get(ClosingNoticeRow, lesson.id) is not None:
        return
    if lesson.responses:
        session.add(ClosingNoticeRow(lesson_id=lesson.id, due_at=utc_now()))


def queue_due(database: Database, now: datetime) -> None:
    """That of a reopened lesson waits until it closes again."""
    due = select(LessonRow.id, literal(0)).join_from(ClosingNoticeRow, LessonRow)
    is_due = ClosingNoticeRow.due_at <= now, LessonRow.state == LessonState.CLOSED
    jobs.defer_missing(database, NOTIFY, due.where(*is_due))


def send(database: Database, settings: Settings, lesson_id: str) -> None:
    """The next try is booked first, so a second server that has the same job sends nothing."""
    with database.writing() as session:
        owed, now = get_row(session, ClosingNoticeRow, lesson_id), utc_now()
        if owed is None or owed.due_at is None or owed.due_at > now:
            return
        lesson = session.get_one(LessonRow, lesson_id)
        if lesson.state is not LessonState.CLOSED:
            return
        teacher_id = lesson.course.teacher_id
        if teacher_id is None or lesson.is_hidden or now > lesson.closes_at + STALE_AFTER:
            owed.due_at = None
            return
        owed.due_at, owed.tries = now + FIRST_GAP * 2**owed.tries, owed.tries + 1
    text = f"{lesson.course.title} {lesson.title}：反馈已结束，请登录查看。"
    notice = Notice("课后反馈已结束", text, f"/lessons/{lesson_id}")
    if teacher_addresses.tell(database, settings, teacher_id, notice) is None:
        with database.writing() as session:
            session.get_one(ClosingNoticeRow, lesson_id).due_at = None
