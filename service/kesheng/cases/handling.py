"""What a handler reads of cases, and does with them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.cases.handlers import DECIDING, has_named_handlers, readable_by
from kesheng.cases.history import add_entry, entries_of
from kesheng.errors import BadInput, Conflict, Forbidden, NotFound
from kesheng.paging import Page, paged
from kesheng.store.case_schema import (
    OPEN_STATES,
    CaseEntryRow,
    CaseKind,
    CaseRow,
    CaseState,
    Event,
)
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, utc_now
from kesheng.text.masking import mask

CASES_PER_PAGE = 50
MAX_NOTE_CHARACTERS = 4000
URGENT_CONCERNS = frozenset({"danger", "self_harm"})
_STATE_AFTER = {
    Event.TAKEN: CaseState.IN_HAND,
    Event.CLOSED: CaseState.CLOSED,
    Event.FALSE_ALARM: CaseState.FALSE_ALARM,
}


class Case(NamedTuple):
    row: CaseRow
    entries: Sequence[CaseEntryRow]
    can_reply: bool = False  # its author has a receipt that still opens

    def words_of(self, entry: CaseEntryRow) -> str:
        """A student who asks for help may have left a way to be reached, so that is unmasked."""
        is_masked = entry.event is Event.STATEMENT and self.row.kind is not CaseKind.REPORT
        return mask(entry.text) if is_masked else entry.text


class Workload(NamedTuple):
    open_count: int
    unseen_count: int  # of those that call for an alert
    by_course: Counter[str | None]
    goes_to_administrators: bool  # every report does, as no handler is named
    stand_in_count: int  # open cases that this administrator has for want of a handler


def workload(database: Database, staff: Staff) -> Workload:
    """Every page asks this, so the database does the counting."""
    counts = func.count().label("total"), func.count(CaseRow.alert_at).label("unseen")
    groups = select(CaseRow.course_id, *DECIDING, *counts).where(CaseRow.state.in_(OPEN_STATES))
    with database.reading() as session:
        found = session.execute(groups.group_by(CaseRow.course_id, *DECIDING))
        readable, by_course = (
            list(filter(readable_by(session, staff), found)),
            Counter[str | None](),
        )
        for group in readable:
            by_course[group.course_id] += group.total
        unseen = sum(group.unseen for group in readable)
        stand_in_count = sum(
            group.total
            for group in readable
            if group.kind is not CaseKind.INSULT and not staff.handles(group.department)
        )
        has_nobody = not has_named_handlers(session)
        return Workload(by_course.total(), unseen, by_course, has_nobody, stand_in_count)


def list_cases(
    database: Database, staff: Staff, *, ended: bool = False, page_number: int = 1
) -> tuple[list[Case], Page]:
    """Return a page of the asker's open cases, the most urgent first, or of those that ended."""
    if not staff.is_reviewer:
        raise Forbidden("Your role does not allow this.")
    is_open = CaseRow.state.in_(OPEN_STATES)
    wanted = select(CaseRow).where(~is_open if ended else is_open)
    with database.reading() as session:
        found = session.scalars(wanted.order_by(CaseRow.opened_on.desc(), CaseRow.id))
        rows = list(filter(readable_by(session, staff), found))
        rows, page = paged(
            rows if ended else sorted(rows, key=_urgency), page_number, CASES_PER_PAGE
        )
        cases = [Case(row, entries_of(session, row.id)) for row in rows]
    if cases:
        with database.writing() as session:
            audit.record(session, staff, audit.Action.READ_FLAGGED)
    return cases, page


def read_case(database: Database, staff: Staff, case_id: str) -> Case:
    """Reading it ends its alerts, and its history says who first did."""
    with database.writing() as session:
        row = case_for(session, staff, case_id)
        has_seen = any(each.actor == staff.name for each in entries_of(session, row.id))
        if row.alert_at or not has_seen:
            add_entry(session, row, Event.SEEN, staff=staff)
        row.alert_at = None
        # Never with the course: its teacher may be an administrator, who can read this log.
        audit.record(session, staff, audit.Action.READ_FLAGGED)
        return Case(row, entries_of(session, row.id), _has_receipt(session, row))


def write(database: Database, staff: Staff, case_id: str, event: Event, text: str) -> None:
    """Add a note for other handlers, or a reply that the author reads through their receipt."""
    if not (text := text.strip().replace("\r\n", "\n")):
        raise BadInput("Write something first.")
    if len(text) > MAX_NOTE_CHARACTERS:
        raise BadInput("Write at most {limit:,} characters.", limit=MAX_NOTE_CHARACTERS)
    with database.writing() as session:
        row = case_for(session, staff, case_id)
        if event is Event.REPLY and not _has_receipt(session, row):
            raise Conflict("No receipt leads to this case, so nobody could read a reply.")
        add_entry(session, row, event, text, staff=staff)
        if row.state not in OPEN_STATES:
            row.closed_at = utc_now()  # so that these words are erased in their turn
        audit.record(session, staff, audit.Action.REVIEW)


def decide(session: Session, staff: Staff, case_id: str, event: Event, revision: int) -> CaseRow:
    """`revision` is that of the page on which the handler decided."""
    row = case_for(session, staff, case_id)
    if row.revision != revision:
        raise Conflict("This case changed meanwhile, so nothing was done. Read its history first.")
    if event in _STATE_AFTER:
        row.before = {"state": row.state, "owner_id": row.owner_id}
        row.state, row.owner_id = _STATE_AFTER[event], staff.user_id
    elif event is Event.UNDONE and row.before:
        row.state, row.owner_id = CaseState(row.before["state"]), row.before["owner_id"]
        row.before = None
    else:
        raise BadInput("That decision does not fit this case.")
    row.closed_at = None if row.state in OPEN_STATES else utc_now()
    row.revision, row.alert_at = revision + 1, None
    add_entry(session, row, event, staff=staff)
    audit.record(session, staff, audit.Action.REVIEW)
    return row


def case_for(session: Session, staff: Staff, case_id: str) -> CaseRow:
    """Someone who may not read a case is not told that it exists."""
    row = get_row(session, CaseRow, case_id)
    if row is None or not readable_by(session, staff)(row):
        raise NotFound("This case is not there, or is not one of yours.")
    return row


def _has_receipt(session: Session, case: CaseRow) -> bool:
    comments = session.scalars(select(CommentRow).filter_by(case_id=case.id, withdrawn=False))
    return any(not comment.lesson.imported for comment in comments)


def _urgency(case: CaseRow) -> tuple[bool, bool, bool]:
    is_routine = URGENT_CONCERNS.isdisjoint(case.concerns)
    return case.kind is CaseKind.INSULT, is_routine, case.alert_at is None
