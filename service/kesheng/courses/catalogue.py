"""Finding, making, changing and deleting a course, as far as the asker may."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import Staff, left_to_the_office
from kesheng.accounts.tokens import digest
from kesheng.courses.terms import current_term
from kesheng.errors import BadInput, Conflict, Forbidden, NotFound
from kesheng.store.database import Database
from kesheng.store.locks import get_row, lock_name
from kesheng.store.schema import CourseRow
from kesheng.tables.table import fold
from kesheng.text.glossary import parse_hotwords

MAX_CLASS_SIZE = 2000


class NameInUse(Conflict):
    def __init__(self, message: str, courses: Sequence[CourseRow], **values: object) -> None:
        super().__init__(message, **values)
        self.courses = courses


def course_for(session: Session, staff: Staff, course_id: str) -> CourseRow:
    """Return a course that the asker may see or, locked in a write transaction, may change."""
    return _allowed(session, staff, get_row(session, CourseRow, course_id))


def seen_course(session: Session, staff: Staff, course_id: str) -> CourseRow:
    """Return it as `course_for` does but unlocked, to learn what must be locked before it."""
    return _allowed(session, staff, session.get(CourseRow, course_id))


def require_access(session: Session, staff: Staff, course: CourseRow) -> None:
    (staff.require_charge_of if session.info.get("writes") else staff.require_sight_of)(course)


def taught_course(session: Session, staff: Staff, course_id: str) -> CourseRow:
    course = course_for(session, staff, course_id)
    if not staff.owns(course):
        raise Forbidden("Only the course's own teacher may see this.")
    return course


def courses_where(session: Session, **columns: str | None) -> Sequence[CourseRow]:
    query = select(CourseRow).filter_by(**columns, is_deleted=False)
    return session.scalars(
        query.order_by(CourseRow.term.desc(), CourseRow.name, CourseRow.section, CourseRow.code)
    ).all()


def terms_with_courses(session: Session, **columns: str | None) -> set[str]:
    terms = select(CourseRow.term).filter_by(**columns, is_deleted=False)
    return set(session.scalars(terms.distinct()))


def titles_of(courses: Sequence[CourseRow]) -> dict[str, str]:
    """Return each one's title by its id, with its code where that tells it from another."""
    codes = Counter(title for title, _code in {(each.title, each.code) for each in courses})
    return {it.id: it.coded_title if codes[it.title] > 1 else it.title for it in courses}


def is_found_by(course: CourseRow, words: str) -> bool:
    teacher = f"{course.teacher.name} {course.teacher.username}" if course.teacher else ""
    names = fold(f"{course.title}|{course.code}|{teacher}")
    return all(fold(word) in names for word in words.split())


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
        if course := _own_course(session, staff, term, name):
            return course.id
        return _add(session, staff, CourseRow(name=name, term=term), class_size)


def add_course(
    database: Database,
    staff: Staff,
    name: str,
    section: str,
    class_size: int | None,
    form_key: str,
) -> str:
    """Return the id of a new course in this term. The same form, sent again, gets the same one."""
    name, section = checked_name(name), checked_name(section, required=False)
    with database.writing() as session:
        term = current_term(session)
        lock_new_courses(session, term)
        asked = staff.user_id, term, name, section, class_size, form_key
        course = CourseRow(id=digest(repr(asked))[:24], term=term, name=name, section=section)
        if session.get(CourseRow, course.id):
            return course.id
        own = courses_where(session, term=term, teacher_id=staff.user_id)
        alike = [it for it in own if fold(course.title) in (fold(it.title), fold(it.name))]
        if not alike:
            return _add(session, staff, course, class_size)
    # Raised outside the transaction, whose rollback would expire the rows.
    raise NameInUse("You already have {title} in this term.", alike, title=course.title)


def lock_new_courses(session: Session, term: str) -> None:
    """Keep others from adding a course to this term, until the transaction ends."""
    lock_name(session, f"courses of {term}")


def set_class_size(database: Database, staff: Staff, course_id: str, size: int | None) -> None:
    """The size holds from now on. The office's also replaces what a teacher gave before."""
    with database.writing() as session:
        resize(session, staff, course_for(session, staff, course_id), size)


def may_resize(staff: Staff, course: CourseRow) -> bool:
    """A larger class would lower the response rate, and so keep a poor score out of the ranking."""
    return not ((course.size_is_official or course.is_in_timetable) and staff.teaches(course))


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


def add_to_vocabulary(
    database: Database, staff: Staff, course_id: str, text: str
) -> tuple[str, ...]:
    """Add the words found in `text`, and return the whole vocabulary."""
    with database.writing() as session:
        course = course_for(session, staff, course_id)
        if not (added := parse_hotwords(text)):
            raise BadInput("A term needs at least two characters, and cannot be a number.")
        words = parse_hotwords("\n".join((*course.hotwords, *added)))
        if words != course.hotwords:
            course.vocabulary = "\n".join(words)
            audit.record(session, staff, audit.Action.SAVE_VOCABULARY, course)
    return words


def _allowed(session: Session, staff: Staff, course: CourseRow | None) -> CourseRow:
    if course is None or course.is_deleted:
        raise NotFound("No course has this id.")
    require_access(session, staff, course)
    return course


def _add(session: Session, staff: Staff, course: CourseRow, class_size: int | None) -> str:
    course.teacher_id, course.department = staff.user_id, staff.department
    session.add(course)
    session.flush()
    resize(session, staff, course, class_size)
    return course.id


def _own_course(session: Session, staff: Staff, term: str, name: str) -> CourseRow | None:
    own = courses_where(session, term=term, teacher_id=staff.user_id)
    named = [each for each in own if name in (each.title, each.name, each.coded_title)]
    named = [each for each in named if not each.is_archived] or named
    found = [each for each in named if each.title == name] or named
    if len(found) > 1:
        raise Conflict(
            "You have several classes of {name}. Name one, such as {title}.",
            name=name,
            title=titles_of(found)[max(found, key=lambda each: bool(each.code)).id],
        )
    return found[0] if found else None


def resize(session: Session, staff: Staff, course: CourseRow, class_size: int | None) -> None:
    if not may_resize(staff, course):
        raise left_to_the_office()
    course.class_size = checked_class_size(class_size)
    course.size_is_official = class_size is not None and not staff.teaches(course)
    audit.record(session, staff, audit.Action.SAVE_COURSE, f"{course.title}: {class_size or '-'}")
