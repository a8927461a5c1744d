"""A course's lectures: upload one, follow it, and delete it."""

from collections.abc import Callable, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.accounts import audit
from kesheng.accounts.names import MAX_NAME_CHARACTERS, checked_name
from kesheng.accounts.staff import Staff
from kesheng.courses.catalogue import course_for
from kesheng.errors import BadInput, Forbidden, NotFound
from kesheng.lectures import access
from kesheng.lectures.cutting import OPEN
from kesheng.lectures.hearing import stop_work
from kesheng.lectures.progress import Lecture, describe
from kesheng.lectures.uploads import Upload, receiving
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.observation_schema import ObservationRow
from kesheng.store.schema import CourseRow
from kesheng.store.speech_schema import LectureRow, Source
from kesheng.transcription.recordings import take_turn


def upload_lecture(
    database: Database,
    staff: Staff,
    course_id: str,
    receive: Callable[[Upload], str],
    declared_bytes: int = 0,
    *,
    is_private: bool = False,
    track: int | None = None,
) -> Lecture:
    """Store and queue a lecture. `receive` writes the recording, and returns its title."""
    with database.reading() as session:
        _ownership(staff, recorded_course(session, staff, course_id), is_private)
    with receiving(database, declared_bytes) as upload:
        title = checked_name(receive(upload)[:MAX_NAME_CHARACTERS])
        if not upload.size_bytes:
            raise BadInput("The file is empty.")
        with database.writing() as session:
            course = recorded_course(session, staff, course_id)
            recording = upload.keep(session)
            lecture = LectureRow(
                course=course,
                recording_id=recording.id,
                title=title,
                size_bytes=upload.size_bytes,
                track=track,
                **_ownership(staff, course, is_private),
            )
            session.add(lecture)
            session.flush()
            jobs.defer(session, OPEN, lecture.id, turn=take_turn(session, recording, course_id))
            audit.record(session, staff, audit.Action.UPLOAD_LECTURE, lecture)
    return read_lecture(database, staff, lecture.id)


def _ownership(staff: Staff, course: CourseRow, is_private: bool) -> dict[str, object]:
    source = access.source_of(staff, course)
    if source is Source.SUPERVISOR:
        is_private = True  # until its observation is shared
    elif is_private and not staff.owns(course):
        raise BadInput("Only the course's own teacher can keep a recording private.")
    return {"uploader_id": staff.user_id, "source": source, "is_private": is_private}


def recorded_course(session: Session, staff: Staff, course_id: str) -> CourseRow:
    """Return a course as `course_for` does, but to its supervisors too."""
    course = get_row(session, CourseRow, course_id)
    if course and not course.is_deleted and staff.observes(course):
        return course
    return course_for(session, staff, course_id)


def find_course(database: Database, staff: Staff, course_id: str) -> CourseRow:
    with database.reading() as session:
        return recorded_course(session, staff, course_id)


def course_of(database: Database, staff: Staff, lecture_id: str) -> CourseRow:
    """It may be a deleted course, since a private recording outlives that."""
    with database.reading() as session:
        return lecture_for(session, staff, lecture_id).course


def lecture_for(session: Session, staff: Staff, lecture_id: str) -> LectureRow:
    """Return a lecture that the asker may see or, locked in a write transaction, may change."""
    lecture = get_row(session, LectureRow, lecture_id)
    if lecture is None or (lecture.is_private and not access.may_see(staff, lecture)):
        raise NotFound("No lecture has this id. It may have been deleted.")
    if not access.may_see(staff, lecture):
        raise Forbidden("This is not one of your courses.")
    if session.info.get("writes"):
        access.require_change_of(staff, lecture)
    return lecture


def lectures_of(session: Session, staff: Staff, course_id: str) -> Sequence[LectureRow]:
    """List those of a course's lectures that the asker may see, the newest first."""
    query = select(LectureRow).filter_by(course_id=course_id)
    lectures = session.scalars(query.order_by(LectureRow.uploaded_at.desc()))
    return [lecture for lecture in lectures if access.may_see(staff, lecture)]


def list_lectures(database: Database, staff: Staff, course_id: str) -> list[Lecture]:
    with database.reading() as session:
        course = recorded_course(session, staff, course_id)
        return describe(session, staff, lectures_of(session, staff, course.id))


def list_left_over(database: Database, staff: Staff) -> list[Lecture]:
    """List the asker's recordings that have outlived their courses."""
    query = select(LectureRow).where(LectureRow.course.has(is_deleted=True))
    query = query.filter_by(uploader_id=staff.user_id).order_by(LectureRow.uploaded_at.desc())
    with database.reading() as session:
        return describe(session, staff, session.scalars(query).all())


def read_lecture(database: Database, staff: Staff, lecture_id: str) -> Lecture:
    with database.reading() as session:
        return describe(session, staff, [lecture_for(session, staff, lecture_id)])[0]


def set_privacy(database: Database, staff: Staff, lecture_id: str, *, is_private: bool) -> None:
    with database.writing() as session:
        lecture = lecture_for(session, staff, lecture_id)
        if not access.may_set_privacy(staff, lecture):
            raise Forbidden("Only the teacher who uploaded a recording decides who sees it.")
        if lecture.is_private != is_private:
            lecture.is_private = False  # the log leaves out what is private
            done = audit.Action.HIDE_LECTURE if is_private else audit.Action.SHOW_LECTURE
            audit.record(session, staff, done, lecture)
            lecture.is_private = is_private


def delete_lecture(database: Database, staff: Staff, lecture_id: str) -> CourseRow:
    """Return its course. The text goes now, and any audio with the next sweeps."""
    with database.writing() as session:
        _lock_observations(session, lecture_id)
        lecture = lecture_for(session, staff, lecture_id)
        audit.record(session, staff, audit.Action.DELETE, lecture)
        stop_work(session, lecture)
        session.delete(lecture)
    database.scrub()
    return lecture.course


def _lock_observations(session: Session, lecture_id: str) -> None:
    """Deleting a lecture changes the observations that use it, whose locks come before its own.

    Any in its course may be about to choose it, and the course's lock keeps new ones out.
    """
    its_course, locked_id = select(LectureRow.course_id).filter_by(id=lecture_id), None
    # It may move to another course while this waits.
    while (course_id := session.scalar(its_course)) and course_id != locked_id:
        get_row(session, CourseRow, course_id)
        locked_id = course_id
    theirs = select(ObservationRow.id).filter_by(course_id=locked_id).order_by(ObservationRow.id)
    session.execute(theirs.with_for_update(key_share=True))
