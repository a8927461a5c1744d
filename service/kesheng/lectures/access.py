"""Who may see a lecture, and who may change it."""

from kesheng.accounts.staff import Staff
from kesheng.errors import Forbidden
from kesheng.store.schema import CourseRow
from kesheng.store.speech_schema import LectureRow, Source


def source_of(staff: Staff, course: CourseRow) -> Source:
    """Return whose an upload by the asker is. A program's belongs to the course."""
    if staff.observes(course):
        return Source.SUPERVISOR
    staff.require_charge_of(course)
    return Source.OFFICE if staff.user_id and not staff.teaches(course) else Source.COURSE


def may_see(staff: Staff, lecture: LectureRow) -> bool:
    if lecture.is_private:
        return is_uploader(staff, lecture)
    if lecture.source is Source.SUPERVISOR:
        return is_uploader(staff, lecture) or staff.is_shown_observations_of(lecture.course)
    return staff.may_see(lecture.course) or staff.observes(lecture.course)


def may_change(staff: Staff, lecture: LectureRow) -> bool:
    """It goes for correcting the transcript and for deleting."""
    if lecture.is_private:
        return is_uploader(staff, lecture)
    if lecture.source is Source.COURSE:
        return staff.may_change(lecture.course)
    is_own = lecture.source is Source.SUPERVISOR and is_uploader(staff, lecture)
    return is_own or staff.may_review(lecture.course)


def may_set_privacy(staff: Staff, lecture: LectureRow) -> bool:
    """A supervisor's recording is shared only with its observation."""
    is_own = lecture.source is Source.COURSE and is_uploader(staff, lecture)
    return is_own and staff.owns(lecture.course) and not lecture.course.is_deleted


def require_change_of(staff: Staff, lecture: LectureRow) -> None:
    if may_change(staff, lecture):
        return
    if staff.teaches(lecture.course):
        raise Forbidden("A teacher cannot change a supervisor's or the office's recording.")
    raise Forbidden("Your role does not allow this.")


def is_uploader(staff: Staff, lecture: LectureRow) -> bool:
    return staff.user_id is not None and staff.user_id == lecture.uploader_id
