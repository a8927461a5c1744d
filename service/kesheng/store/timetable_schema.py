"""The tables of what a timetable would change, and of what it did change."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from kesheng.store.schema import Row, spacer_column, utc_now


class TimetablePreviewRow(Row):
    __tablename__ = "timetable_previews"

    task_id: Mapped[str] = mapped_column(
        ForeignKey("tasks.id", ondelete="CASCADE"), primary_key=True
    )
    spacer: Mapped[bytes] = spacer_column()
    plan: Mapped[bytes]  # see courses/timetable_changes.py


class TimetableImportRow(Row):
    __tablename__ = "timetable_imports"

    id: Mapped[str] = mapped_column(primary_key=True)  # its task's
    file_name: Mapped[str]
    importer: Mapped[str]  # the name of a member of staff
    departments: Mapped[Sequence[str]] = mapped_column(JSON)  # whose courses it changed
    imported_at: Mapped[datetime] = mapped_column(default=utc_now)
    undone_at: Mapped[datetime | None]
    counts: Mapped[dict[str, Any]]  # of each group of changes
    plan: Mapped[bytes] = mapped_column(deferred=True)
