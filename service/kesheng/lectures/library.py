"""A course's lectures: upload one, follow it, and delete it."""

from collections.abc import Callable, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.accounts import audit
from kesheng.accounts.names import MAX_NAME_CHARACTERS, checked_name
from kesheng.accounts.staff import Staff
from kesheng.courses.catalogue import course_for, require_access
from kesheng.errors import BadInput, NotFound
from kesheng.lectures.cutting import OPEN
from kesheng.lectures.hearing import stop_work
from kesheng.lectures.progress import Lecture, describe
from kesheng.lectures.uploads import Upload, receiving
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.speech_schema import LectureRow
from kesheng.transcription.recordings import take_turn


def upload_lecture(
    database: Database,
    staff: Staff,
    course_id: str,
    receive: Callable[[Upload], str],
    declared_bytes: int = 0,
) -> Lecture:
    """Store and queue a lecture. `receive` writes the recording, and returns its title."""
    with database.reading() as session:
        staff.require_charge_of(course_for(session, staff, course_id))
    with receiving(database, declared_bytes) as upload:
        title = checked_name(receive(upload)[:MAX_NAME_CHARACTERS])
        if not upload.size_bytes:
            raise BadInput("The file is empty.")
        with database.writing() as session:
            course = course_for(session, staff, course_id)
            recording = upload.keep(session)
            lecture = LectureRow(
                course=course,
                recording_id=recording.id,
                title=title,
                size_bytes=upload.size_bytes,
            )
            session.add(lecture)
            session.flush()
            jobs.defer(session, OPEN, lecture.id, turn=take_turn(session, recording, course_id))
            audit.record(session, staff, audit.Action.UPLOAD_LECTURE, lecture)
    return read_lecture(database, staff, lecture.id)


def lecture_for(session: Session, staff: Staff, lecture_id: str) -> LectureRow:
    """Return a lecture that the asker may see or, locked in a write transaction, may change."""
    lecture = get_row(session, LectureRow, lecture_id)
    if lecture is None:
        raise NotFound("No lecture has this id. It may have been deleted.")
    require_access(session, staff, lecture.course)
    return lecture


def lectures_of(session: Session, course_id: str) -> Sequence[LectureRow]:
    """List a course's lectures, the newest first."""
    query = select(LectureRow).filter_by(course_id=course_id)
    return session.scalars(query.order_by(LectureRow.uploaded_at.desc())).all()


def list_lectures(database: Database, staff: Staff, course_id: str) -> list[Lecture]:
    with database.reading() as session:
        course = course_for(session, staff, course_id)
        return describe(session, lectures_of(session, course.id))


def read_lecture(database: Database, staff: Staff, lecture_id: str) -> Lecture:
    with database.reading() as session:
        return describe(session, [lecture_for(session, staff, lecture_id)])[0]


def delete_lecture(database: Database, staff: Staff, lecture_id: str) -> str:
    """Return the course's id. The text goes now, and any audio with the next sweeps."""
    with database.writing() as session:
        lecture = lecture_for(session, staff, lecture_id)
        audit.record(session, staff, audit.Action.DELETE, lecture)
        stop_work(session, lecture)
        session.delete(lecture)
    database.scrub()
    return lecture.course_id
