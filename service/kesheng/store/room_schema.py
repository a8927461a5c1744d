"""The table of the recorders that follow a room's lessons."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from kesheng.store.schema import Row


class RecorderRow(Row):
    """This is what a recorder last said of itself, which is never whether someone spoke."""

    __tablename__ = "recorders"

    token_id: Mapped[str] = mapped_column(
        ForeignKey("tokens.id", ondelete="CASCADE"), primary_key=True
    )
    room_key: Mapped[str] = mapped_column(primary_key=True)
    room: Mapped[str]  # as the courses spell it
    seen_at: Mapped[datetime]
    join_code: Mapped[str | None]  # of the lesson that it listens for
    has_microphone: Mapped[bool]
