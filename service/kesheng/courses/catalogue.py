"""Finding, making, changing and deleting a course, as far as the asker may."""

from collections.abc import Sequence

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import Staff
from kesheng.courses.terms import current_term
from kesheng.errors import BadInput, Conflict, Forbidden, NotFound
from kesheng.store.analysis_schema import OUT_OF_SIGHT, AnalysisRow, RatingRow
from kesheng.store.database import Database
from kesheng.store.locks import get_row, lock_name
from kesheng.store.schema import CourseRow, LectureRow, LessonRow
from kesheng.text.glossary import parse_hotwords

MAX_CLASS_SIZE = 2000


def course_for(session: Session, staff: Staff, course_id: str) -> CourseRow:
    """Return a course that the asker may see or, locked in a write transaction, may change."""
    course = get_row(session, CourseRow, course_id)
    if course is None:
        raise NotFound("No course has this id.")
    require_access(session, staff, course)
    return course


def require_access(session: Session, staff: Staff, course: CourseRow) -> None:
    (staff.require_charge_of if session.info.get("writes") else staff.require_sight_of)(course)


def taught_course(session: Session, staff: Staff, course_id: str) -> CourseRow:
    course = course_for(session, staff, course_id)
    if not staff.teaches(course):
        raise Forbidden("Only the course's own teacher may see this.")
    return course


def courses_where(session: Session, **columns: str | None) -> Sequence[CourseRow]:
    query = select(CourseRow).filter_by(**columns)
    return session.scalars(
        query.order_by(CourseRow.term.desc(), CourseRow.name, CourseRow.section)
    ).all()


def find_course(database: Database, staff: Staff, course_id: str) -> CourseRow:
    with database.reading() as session:
        return course_for(session, staff, course_id)


def courses_in_sight(database: Database, staff: Staff, term: str | None = None) -> list[CourseRow]:
    """List the asker's own and those that they oversee, by default in this term."""
    with database.reading() as session:
        courses = courses_where(session, term=term or current_term(session))
    return list(filter(staff.may_see, courses))


def course_named(database: Database, staff: Staff, name: str, class_size: int | None = None) -> str:
    """Return the id of the asker's course of this name in this term. It is made if need be."""
    name = checked_name(name)
    with database.writing() as session:
        term = current_term(session)
        if course := _own_course(session, staff, term, name):
            if class_size not in (None, course.class_size):
                resize(session, staff, course_for(session, staff, course.id), class_size)
            return course.id
        lock_new_courses(session, term)
        if (course := _own_course(session, staff, term, name)) is None:
            course = CourseRow(
                name=name, term=term, teacher_id=staff.user_id, department=staff.department
            )
            session.add(course)
            session.flush()
            resize(session, staff, course, class_size)
        return course.id


def lock_new_courses(session: Session, term: str) -> None:
    """Keep others from adding a course to this term, until the transaction ends."""
    lock_name(session, f"courses of {term}")


def set_class_size(database: Database, staff: Staff, course_id: str, size: int | None) -> None:
    """The size holds for lessons from now on."""
    with database.writing() as session:
        resize(session, staff, course_for(session, staff, course_id), size)


def may_resize(staff: Staff, course: CourseRow) -> bool:
    """A larger class would lower the response rate, and so keep a poor score out of the ranking."""
    return not (course.size_is_official and staff.teaches(course))


def checked_class_size(size: int | None) -> int | None:
    if size is not None and not 1 <= size <= MAX_CLASS_SIZE:
        raise BadInput("A class has from 1 to {limit:,} students.", limit=MAX_CLASS_SIZE)
    return size


def read_vocabulary(database: Database, staff: Staff, course_id: str) -> tuple[str, ...]:
    """Return the names and words that the recogniser expects in the course's speech."""
    with database.reading() as session:
        return course_for(session, staff, course_id).hotwords


def save_vocabulary(database: Database, staff: Staff, course_id: str, text: str) -> tuple[str, ...]:
    """Return the words found in `text`, which hold for speech that is recognised from now on."""
    words = parse_hotwords(text)
    with database.writing() as session:
        course = course_for(session, staff, course_id)
        course.vocabulary = "\n".join(words)
        audit.record(session, staff, audit.Action.SAVE_VOCABULARY, course)
    return words


def delete_unused_course(database: Database, staff: Staff, course_id: str) -> None:
    with database.writing() as session:
        course = course_for(session, staff, course_id)
        has_feedback = Conflict("A course that has feedback cannot be deleted.")
        for is_its, refusal in (
            (LessonRow.course_id == course.id, has_feedback),
            (LectureRow.course_id == course.id, Conflict("Delete the course's lectures first.")),
            (
                (AnalysisRow.course_id == course.id) & AnalysisRow.stage.not_in(OUT_OF_SIGHT),
                Conflict("The course's teacher must delete its analyses first."),
            ),
            (RatingRow.course_id == course.id, has_feedback),
        ):
            if session.scalar(select(exists().where(is_its))):
                raise refusal
        audit.record(session, staff, audit.Action.DELETE, course)
        session.delete(course)


def _own_course(session: Session, staff: Staff, term: str, name: str) -> CourseRow | None:
    own = courses_where(session, term=term, teacher_id=staff.user_id)
    found = [each for each in own if each.title == name] or [c for c in own if c.name == name]
    if len(found) > 1:
        raise Conflict(
            "You have several classes of {name}. Name one, such as {title}.",
            name=name,
            title=found[0].title,
        )
    return found[0] if found else None


def resize(session: Session, staff: Staff, course: CourseRow, class_size: int | None) -> None:
    if not may_resize(staff, course):
        raise Conflict("The quality office entered this, and only it can change it.")
    course.class_size = checked_class_size(class_size)
    course.size_is_official = class_size is not None and not staff.teaches(course)
    audit.record(session, staff, audit.Action.SAVE_COURSE, f"{course.title}: {class_size or '-'}")
