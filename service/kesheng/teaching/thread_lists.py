"""Appeals and follow-ups as pages and reports list them, as far as the asker may read them."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from kesheng.accounts.staff import Staff
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow, LessonRow
from kesheng.store.thread_schema import OPEN_STEPS, Party, Step, ThreadEntryRow, ThreadRow
from kesheng.teaching import threads
from kesheng.teaching.follow_ups import Progress, progress_of
from kesheng.teaching.threads import Subject

_IS_OPEN = ThreadRow.state.in_(OPEN_STEPS)


class Thread(NamedTuple):
    row: ThreadRow
    subject: Subject
    words: str  # with which it was opened
    progress: Progress | None  # of a follow-up on an aspect or a topic
    awaits_asker: bool


class Record(NamedTuple):
    thread: Thread
    entries: Sequence[ThreadEntryRow]
    next_steps: tuple[Step, ...]
    lesson: LessonRow | None  # that an appeal is about, unless it has gone


def open_up_to(database: Database, staff: Staff, term: str) -> list[Thread]:
    """List the asker's own, and those of the departments that they read, the oldest first."""
    with database.reading() as session:
        return _described(session, staff, _rows(session, staff, _IS_OPEN, CourseRow.term <= term))


def of_course(database: Database, staff: Staff, course_id: str) -> list[Thread]:
    with database.reading() as session:
        return _described(session, staff, _rows(session, staff, CourseRow.id == course_id))


def awaiting(database: Database, staff: Staff, party: Party) -> list[Thread]:
    """List what the asker, as that party, has to answer or to read, in any term."""
    with database.reading() as session:
        return _described(session, staff, _awaiting(session, staff, party))


def count_for_office(database: Database, staff: Staff) -> int:
    if not staff.is_office:
        return 0
    with database.reading() as session:
        return len(_awaiting(session, staff, Party.OFFICE))


def read_record(database: Database, staff: Staff, thread_id: str) -> Record:
    with database.reading() as session:
        row = threads.thread_for(session, staff, thread_id)
        (thread,), entries = _described(session, staff, [row]), threads.entries_of(session, row)
        its_lesson = select(LessonRow).filter_by(id=thread.subject.key, is_hidden=False)
        lesson = session.scalar(its_lesson) if thread.subject.about == "lesson" else None
    if row.unread_by and row.unread_by is threads.party_of(staff, row.course):
        threads.mark_read(database, staff, thread_id, len(entries))
    return Record(thread, entries, threads.next_steps(staff, row), lesson)


def _awaiting(session: Session, staff: Staff, party: Party) -> list[ThreadRow]:
    if party is Party.TEACHER:
        narrowed = CourseRow.teacher_id == staff.user_id
    else:
        narrowed = _IS_OPEN & ((ThreadRow.state == Step.APPEALED) | (ThreadRow.unread_by == party))
    return [
        each
        for each in _rows(session, staff, narrowed)
        if threads.party_of(staff, each.course) is party and threads.awaits(staff, each)
    ]


def _rows(session: Session, staff: Staff, *conditions: ColumnElement[bool]) -> list[ThreadRow]:
    found = select(ThreadRow).join(CourseRow).where(*conditions).order_by(ThreadRow.opened_at)
    return [each for each in session.scalars(found) if threads.may_read(staff, each.course)]


def _described(session: Session, staff: Staff, rows: Sequence[ThreadRow]) -> list[Thread]:
    first = select(ThreadEntryRow.thread_id, ThreadEntryRow.text).filter_by(position=0)
    theirs = first.where(ThreadEntryRow.thread_id.in_([each.id for each in rows]))
    words, progress = dict(session.execute(theirs).all()), progress_of(session, rows)
    return [
        Thread(
            row,
            threads.subject_of(row),
            words[row.id],
            progress.get(row.id),
            threads.awaits(staff, row),
        )
        for row in rows
    ]
