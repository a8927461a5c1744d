"""The tables that say which opinion model each term is compared under, and that keep it."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from kesheng.store.schema import Row


class Stage(StrEnum):
    """This is how far the rereading of a term has come."""

    READING = "reading"
    READY = "ready"  # for the office to decide on
    SWITCHING = "switching"
    TIDYING = "tidying"  # the readings that are not in use are being erased


class TermModelRow(Row):
    __tablename__ = "term_models"

    term: Mapped[str] = mapped_column(primary_key=True)
    version: Mapped[str]
    next_version: Mapped[str | None]  # that the office is having it reread with
    stage: Mapped[Stage | None]
    switched_at: Mapped[datetime | None]  # when a rereading last changed its figures


class KeptModelRow(Row):
    """A term's model is copied here, so that no training, edit or deleted folder can lose it."""

    __tablename__ = "kept_models"

    version: Mapped[str] = mapped_column(primary_key=True)
    aspects: Mapped[str | None]  # as JSON, or None for the bundled list
    archive: Mapped[bytes | None]  # a zip of its folder, or None for the bundled model
