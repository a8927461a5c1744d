"""Making one course of two, and handing a course over. No lesson changes its teacher."""

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff, left_to_the_office
from kesheng.courses import classes, corrections, lasting_codes, parts, rosters, schedule
from kesheng.courses.catalogue import lock_new_courses, seen_course
from kesheng.courses.classes import ClassName
from kesheng.courses.corrections import describe, locked_courses, why_not_empty
from kesheng.courses.listed import list_like
from kesheng.courses.sharing import other_teacher
from kesheng.errors import BadInput, Conflict
from kesheng.feedback.standings import keep_standing
from kesheng.store.analysis_schema import AnalysisRow, RatingRow
from kesheng.store.database import Database
from kesheng.store.observation_schema import ObservationRow
from kesheng.store.reply_schema import ReplyRow
from kesheng.store.schema import CourseRow, LessonRow, LessonState
from kesheng.store.speech_schema import LectureRow
from kesheng.store.survey_schema import PollRow
from kesheng.store.thread_schema import ThreadRow
from kesheng.text.glossary import parse_hotwords


def merge(database: Database, staff: Staff, source_id: str, target_id: str) -> None:
    """The target takes in the source. If that has gone, the request was sent twice."""
    with database.writing() as session:
        lock_new_courses(session, seen_course(session, staff, target_id).term)
        if source_id == target_id or not source_id:
            raise BadInput("Choose one of the options.")
        if session.get(CourseRow, source_id) is None:
            return
        source, target = locked_courses(session, staff, source_id, target_id)
        if not may_merge(staff, source, target):
            raise left_to_the_office()
        is_same = (source.teacher_id, source.term) == (target.teacher_id, target.term)
        if not is_same:
            if why_not_empty(session, source):
                raise Conflict("Only one teacher's courses in one term can be merged.")
            corrections.vacate(session, source)
        absorb(session, staff, source, target)


def may_merge(staff: Staff, source: CourseRow, target: CourseRow) -> bool:
    """No teacher takes a score out of its department."""
    stays = source.department == target.department or staff.may_review(source)
    return stays and all(corrections.may_rename(staff, each) for each in (source, target))


def hand_over(database: Database, staff: Staff, course_id: str, successor: str) -> str:
    """Return the id of the successor's part. The lessons so far stay with whoever gave them."""
    with database.writing() as session:
        (course,) = locked_courses(session, staff, course_id)
        staff.require_review_of(course)
        user = other_teacher(session, staff, successor)
        part = parts.part_of(session, course, user.id)
        if course.teacher_id == user.id or (course.is_archived and part and not part.is_archived):
            return (part or course).id
        if part:
            locked_courses(session, staff, part.id)
        handed = f"{describe(course)} → {user.username}"
        audit.record(session, staff, audit.Action.HAND_OVER_COURSE, handed)
        classes.add_teacher(session, user.id, course)
        if course.teacher_id and why_not_empty(session, course):
            part = part or parts.add_part(session, course, user.id)
            rosters.pass_on(session, course.id, part.id)
            lasting_codes.pass_on(session, course, part.id)
            schedule.pass_on(session, course, part)
            list_like(part, course)
            parts.unshare(session, course)
            course.is_archived = True
        else:
            if course.teacher_id:
                corrections.vacate(session, course)
            if part:
                absorb(session, staff, course, part)
            else:
                part, course.teacher = course, user
        part.is_archived = False
        return part.id


def absorb(session: Session, staff: Staff, source: CourseRow, target: CourseRow) -> None:
    """Move all that the source has, and delete it. Both come from `locked_courses`."""
    is_moving = (LessonRow.state != LessonState.CLOSED) | (LessonRow.is_hidden & LessonRow.imported)
    either = LessonRow.course_id.in_([source.id, target.id])
    if session.scalar(select(exists().where(either, is_moving))):
        raise Conflict("A lesson is still open. Close it first.")
    _move_rating(session, source, target)
    corrections.carry_teachers(session, staff, source, ClassName.of(target))
    lasting_codes.pass_on(session, source, target.id)
    schedule.pass_on(session, source, target)
    parts.unshare(session, source)
    rosters.pass_on(session, source.id, target.id)
    corrections.move_lessons(session, source, target)
    for table in (ObservationRow, LectureRow, AnalysisRow, PollRow, ReplyRow, ThreadRow):
        session.execute(update(table).filter_by(course_id=source.id).values(course_id=target.id))
    target.vocabulary = "\n".join(parse_hotwords(f"{target.vocabulary}\n{source.vocabulary}"))
    if source.class_size and (not target.class_size or _is_more_official(source, target)):
        target.class_size, target.size_is_official = source.class_size, source.size_is_official
    target.code, target.room = target.code or source.code, target.room or source.room
    list_like(target, source)
    target.is_archived &= source.is_archived
    merged = f"{describe(source)} → {describe(target)}"
    audit.record(session, staff, audit.Action.MERGE_COURSES, merged)
    session.delete(source)
    session.flush()
    keep_standing(session, target.id)


def _is_more_official(one: CourseRow, other: CourseRow) -> bool:
    return one.size_is_official and not other.size_is_official


def _move_rating(session: Session, source: CourseRow, target: CourseRow) -> None:
    """A course shows one result, and a merge must not be a way to lose the poorer of two."""
    moved, kept = session.get(RatingRow, source.id), session.get(RatingRow, target.id)
    if moved and kept and moved.results != kept.results:
        raise Conflict(
            "Each has its own questionnaire results. The quality office must withdraw one first."
        )
    if moved and not kept:
        moved.course_id = target.id
