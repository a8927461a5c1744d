"""Long work that a member of staff starts and then follows. It happens whole, or not at all."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.accounts.staff import Staff
from kesheng.errors import Ambiguous, BadInput, Conflict, KeshengError, NotFound
from kesheng.store.database import Database, DatabaseUnavailable
from kesheng.store.locks import get_row
from kesheng.store.schema import Status, TaskFileRow, TaskRow, utc_now
from kesheng.tables.account import Account, Use

KEPT_FOR = timedelta(days=1)
# A task that can be done again with other options still has its file, unmasked, so it goes sooner.
CHANGEABLE_FOR = timedelta(hours=1)
MAX_UNFINISHED_EACH = 5  # each may hold a file of 20 MB, and so may as many changeable ones

_IS_CHANGEABLE = TaskRow.outcome["is_changeable"].as_boolean()


class Outdated(Exception):
    """What a task has read is no longer so, and it must start over."""


class _Ended(Exception):
    """Another attempt at the task has ended it, or it has expired."""


@dataclass(frozen=True)
class Task:
    """The job that performs a task gets this much of it."""

    database: Database
    id: str
    staff: Staff
    options: dict[str, Any]
    data: bytes

    @property
    def file(self) -> tuple[BinaryIO, Path]:
        """Give `data` as a file, with its name. On disk it could outlive a killed process."""
        return BytesIO(self.data), Path(self.options["file_name"])

    def report(self, progress: float) -> None:
        with self.database.writing() as session:
            session.execute(update(TaskRow).filter_by(id=self.id).values(progress=progress))

    @contextmanager
    def finishing(
        self, product: bytes = b"", *, is_changeable: bool = False, **outcome: object
    ) -> Iterator[Session]:
        """Open the transaction in which the work takes effect. Only one attempt gets to."""
        with self.database.writing() as session:
            _end(session, self.id, Status.DONE, outcome, None if is_changeable else product)
            yield session
        self.database.scrub()


def start(
    database: Database, staff: Staff, kind: jobs.Kind, data: bytes = b"", **options: object
) -> str:
    """Return the new task's id. `data` is erased when the task ends, unless it is changeable."""
    with database.writing_in_bulk() as session:
        is_own = _is_own(staff)
        unfinished = select(func.count()).where(is_own, TaskRow.status == Status.PENDING)
        if session.scalars(unfinished).one() >= MAX_UNFINISHED_EACH:
            raise Conflict(
                "You have {count} unfinished tasks. Wait for one to end.", count=MAX_UNFINISHED_EACH
            )
        changeable = select(TaskRow.id).where(is_own, _IS_CHANGEABLE)
        oldest = changeable.order_by(TaskRow.expires_at.desc()).offset(MAX_UNFINISHED_EACH)
        session.execute(delete(TaskRow).where(TaskRow.id.in_(session.scalars(oldest).all())))
        row = TaskRow(
            kind=kind.name, staff=asdict(staff), options=options, expires_at=utc_now() + KEPT_FOR
        )
        session.add(row)
        session.flush()
        session.add(TaskFileRow(task_id=row.id, data=data))
        jobs.defer(session, kind, row.id)
    return row.id


def follow(database: Database, staff: Staff, task_id: str) -> TaskRow:
    """Only the one who started a task may see it."""
    with database.reading() as session:
        row = session.scalar(select(TaskRow).filter_by(id=task_id).where(_is_own(staff)))
    if row is None:
        raise NotFound("No task of yours has this id. A task is kept for a day at most.")
    return row


def latest(database: Database, staff: Staff, **outcome: str) -> TaskRow | None:
    """Find the task of one's own that had this outcome, if it is still kept."""
    alike = (TaskRow.outcome[key].as_string() == value for key, value in outcome.items())
    with database.reading() as session:
        return session.scalar(select(TaskRow).where(_is_own(staff), *alike))


def account_of(row: TaskRow) -> Account | None:
    stored = (row.outcome or {}).get("account")
    return TypeAdapter(Account).validate_python(stored) if stored else None


def read_again(
    database: Database,
    staff: Staff,
    task_id: str,
    uses: Mapping[int, Use],
    sheet: str | None,
    *,
    hidden_rows: bool,
) -> str:
    """Start a changeable task anew, with other uses of the numbered columns or on another sheet.

    The new task finds this one's outcome in its option `earlier`. Return its id.
    """
    row = follow(database, staff, task_id)
    earlier = {key: value for key, value in (row.outcome or {}).items() if key != "account"}
    changes = {"earlier": earlier, "uses": uses, "sheet": sheet, "hidden_rows": hidden_rows}
    if row.status is not Status.DONE:
        raise Conflict("The file is no longer kept. Import it again.")
    if sheet != row.options.get("sheet"):
        changes |= {"uses": {}, "column": None}
    return _start_again(database, staff, row, changes)


def answer(database: Database, staff: Staff, task_id: str, chosen: Sequence[str]) -> str:
    """Start a task that asked a question again, with the answer as an option."""
    row = follow(database, staff, task_id)
    question = (row.outcome or {}).get("question")
    if not (question and chosen and set(chosen) <= set(question["choices"])):
        raise BadInput("Choose one of the options.")
    changes = {question["option"]: list(chosen) if question["takes_several"] else chosen[0]}
    if question["option"] == "uses":  # each answer settles one column, as NUMBER=USE
        changes["uses"] = row.options.get("uses", {}) | dict([chosen[0].split("=")])
    changes[f"{question['option']}_choices"] = question["choices"]
    new_id = _start_again(database, staff, row, changes)
    with database.writing() as session:
        session.execute(delete(TaskRow).filter_by(id=task_id))
    return new_id


def cancel(database: Database, staff: Staff, kind: jobs.Kind) -> None:
    """End the asker's unfinished tasks of this kind, with no effect."""
    with database.writing() as session:
        unfinished = delete(TaskRow).filter_by(kind=kind.name, status=Status.PENDING)
        session.execute(unfinished.where(_is_own(staff)))


def erase_tasks_of(session: Session, user_id: str) -> None:
    session.execute(delete(TaskRow).where(TaskRow.staff["user_id"].as_string() == user_id))


def confirm(database: Database, staff: Staff, task_id: str, agreed: Sequence[str]) -> None:
    """Run a task that ended in a preview once more, with the option `agreed`.

    A task that is running, or has taken effect, is left alone: the form was sent twice.
    """
    follow(database, staff, task_id)
    with database.writing() as session:
        row = get_row(session, TaskRow, task_id)
        if row and row.status is Status.DONE and (row.outcome or {}).get("awaits_consent"):
            row.status, row.progress, row.outcome = Status.PENDING, 0, None
            row.staff, row.options = asdict(staff), row.options | {"agreed": list(agreed)}
            row.expires_at = utc_now() + CHANGEABLE_FOR
            jobs.defer(session, jobs.Kind(row.kind), row.id)


def erase_changeable(session: Session, which: ColumnElement[bool]) -> None:
    session.execute(delete(TaskRow).where(_IS_CHANGEABLE, which))


def product(database: Database, staff: Staff, task_id: str) -> bytes:
    """Return the file that a task made, which is empty until the task is done."""
    row = follow(database, staff, task_id)
    is_done = row.status is Status.DONE and not (row.outcome or {}).get("is_changeable")
    with database.reading() as session:
        return session.get_one(TaskFileRow, task_id).data if is_done else b""


def perform(work: Callable[[Task], None], database: Database, task_id: str) -> None:
    """Run a task's job. `work` ends in `Task.finishing`, or raises the reason why it cannot."""
    with database.reading() as session:
        row = session.get(TaskRow, task_id)
        if row is None or row.status is not Status.PENDING:
            return
        data = session.get_one(TaskFileRow, task_id).data
    staff = TypeAdapter(Staff).validate_python(row.staff)
    while True:
        try:
            work(Task(database, task_id, staff, row.options, data))
        except Outdated:
            continue
        except _Ended:
            pass
        except DatabaseUnavailable:
            raise
        except KeshengError as error:
            fail(database, task_id, error)
        return


def fail(database: Database, task_id: str, error: KeshengError) -> None:
    """End a task with its error or, if a choice would settle that, with its question."""
    outcome = None
    if isinstance(error, Ambiguous) and error.choices:
        question = {"text": error.question, "option": error.option, "choices": error.choices}
        outcome = {"question": question | {"takes_several": error.option == "column"}}
    with suppress(_Ended), database.writing() as session:
        row = _end(session, task_id, Status.FAILED, outcome, None if outcome else b"")
        row.failure = error.message


def erase_an_expired_task(database: Database, now: datetime) -> None:
    with database.reading() as session:
        task_id = session.scalar(select(TaskRow.id).where(TaskRow.expires_at <= now).limit(1))
    if task_id:
        with database.writing_in_bulk() as session:
            session.execute(delete(TaskRow).filter_by(id=task_id))


def _start_again(database: Database, staff: Staff, row: TaskRow, changes: dict[str, Any]) -> str:
    kept = select(TaskFileRow.data).join(TaskRow).filter_by(id=row.id)
    with database.reading() as session:
        data = session.scalar(kept.where(_IS_CHANGEABLE, TaskRow.expires_at > utc_now()))
    if data is None:
        raise Conflict("The file is no longer kept. Import it again.")
    options = {name: value for name, value in row.options.items() if name != "agreed"}
    return start(database, staff, jobs.Kind(row.kind), data, **options | changes)


def _is_own(staff: Staff) -> ColumnElement[bool]:
    """A username can pass to someone else, so it serves only where there is no account."""
    owner: ColumnElement[str] = TaskRow.staff[
        "user_id" if staff.user_id else "username"
    ].as_string()
    return owner == (staff.user_id or staff.username)


def _end(
    session: Session,
    task_id: str,
    status: Status,
    outcome: Mapping[str, object] | None,
    product: bytes | None,
) -> TaskRow:
    """The `product` takes the place of the task's file. With None, that stays for a while."""
    row = get_row(session, TaskRow, task_id)
    if row is None or row.status is not Status.PENDING:
        raise _Ended
    row.status = status
    if product is None:
        outcome = {**(outcome or {}), "is_changeable": True}
        row.expires_at = min(row.expires_at, utc_now() + CHANGEABLE_FOR)
    else:
        session.execute(update(TaskFileRow).filter_by(task_id=task_id).values(data=product))
    if outcome is not None:
        row.outcome = dict(outcome)
    return row
