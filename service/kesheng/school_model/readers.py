"""Which model reads a term's comments: the term's own if it can be loaded, or else the newest."""

import logging
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.errors import BadInput
from kesheng.opinion.aspects import Aspects, bundled_aspects
from kesheng.opinion.school.active import Loaded, restored
from kesheng.school_model import files, pins
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.model_schema import KeptModelRow, TermModelRow
from kesheng.store.schema import CourseRow, LessonRow

KEPT_LOADED = 3  # each takes tens of megabytes, and all share the encoder

_loading = Lock()


class Choice(NamedTuple):
    model: Loaded
    term: str
    pinned: str | None

    def stands(self, session: Session) -> bool:
        """Say whether this is still the term's reader, and keep it so for the transaction."""
        row = pins.held(session, self.term)
        return (row and row.version) in (self.pinned, self.model.reader.version)


def choose(database: Database, settings: Settings, term: str) -> Choice:
    with database.reading() as session:
        pinned = session.scalar(select(TermModelRow.version).filter_by(term=term))
    own = load(database, settings, pinned) if pinned else None
    return Choice(own or files.newest(settings), term, pinned)


def choose_for_lesson(database: Database, settings: Settings, lesson_id: str) -> Choice | None:
    with database.reading() as session:
        term = session.scalar(
            select(CourseRow.term).join(LessonRow).where(LessonRow.id == lesson_id)
        )
    return choose(database, settings, term) if term else None


def load(database: Database, settings: Settings, version: str) -> Loaded | None:
    """Return None if it would now read otherwise, as after an upgrade or without the encoder."""
    newest = files.newest(settings)
    if newest.reader.version == version:
        return newest
    with _loading:
        return _load_kept(database, settings, version)


def known_aspects(database: Database, settings: Settings) -> Aspects:
    """Return the newest list, and those aspects that only the terms' own models still have."""
    with database.reading() as session:
        kept = session.scalars(select(KeptModelRow.aspects).order_by(KeptModelRow.version)).all()
    return _joined(files.reader_in_use(settings).aspects.listed_json, *kept)


@lru_cache(KEPT_LOADED)
def _load_kept(database: Database, settings: Settings, version: str) -> Loaded | None:
    with database.reading() as session:
        row = session.get(KeptModelRow, version)
    try:
        model = restored(row.aspects, row.archive, settings) if row else None
    except BadInput as error:
        logging.getLogger(__name__).warning("Model %s cannot be loaded. %s", version, error)
        return None
    return model if model and model.reader.version == version else None


@lru_cache(1)
def _joined(*lists: str | None) -> Aspects:
    return Aspects.joined([Aspects.parse(each) if each else bundled_aspects() for each in lists])
