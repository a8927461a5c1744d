"""A course's lectures: upload one, follow it, and delete it."""

from collections.abc import Callable

from kesheng.classroom.campus import Campus
from kesheng.classroom.lectures.progress import Lecture, describe
from kesheng.classroom.limits import MAX_NAME_CHARACTERS, checked_name
from kesheng.classroom.pipeline.lecture_results import stop_work
from kesheng.classroom.pipeline.uploads import Upload, receiving
from kesheng.classroom.staff import audit
from kesheng.classroom.staff.access import Staff, course_for, lecture_for
from kesheng.errors import BadInput
from kesheng.store import job_queries, lecture_queries
from kesheng.store.schema import JobKind, LectureRow


def upload_lecture(
    campus: Campus,
    staff: Staff,
    course_id: str,
    receive: Callable[[Upload], str],
    declared_bytes: int = 0,
) -> Lecture:
    """`receive` writes the recording and returns its title. A refusal comes first if it can."""
    with campus.database.reading() as session:
        course_for(session, staff, course_id)
    with receiving(campus.database, declared_bytes) as upload:
        title = checked_name(receive(upload)[:MAX_NAME_CHARACTERS])
        if not upload.size_bytes:
            raise BadInput("The file is empty.")
        with campus.database.writing() as session:
            recording = upload.keep(session)
            lecture = LectureRow(
                course=course_for(session, staff, course_id),
                recording_id=recording.id,
                title=title,
                size_bytes=upload.size_bytes,
            )
            session.add(lecture)
            job_queries.add_first_job(session, JobKind.OPEN_LECTURE, recording, course_id)
            audit.record(session, staff, audit.Action.UPLOAD_LECTURE, lecture)
    campus.queue.announce()
    return read_lecture(campus, staff, lecture.id)


def list_lectures(campus: Campus, staff: Staff, course_id: str) -> list[Lecture]:
    with campus.database.reading() as session:
        course = course_for(session, staff, course_id)
        return describe(session, lecture_queries.lectures_of(session, course.id))


def read_lecture(campus: Campus, staff: Staff, lecture_id: str) -> Lecture:
    with campus.database.reading() as session:
        return describe(session, [lecture_for(session, staff, lecture_id)])[0]


def delete_lecture(campus: Campus, staff: Staff, lecture_id: str) -> str:
    """Returns the course's id. The text goes now, and any audio with the next sweeps."""
    with campus.database.writing() as session:
        lecture = lecture_for(session, staff, lecture_id)
        audit.record(session, staff, audit.Action.DELETE, lecture)
        stop_work(session, lecture)
        session.delete(lecture)
    campus.database.scrub()
    return lecture.course_id
