"""The tables of the message that a teacher gets when a lesson closes."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from kesheng.errors import Message
from kesheng.store.schema import Row, index_where_set


class TeacherAddressRow(Row):
    __tablename__ = "teacher_addresses"

    user_id: Mapped[str] = mapped_column(
        ForeignKey("users.id", ondelete="CASCADE"), primary_key=True
    )
    address: Mapped[dict[str, Any]]  # see cases/teacher_addresses.py
    last_tried_at: Mapped[datetime | None]
    failure: Mapped[Message | None]


class ClosingNoticeRow(Row):
    """It stays once it is sent, so that a lesson that closes again gets no second one."""

    __tablename__ = "closing_notices"
    __table_args__ = (index_where_set("due_at"),)

    lesson_id: Mapped[str] = mapped_column(ForeignKey("lessons.id"), primary_key=True)
    due_at: Mapped[datetime | None]  # None once it is sent or given up
    tries: Mapped[int] = mapped_column(default=0)
