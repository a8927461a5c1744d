"""Two teachers of one class can see each other's part. Each keeps the scores of their own."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from kesheng.accounts import audit, users
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import Staff
from kesheng.courses import classes, parts
from kesheng.courses.corrections import describe, locked_courses, why_not_empty
from kesheng.courses.listed import list_like
from kesheng.errors import BadInput, Conflict
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow, UserRow


def share(database: Database, staff: Staff, course_id: str, colleague: str) -> None:
    with database.writing() as session:
        (course,) = locked_courses(session, staff, course_id)
        user, is_office = other_teacher(session, staff, colleague), staff.may_review(course)
        if course.colleague_id == user.id:
            return
        if course.teacher_id in (None, user.id):
            raise BadInput("Sharing needs two different teachers.")
        if course.colleague_id:
            raise Conflict("The course is already shared. End that first.")
        # Whoever teaches a class cannot read its reports, rule on its lessons or observe it.
        other = Staff.of(user)
        if not is_office and (other.is_reviewer or other.observes(course)):
            raise Conflict("Ask the quality office to share a course with {name}.", name=user.name)
        part = parts.part_of(session, course, user.id) or parts.add_part(session, course, user.id)
        classes.add_teacher(session, user.id, course)
        course.colleague_id = user.id
        if staff.may_review(part) if is_office else _opens_in_return(session, part, course):
            part.colleague_id = part.colleague_id or course.teacher_id
        if is_office and staff.may_review(part):
            list_like(part, course)
        shared = f"{describe(course)} + {user.username}"
        audit.record(session, staff, audit.Action.SHARE_COURSE, shared)


def end_sharing(database: Database, staff: Staff, course_id: str) -> None:
    with database.writing() as session:
        (course,) = locked_courses(session, staff, course_id)
        if course.colleague_id or parts.partners_of(session, course):
            parts.unshare(session, course)
            audit.record(session, staff, audit.Action.UNSHARE_COURSE, describe(course))


def other_teacher(session: Session, staff: Staff, typed: str) -> UserRow:
    """Find an account in use by its staff number, or by a name that only it has."""
    typed, active = checked_name(typed), select(UserRow).where(UserRow.active)
    username = users.as_username(typed)
    numbered = session.scalars(active.filter_by(username=username)).all()
    if not numbered and username.isdecimal():
        # The number may be copied from a sheet in which Excel dropped its leading zeros.
        same_number = func.ltrim(UserRow.username, "0") == username.lstrip("0")
        numbered = session.scalars(active.where(same_number)).all()
    found = numbered or session.scalars(active.filter_by(name=typed)).all()
    if not found:
        raise BadInput("No account in use has the staff number or name {typed}.", typed=typed)
    if len(found) > 1:
        raise BadInput("Several people are called {typed}. Give the staff number.", typed=typed)
    if found[0].id == staff.user_id:
        raise BadInput("Name someone other than yourself.")
    return found[0]


def _opens_in_return(session: Session, part: CourseRow, course: CourseRow) -> bool:
    """No teacher gets to read a colleague's feedback by adding a course of the same name."""
    is_official_alone = part.is_in_timetable and not course.is_in_timetable
    return not (is_official_alone or why_not_empty(session, part))
