"""Reads the records that a timetable is compared with, and writes the changes to them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from sqlalchemy import Dialect, delete, select, update
from sqlalchemy.orm import Session

from kesheng.accounts import audit, tasks, users
from kesheng.accounts.staff import Staff
from kesheng.courses import timetable_rosters
from kesheng.courses.catalogue import lock_new_courses
from kesheng.courses.classes import ClassName, add_teacher, remember_teachers
from kesheng.courses.corrections import set_private_aside
from kesheng.courses.timetable_cells import is_nobody
from kesheng.courses.timetable_changes import Course, CourseChange, Teacher, TeacherChange
from kesheng.errors import Message
from kesheng.store.bulk import is_among, packed_insert
from kesheng.store.case_schema import CaseRow
from kesheng.store.references import COURSE_IS_ON_RECORD, course_has_content
from kesheng.store.roster_schema import RosterRow
from kesheng.store.schema import AuditRow, CourseRow, FormerAccountRow, Role, TokenRow, UserRow


@dataclass(frozen=True)
class Records:
    terms: tuple[str, ...]
    teachers: dict[str, Teacher]  # every account
    courses: dict[str, Course]  # of those terms
    with_content: set[str]  # the ids of those that have anything in them
    with_work: set[str]  # and of those that have more than a roster, and so keep their teacher
    in_use: set[str]  # the ids of the accounts that somebody has taken up
    privileged: set[str]  # and of those that are more than a teacher's
    teaching: set[tuple[str, str, str]]  # each teacher's id, with a term and a department

    @cached_property
    def ids_by_username(self) -> dict[str, str]:
        return {teacher.username: teacher.id for teacher in self.teachers.values()}

    def why_fixed(self, staff: Staff, teacher: Teacher) -> Message | None:
        """Say why this importer may not rename an account: whoever has its username gets in."""
        if teacher.id in self.privileged:
            return Message.of("This account is more than a teacher's.")
        if teacher.id in self.in_use and not staff.is_administrator:
            return Message.of("This account is in use.")
        if not all(map(staff.oversees, {teacher.department, *self._taught_in[teacher.id]})):
            return Message.of("This teacher also belongs to a department that you do not oversee.")
        return None

    @cached_property
    def _taught_in(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for teacher_id, _, department in self.teaching:
            found[teacher_id].add(department)
        return found

    def placeholder_ids(self) -> set[str]:
        """Find the accounts that earlier imports made of words such as 待定."""
        idle = self.teachers.keys() - self.in_use - self.privileged
        return {each for each in idle if is_nobody(self.teachers[each].name)}


def read_records(session: Session, terms: Collection[str]) -> Records:
    rows = session.connection().execute
    accounts = select(*(getattr(UserRow, name) for name in Teacher._fields))
    courses = select(*(getattr(CourseRow, name) for name in Course._fields))
    in_terms = CourseRow.term.in_(terms) & ~CourseRow.is_deleted
    is_in_use = UserRow.password_hash.is_not(None) | (UserRow.school_number != "")
    is_in_use |= UserRow.id.in_(select(FormerAccountRow.kept_id))
    is_privileged = UserRow.handles_cases | (UserRow.role != Role.TEACHER)
    teaching = select(CourseRow.teacher_id, CourseRow.term, CourseRow.department).distinct()
    teaching = teaching.where(COURSE_IS_ON_RECORD)
    return Records(
        tuple(sorted(terms)),
        {row.id: Teacher(*row) for row in rows(accounts.order_by(UserRow.username))},
        {row.id: Course(*row) for row in rows(courses.where(in_terms).order_by(CourseRow.id))},
        set(rows(select(CourseRow.id).where(in_terms, course_has_content())).scalars()),
        set(rows(select(CourseRow.id).where(in_terms, course_has_content(RosterRow))).scalars()),
        set(rows(select(UserRow.id).where(is_in_use)).scalars()),
        set(rows(select(UserRow.id).where(is_privileged)).scalars()),
        {(teacher, term, where) for teacher, term, where in rows(teaching) if teacher},
    )


def writer(
    dialect: Dialect,
    staff: Staff,
    records: Records,
    courses: Sequence[CourseChange],
    teachers: Sequence[TeacherChange],
) -> Callable[[Session], None]:
    """Prepare the changes outside the transaction. They are made only if `records` still holds."""
    pack, among = partial(packed_insert, dialect), partial(is_among, dialect)
    teachers = [each for each in teachers if each.before != each.after]
    gone_courses = [each.record.id for each in courses if not each.after]
    gone_teachers = [each.record.id for each in teachers if not each.after]
    touched = among(CourseRow.id, [each.before.id for each in courses if each.before])
    lock = select(CourseRow.id).where(touched).order_by(CourseRow.id).with_for_update()
    entries = [
        audit.columns_of(staff, audit.Action.RENAME_USER, f"{before.label} → {after.label}")
        if after
        else audit.columns_of(staff, audit.Action.DELETE, before.label)
        for before, after, _ in teachers
        if before
    ]
    renamed = [
        (ClassName.of(old), ClassName.of(new or old))
        for _, old, new, _ in courses
        if old
        and (not new or (ClassName.of(old), old.teacher_id) != (ClassName.of(new), new.teacher_id))
    ]
    newcomers = {
        new.id: new.teacher_id
        for _, old, new, _ in courses
        if old and new and new.teacher_id and new.teacher_id != old.teacher_id
    }
    nobodies = {None, *records.placeholder_ids()}
    vacated = [
        old.id
        for _, old, new, _ in courses
        if old
        and (not new or (old.teacher_id != new.teacher_id and old.teacher_id not in nobodies))
    ]
    is_vacated = among(CourseRow.id, vacated)
    with_cases = select(CourseRow).where(
        among(CourseRow.id, list(newcomers)), CourseRow.id.in_(select(CaseRow.course_id))
    )
    heirs = timetable_rosters.heirs_of(records.courses.values(), courses)
    statements = (
        pack(
            UserRow, [each.after._asdict() for each in teachers if each.after], ["username", "name"]
        ),
        pack(
            CourseRow, [each.after._asdict() for each in courses if each.after], Course._fields[1:]
        ),
        pack(AuditRow, entries),
        delete(CourseRow).where(among(CourseRow.id, gone_courses)),
        # What is kept of a deleted course may still name an account such as 待定.
        update(CourseRow).where(among(CourseRow.teacher_id, gone_teachers)).values(teacher_id=None),
        delete(TokenRow).where(among(TokenRow.user_id, gone_teachers)),
        delete(UserRow).where(among(UserRow.id, gone_teachers)),
    )

    def write(session: Session) -> None:
        users.lock_accounts(session)
        for term in records.terms:
            lock_new_courses(session, term)
        session.execute(lock).all()
        if read_records(session, records.terms) != records:
            raise tasks.Outdated
        remember_teachers(session, *renamed)
        set_private_aside(session, is_vacated)
        for statement in statements:
            session.connection().execute(statement)
        timetable_rosters.pass_on(session, heirs)
        for course in session.scalars(with_cases.execution_options(populate_existing=True)).all():
            add_teacher(session, newcomers[course.id], course)
        for before, after, _ in teachers:
            if before and after and before.name != after.name:
                users.remember_names(session.get_one(UserRow, before.id), before.name)

    return write
