"""Reading the audit log: who may see which entries, in which words, and how they are found."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, false, or_, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from kesheng.accounts import audit
from kesheng.accounts.audit import PAGE_SIZE, Action
from kesheng.accounts.erasures import ACTOR as RETENTION
from kesheng.accounts.staff import COMMAND_LINE, MANAGERS, Staff
from kesheng.accounts.users import as_username
from kesheng.chinese import in_chinese
from kesheng.errors import BadInput, Message
from kesheng.store.course_schema import TaughtRow
from kesheng.store.database import Database
from kesheng.store.locks import is_postgres
from kesheng.store.schema import AuditRow, CourseRow, UserRow

MAX_WORDS = 8
EXPORTED_AT_A_TIME = 5000

# Their times would tell a reader who teaches that a report had come from that class.
_OF_CASES = frozenset({Action.READ_FLAGGED, Action.REVIEW, Action.RAISE_CASE})
# An alert makes a handler sign in, so even that is kept from the head.
_OF_SIGNING_IN = {
    Action.SIGN_IN,
    Action.SET_PASSWORD,
    Action.END_PASSWORD,
    Action.UNLOCK_FORMER_ACCOUNT,
}
_OF_THE_OFFICE = set(Action) - _OF_CASES - _OF_SIGNING_IN
_PROGRAMS = {
    COMMAND_LINE.username: Message.of("The command line"),
    RETENTION: Message.of("Retention"),
}


@dataclass(frozen=True)
class Search:
    person: str = ""  # part of a name or a username
    action: str = ""
    words: str = ""  # each is in the action or the subject, in either language
    first_day: date | None = None
    last_day: date | None = None

    def __str__(self) -> str:
        days = f"{self.first_day or ''}…{self.last_day or ''}".removesuffix("…")
        return " ".join(filter(None, (self.person, self.words, days)))


class Entry(NamedTuple):
    id: int
    at: datetime
    actor: str  # the username at the time
    action: str
    subject: str
    subject_in_chinese: str | None
    name: str | None  # of the account as it is now, which may have been renamed or merged

    @property
    def program(self) -> Message | None:
        """Name what acted, if that was no person."""
        if self.name is None and self.actor.startswith("(token "):
            return Message.of("API token {id}", id=self.actor.removeprefix("(token ").rstrip(")"))
        return None if self.name else _PROGRAMS.get(self.actor)


EVERYTHING = Search()


def actions_for(staff: Staff) -> list[Action]:
    return [each for each in Action if staff.is_administrator or each in _OF_THE_OFFICE]


def entries(
    database: Database, staff: Staff, search: Search = EVERYTHING, before_id: int | None = None
) -> list[Entry]:
    """Return a page of the log, the newest entry first."""
    return _page(database, _conditions(database, staff, search), before_id, PAGE_SIZE)


def export(database: Database, staff: Staff, search: Search) -> Iterator[list[Entry]]:
    """Record the export at once, and give all that is found in batches, as they are asked for."""
    conditions = _conditions(database, staff, search)
    with database.writing() as session:
        action = Message(search.action if search.action in list(Action) else "")
        asked = Message.of("{action} {search}", action=action, search=search)
        audit.record(session, staff, Action.EXPORT_LOG, asked)

    def batches() -> Iterator[list[Entry]]:
        before_id = None
        while batch := _page(database, conditions, before_id, EXPORTED_AT_A_TIME):
            yield batch
            before_id = batch[-1].id

    return batches()


def _page(
    database: Database, conditions: Sequence[ColumnElement[bool]], before_id: int | None, size: int
) -> list[Entry]:
    """Nothing is counted or skipped, so the last page costs what the first does."""
    columns = (getattr(AuditRow, name) for name in Entry._fields if name != "name")
    query = select(*columns, UserRow.name).outerjoin(UserRow, UserRow.id == AuditRow.user_id)
    query = query.where(*conditions).order_by(AuditRow.id.desc()).limit(size)
    with database.reading() as session:
        found = session.execute(query.where(AuditRow.id < before_id) if before_id else query)
        return list(map(Entry._make, found))


def _conditions(database: Database, staff: Staff, search: Search) -> list[ColumnElement[bool]]:
    staff.require(*MANAGERS)
    with database.reading() as session:
        return [*_in_sight(session, staff), *_wanted(session, search)]


def _in_sight(session: Session, staff: Staff) -> Iterator[ColumnElement[bool]]:
    if staff.is_administrator:
        teachers = CourseRow.teacher_id, CourseRow.colleague_id, TaughtRow.user_id
        has_taught = or_(*(exists().where(each == staff.user_id) for each in teachers))
        if staff.user_id and session.scalar(select(has_taught)):
            yield AuditRow.action.not_in(_OF_CASES)
        return
    yield AuditRow.is_by_office & AuditRow.action.in_(_OF_THE_OFFICE)
    if staff.departments:
        people = map(Staff.of, session.scalars(select(UserRow)))
        under = [each.user_id for each in people if staff.serves_all(each.departments)]
        yield AuditRow.user_id.in_(under)


def _wanted(session: Session, search: Search) -> Iterator[ColumnElement[bool]]:
    def has(column: InstrumentedAttribute[str | None], word: str) -> ColumnElement[bool]:
        # SQLite ignores case by itself, and lowering each row would double the time.
        contains = column.icontains if is_postgres(session) else column.contains
        return contains(word, autoescape=True)

    words = search.words.casefold().split()
    if len(words) > MAX_WORDS or len(search.person + search.words) > 200:
        raise BadInput("Search for fewer words.")
    if person := search.person.strip():
        username = as_username(person)
        named = select(UserRow.id).where(
            has(UserRow.name, person) | has(UserRow.username, username)
        )
        programs = [actor for actor, name in _PROGRAMS.items() if _says(name.text, person)]
        is_program = AuditRow.actor.in_(programs) if programs else false()
        yield or_(AuditRow.user_id.in_(named), has(AuditRow.actor, username), is_program)
    if search.action:
        yield AuditRow.action == search.action
    for word in words:
        is_action = AuditRow.action.in_([each for each in Action if _says(each, word)])
        yield or_(is_action, has(AuditRow.subject, word), has(AuditRow.subject_in_chinese, word))
    if search.first_day:
        yield AuditRow.at >= datetime.combine(search.first_day, time.min).astimezone()
    if search.last_day:
        yield AuditRow.at <= datetime.combine(search.last_day, time.max).astimezone()


def _says(english: str, word: str) -> bool:
    return word.casefold() in f"{english} {in_chinese(english)}".casefold()
