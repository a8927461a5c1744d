"""Making one person's two accounts one. The one that stays keeps its own rights and password."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, select, tuple_, update
from sqlalchemy.orm import Session

from kesheng.accounts import audit, former, tasks, tokens, users
from kesheng.accounts.staff import Staff
from kesheng.cases import teacher_addresses
from kesheng.cases.handlers import readable_by
from kesheng.courses.catalogue import courses_where
from kesheng.courses.corrections import locked_courses
from kesheng.courses.parts import part_of
from kesheng.errors import Conflict, NotFound
from kesheng.feedback.merging import absorb
from kesheng.store.analysis_schema import OUT_OF_SIGHT, AnalysisRow
from kesheng.store.case_schema import CaseRow, CaseState
from kesheng.store.course_schema import TaughtRow
from kesheng.store.database import Database
from kesheng.store.schema import (
    AuditRow,
    CourseRow,
    FormerAccountRow,
    LessonRow,
    Purpose,
    Role,
    UserRow,
)
from kesheng.store.survey_schema import SurveyRow

# Every column that holds an account's id, but for those of tokens, which end with it, and
# those of observations and lectures, which may be private.
_REFERENCES = (
    *(CaseRow.teacher_id, CaseRow.owner_id, CourseRow.teacher_id, CourseRow.colleague_id),
    *(AnalysisRow.owner_id, AuditRow.user_id, TaughtRow.user_id, LessonRow.importer_id),
    *(SurveyRow.owner_id, FormerAccountRow.kept_id),
)


class Moving(NamedTuple):
    course: CourseRow
    lesson_count: int
    twin: CourseRow | None  # the same class, in the account that stays


@dataclass(frozen=True)
class Plan:
    """Nothing here depends on cases, or it would tell the administrator who has one."""

    going: UserRow
    kept: UserRow
    courses: list[Moving]
    analysis_count: int
    objection: Conflict | None


def plan(database: Database, staff: Staff, going_id: str, kept_id: str) -> Plan:
    staff.require(Role.ADMINISTRATOR)
    with database.reading() as session:
        return _plan(session, staff, going_id, kept_id)


def merge(database: Database, staff: Staff, going_id: str, kept_id: str) -> UserRow:
    """Return the account that stays. A repeat does nothing."""
    staff.require(Role.ADMINISTRATOR)
    with database.writing() as session:
        tasks.erase_tasks_of(session, going_id)
        users.lock_accounts(session)
        if session.get(UserRow, going_id) is None:
            return _account(session, kept_id)
        planned = _plan(session, staff, going_id, kept_id)
        if planned.objection:
            raise planned.objection
        going, kept = planned.going, planned.kept
        users.require_another_way_in(session, going)
        _join_twins(session, staff, planned.courses)
        tokens.erase_tokens(session, going.id, list(Purpose))
        former.remember(session, going, kept)
        _move_references(session, going.id, kept.id)
        former.pass_on(session, going.id, kept.id)
        teacher_addresses.pass_on(session, going.id, kept.id)
        users.remember_names(kept, going.name, *going.former_names)
        _settle_owners(session, going, kept)
        subject = f"{users.label(going)} → {users.label(kept)}"
        audit.record(session, staff, audit.Action.MERGE_USERS, subject)
        session.execute(delete(UserRow).filter_by(id=going.id))
        return kept


def _plan(session: Session, staff: Staff, going_id: str, kept_id: str) -> Plan:
    going, kept = _account(session, going_id), _account(session, kept_id)
    courses: list[Moving] = []
    for course in courses_where(session, teacher_id=going.id):
        twin = part_of(session, course, kept.id)
        is_free = all(each.twin is not twin for each in courses)
        lessons = select(func.count()).where(LessonRow.course_id == course.id, ~LessonRow.is_hidden)
        courses.append(Moving(course, session.scalars(lessons).one(), twin if is_free else None))
    on_their_courses = AnalysisRow.course_id.in_([each.course.id for each in courses])
    analyses = select(AnalysisRow.course_id).where(AnalysisRow.stage.not_in(OUT_OF_SIGHT))
    course_ids = session.scalars(
        analyses.where((AnalysisRow.owner_id == going.id) | on_their_courses)
    ).all()
    objection = _objection(staff, going, kept, has_private_analyses=any(course_ids))
    return Plan(going, kept, courses, len(course_ids), objection)


def _objection(
    staff: Staff, going: UserRow, kept: UserRow, *, has_private_analyses: bool
) -> Conflict | None:
    if going is kept:
        return Conflict("Choose two different accounts.")
    if staff.user_id in (going.id, kept.id):
        return Conflict("Another administrator must merge your own account.")
    if going.role is Role.ADMINISTRATOR and kept.role is not Role.ADMINISTRATOR:
        return Conflict("An administrator's account would go. Change its role first.")
    if kept.role is Role.ADMINISTRATOR and has_private_analyses:
        return Conflict(
            "A teacher's own analyses cannot pass to an administrator. "
            "The teacher must delete them first."
        )
    return None


def _join_twins(session: Session, staff: Staff, courses: Sequence[Moving]) -> None:
    pairs = [(course, twin) for course, _count, twin in courses if twin]
    locked_courses(session, staff, *(course.id for pair in pairs for course in pair))
    for pair in pairs:
        # The timetable's stays, with its department.
        source, target = sorted(pair, key=lambda course: course.is_in_timetable)
        try:
            absorb(session, staff, source, target)
        except Conflict as why:
            raise Conflict("{subject}: {detail}", subject=target.title, detail=why) from None


def _move_references(session: Session, going_id: str, kept_id: str) -> None:
    class_name = TaughtRow.term, TaughtRow.title
    is_known = tuple_(*class_name).in_(select(*class_name).filter_by(user_id=kept_id))
    session.execute(delete(TaughtRow).filter_by(user_id=going_id).where(is_known))
    for column in _REFERENCES:
        session.execute(update(column.class_).where(column == going_id).values({column: kept_id}))
    with_themselves = update(CourseRow).filter_by(teacher_id=kept_id, colleague_id=kept_id)
    session.execute(with_themselves.values(colleague_id=None))


def _settle_owners(session: Session, going: UserRow, kept: UserRow) -> None:
    """A case that its owner may no longer read waits for another handler."""
    session.flush()
    may_read = readable_by(session, Staff.of(kept))
    undone_to: ColumnElement[str] = CaseRow.before["owner_id"].as_string()
    theirs = select(CaseRow).where((CaseRow.owner_id == kept.id) | (undone_to == going.id))
    for case in session.scalars(theirs.with_for_update(of=CaseRow)):
        if case.before and case.before["owner_id"] == going.id:
            case.before = case.before | {"owner_id": kept.id}
        if case.state is CaseState.IN_HAND and case.owner_id == kept.id and not may_read(case):
            case.state, case.owner_id, case.before = CaseState.NEW, None, None
            case.revision += 1


def _account(session: Session, user_id: str) -> UserRow:
    user = session.get(UserRow, user_id)
    if user is None:
        raise NotFound("This account is not there. It may have been merged.")
    return user
