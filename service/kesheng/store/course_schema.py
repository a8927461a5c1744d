"""What is kept about a class, apart from its courses."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from kesheng.store.schema import Row, random_id


class TaughtRow(Row):
    """This person taught the class of this title, whatever has since become of their course."""

    __tablename__ = "taught"

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    term: Mapped[str]
    title: Mapped[str]
