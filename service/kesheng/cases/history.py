"""Opening a case, and adding to its history."""

from collections.abc import Iterable, Sequence
from datetime import datetime, time
from typing import NamedTuple, Self

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from kesheng.accounts.staff import Staff
from kesheng.store.case_schema import (
    OPEN_STATES,
    CaseEntryRow,
    CaseKind,
    CaseRow,
    CaseState,
    Event,
)
from kesheng.store.schema import CourseRow, utc_now


class Subject(NamedTuple):
    """This is what a case is about, which decides who may not read it."""

    source: str
    department: str
    term: str
    course_title: str
    teacher_name: str
    course_id: str | None = None
    teacher_id: str | None = None

    @classmethod
    def of(cls, course: CourseRow, source: str) -> Self:
        name = course.teacher.name if course.teacher else ""
        about = course.department, course.term, course.title, name
        return cls(source, *about, course.id, course.teacher_id)


def open_case(session: Session, kind: CaseKind, subject: Subject) -> CaseRow:
    case = CaseRow(kind=kind, opened_on=_today(), **subject._asdict())
    session.add(case)
    session.flush()
    return case


def add_concerns(case: CaseRow, concerns: Iterable[str]) -> None:
    added = set(concerns).difference(case.concerns)
    case.concerns = sorted({*case.concerns, *added})
    if added and case.alert_at:  # it may now be urgent, so it does not wait for the next reminder
        case.alert_at = utc_now()


def add_entry(
    session: Session,
    case: CaseRow,
    event: Event,
    text: str = "",
    *,
    staff: Staff | None = None,
    comment_id: str | None = None,
) -> None:
    """The caller holds the case's lock. Without `staff`, it is the author who did this."""
    earlier = session.scalars(select(func.count()).where(CaseEntryRow.case_id == case.id)).one()
    entry = CaseEntryRow(case_id=case.id, position=earlier, event=event, text=text)
    entry.at, entry.actor = (utc_now(), staff.name) if staff else (_today(), None)
    entry.comment_id = comment_id
    session.add(entry)
    if staff is None:
        case.revision += 1  # so that nobody closes it over words that they have not read


def set_statement(session: Session, case: CaseRow, event: Event, text: str, source_id: str) -> bool:
    """Have the case say what a comment or a response now says, and return whether that is new."""
    stated = select(CaseEntryRow).filter_by(case_id=case.id, event=event, comment_id=source_id)
    if (statement := session.scalar(stated)) is None:
        add_entry(session, case, event, text, comment_id=source_id)
    elif statement.text == text:
        return False
    else:
        statement.text = text
        add_entry(session, case, Event.CORRECTION)
    return True


def call_for_attention(case: CaseRow, at_least: CaseKind = CaseKind.INSULT) -> None:
    """Reopen it if need be, and alert the handlers until one of them has seen it."""
    case.kind = min(case.kind, at_least, key=list(CaseKind).index)
    if case.state not in OPEN_STATES:
        case.state = CaseState.IN_HAND if case.owner_id else CaseState.NEW
        case.closed_at = case.before = None
    if case.kind is not CaseKind.INSULT and case.alert_at is None:
        case.alert_at, case.alerts_sent = utc_now(), 0


def entries_of(session: Session, case_id: str) -> Sequence[CaseEntryRow]:
    entries = select(CaseEntryRow).filter_by(case_id=case_id)
    return session.scalars(entries.order_by(CaseEntryRow.position)).all()


def withdraw_words(session: Session, case: CaseRow, comment_id: str) -> None:
    """Erase all that was said through one receipt. The history says that it was withdrawn."""
    theirs = update(CaseEntryRow).filter_by(case_id=case.id, comment_id=comment_id)
    session.execute(theirs.values(text="", comment_id=None))
    add_entry(session, case, Event.WITHDRAWAL)
    if not any(each.text and not each.actor for each in entries_of(session, case.id)):
        case.alert_at = None


def _today() -> datetime:
    return datetime.combine(utc_now().astimezone().date(), time()).astimezone()
