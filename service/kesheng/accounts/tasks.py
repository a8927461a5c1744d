"""Long work that a member of staff starts and then follows. It happens whole, or not at all."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import TypeAdapter
from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.accounts.staff import Staff
from kesheng.errors import Conflict, KeshengError, NotFound
from kesheng.store.database import Database, DatabaseUnavailable
from kesheng.store.locks import get_row
from kesheng.store.schema import Status, TaskFileRow, TaskRow, utc_now

KEPT_FOR = timedelta(days=1)
MAX_UNFINISHED_EACH = 5  # each may hold a file of 20 MB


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
    def finishing(self, product: bytes = b"", **outcome: object) -> Iterator[Session]:
        """Open the transaction in which the work takes effect. Only one attempt gets to."""
        with self.database.writing() as session:
            row = _end(session, self.id, Status.DONE, product)
            row.outcome = outcome
            yield session
        self.database.scrub()


def start(
    database: Database, staff: Staff, kind: jobs.Kind, data: bytes = b"", **options: object
) -> str:
    """Return the new task's id. `data` is erased when the task ends."""
    with database.writing_in_bulk() as session:
        is_own = TaskRow.staff["username"].as_string() == staff.username
        unfinished = select(func.count()).where(is_own, TaskRow.status == Status.PENDING)
        if session.scalars(unfinished).one() >= MAX_UNFINISHED_EACH:
            raise Conflict(
                "You have {count} unfinished tasks. Wait for one to end.", count=MAX_UNFINISHED_EACH
            )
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
        row = session.get(TaskRow, task_id)
    if row is None or row.staff["username"] != staff.username:
        raise NotFound("No task of yours has this id. A task is kept for a day.")
    return row


def product(database: Database, staff: Staff, task_id: str) -> bytes:
    """Return the file that a task made, which is empty until the task is done."""
    is_done = follow(database, staff, task_id).status is Status.DONE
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
    with suppress(_Ended), database.writing() as session:
        _end(session, task_id, Status.FAILED, b"").failure = error.message


def erase_an_expired_task(database: Database, now: datetime) -> None:
    with database.reading() as session:
        task_id = session.scalar(select(TaskRow.id).where(TaskRow.expires_at <= now).limit(1))
    if task_id:
        with database.writing_in_bulk() as session:
            session.execute(delete(TaskRow).filter_by(id=task_id))


def _end(session: Session, task_id: str, status: Status, product: bytes) -> TaskRow:
    row = get_row(session, TaskRow, task_id)
    if row is None or row.status is not Status.PENDING:
        raise _Ended
    row.status = status
    session.execute(update(TaskFileRow).filter_by(task_id=task_id).values(data=product))
    return row
