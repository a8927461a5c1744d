"""Who has taught a class, which is known by its term and title. Its cases are kept from them."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple, Protocol, Self

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from kesheng.accounts.staff import Staff
from kesheng.store.case_schema import CaseRow
from kesheng.store.course_schema import TaughtRow
from kesheng.store.schema import CourseRow, UserRow

_TITLE = func.trim(CourseRow.name + " " + CourseRow.section)


class Named(Protocol):
    @property
    def term(self) -> str: ...

    @property
    def name(self) -> str: ...

    @property
    def section(self) -> str: ...


class ClassName(NamedTuple):
    term: str
    title: str

    @classmethod
    def of(cls, course: Named) -> Self:
        return cls(course.term, f"{course.name} {course.section}".strip())


def taught_by(session: Session, user_id: str | None) -> set[ClassName]:
    if user_id is None:
        return set()
    is_theirs = (CourseRow.teacher_id == user_id) | (CourseRow.colleague_id == user_id)
    now = select(CourseRow.term, _TITLE).where(is_theirs)
    before = select(TaughtRow.term, TaughtRow.title).filter_by(user_id=user_id)
    return {ClassName(*row) for row in session.execute(now.union(before))}


def teachers_in(session: Session, terms: Collection[str]) -> defaultdict[ClassName, set[str]]:
    """Return the ids of all who teach or have taught each class."""
    now = select(CourseRow.term, _TITLE, CourseRow.teacher_id, CourseRow.colleague_id)
    found = _remembered(session, terms)
    for term, title, *user_ids in session.execute(now.where(CourseRow.term.in_(terms))):
        found[ClassName(term, title)].update(filter(None, user_ids))
    return found


def remember_teachers(session: Session, *changes: tuple[ClassName, ClassName]) -> None:
    """Call it before courses lose a teacher or change their name, with each one's old and new."""
    teachers = teachers_in(session, {old.term for old, _new in changes})
    _remember(
        session,
        {(name, user) for names in changes for name in names for user in teachers[names[0]]},
    )


def add_teacher(session: Session, user_id: str, course: CourseRow) -> None:
    """A newcomer is also kept from the cases that were opened under the course's former names."""
    named = select(CaseRow.term, CaseRow.course_title).filter_by(course_id=course.id).distinct()
    former = {ClassName(*row) for row in session.execute(named)}
    _remember(session, {(name, user_id) for name in (ClassName.of(course), *former)})


def has_another_reviewer(session: Session, user_ids: Collection[str], asker: Staff) -> bool:
    """Counting one of these as a class's teacher would keep its reports from them."""
    others = select(UserRow).where(UserRow.id.in_(user_ids), UserRow.id != asker.user_id)
    return any(Staff.of(user).is_reviewer for user in session.scalars(others))


def _remembered(session: Session, terms: Collection[str]) -> defaultdict[ClassName, set[str]]:
    rows = select(TaughtRow.term, TaughtRow.title, TaughtRow.user_id)
    found = defaultdict(set)
    for term, title, user_id in session.execute(rows.where(TaughtRow.term.in_(terms))):
        found[ClassName(term, title)].add(user_id)
    return found


def _remember(session: Session, taught: Collection[tuple[ClassName, str]]) -> None:
    known = _remembered(session, {name.term for name, _user in taught})
    new = [name._asdict() | {"user_id": user} for name, user in taught if user not in known[name]]
    if new:
        session.execute(insert(TaughtRow), new)
