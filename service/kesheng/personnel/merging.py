"""Making one person's two accounts one. The one that stays keeps its own rights and password."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session

from kesheng.accounts import audit, tasks, tokens, users
from kesheng.accounts.staff import Staff
from kesheng.cases.handlers import readable_by
from kesheng.errors import Conflict, NotFound
from kesheng.store.analysis_schema import OUT_OF_SIGHT, AnalysisRow
from kesheng.store.case_schema import CaseRow, CaseState
from kesheng.store.course_schema import TaughtRow
from kesheng.store.database import Database
from kesheng.store.schema import AuditRow, CourseRow, LessonRow, Purpose, Role, UserRow

# Every column that holds an account's id, but for those of tokens, which end with it.
_REFERENCES = (
    *(CaseRow.teacher_id, CaseRow.owner_id, CourseRow.teacher_id, CourseRow.colleague_id),
    *(AnalysisRow.owner_id, AuditRow.user_id, TaughtRow.user_id),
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
        users.lock_accounts(session)
        if session.get(UserRow, going_id) is None:
            return _account(session, kept_id)
        planned = _plan(session, staff, going_id, kept_id)
        if planned.objection:
            raise planned.objection
        going, kept = planned.going, planned.kept
        users.require_another_way_in(session, going)
        tasks.erase_own(session, Staff.of(going))
        tokens.erase_tokens(session, going.id, list(Purpose))
        for column in _REFERENCES:
            session.execute(
                update(column.class_).where(column == going.id).values({column: kept.id})
            )
        with_themselves = update(CourseRow).filter_by(teacher_id=kept.id, colleague_id=kept.id)
        session.execute(with_themselves.values(colleague_id=None))
        users.remember_names(kept, going.name, *going.former_names)
        _settle_owners(session, going, kept)
        subject = f"{users.label(going)} → {users.label(kept)}"
        audit.record(session, staff, audit.Action.MERGE_USERS, subject)
        session.execute(delete(UserRow).filter_by(id=going.id))
        return kept


def _plan(session: Session, staff: Staff, going_id: str, kept_id: str) -> Plan:
    going, kept = _account(session, going_id), _account(session, kept_id)
    is_theirs = (CourseRow.teacher_id == going.id) | (CourseRow.colleague_id == going.id)
    lessons = select(func.count()).where(LessonRow.course_id == CourseRow.id, ~LessonRow.is_hidden)
    theirs = select(CourseRow, lessons.scalar_subquery()).where(is_theirs, ~CourseRow.is_deleted)
    twins = {
        (each.term, each.title): each
        for each in session.scalars(
            select(CourseRow).filter_by(teacher_id=kept.id, is_deleted=False)
        )
    }
    courses = [
        Moving(course, count, twins.get((course.term, course.title)))
        for course, count in session.execute(theirs.order_by(CourseRow.term, CourseRow.name))
    ]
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
