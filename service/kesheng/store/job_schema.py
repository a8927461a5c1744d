"""The tables of waiting jobs, and of the workers that take them."""

from datetime import datetime

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from kesheng.store.schema import (
    Row,
    utc_now,
)


class JobRow(Row):
    """With SQLite, jobs wait here. With PostgreSQL they are in Procrastinate's tables."""

    __tablename__ = "jobs"
    # An id is never used again, or a worker that comes late could finish another job by it.
    __table_args__ = (Index(None, "renewed_at", "kind", "place"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    subject: Mapped[str]
    place: Mapped[int]  # the lowest runs first
    attempts: Mapped[int] = mapped_column(default=0)  # that have failed
    deferred_at: Mapped[datetime] = mapped_column(default=utc_now)
    renewed_at: Mapped[datetime | None]  # by the worker that has it, if one does


class WorkerRow(Row):
    """Each recognition process says here that it lives, and how fast it is."""

    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[datetime]
    audio_s_per_s: Mapped[float]
