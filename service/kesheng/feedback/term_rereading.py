"""The office has a whole term read by the newest model, and then switches to that or discards it.

The job works a lesson at a time, and finds its place from the rows, so it can stop anywhere.
"""

import logging
import time
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, func, literal, select
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.errors import Conflict, Forbidden, KeshengError
from kesheng.feedback import second_readings
from kesheng.processes import at_low_priority
from kesheng.school_model import files, pins, readers
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.model_schema import Stage, TermModelRow
from kesheng.store.schema import CourseRow, LessonRow, LessonState, utc_now

log = logging.getLogger(__name__)

REREAD_TERM = jobs.Kind("reread_term", urgency=2)  # after all other long jobs

TURN_S = 120  # then it queues again, so that no file waits for it and no limit ends it

_UNDECIDED = (Stage.READING, Stage.READY)


class Lessons(NamedTuple):
    """These are counts of a term's closed lessons, against one version of the model."""

    total: int
    scored: int  # by it
    unread: int
    unswitched: int  # it has reread them
    # These count for their courses, and can never be reread:
    erased: int
    unrecountable: int

    def is_worth_rereading(self, is_pinned_to_another: bool) -> bool:
        return bool(self.unread or self.unswitched or (is_pinned_to_another and self.scored))


def count_lessons(session: Session, term: str, version: str) -> Lessons:
    is_scored_by_another = LessonRow.counts_for_course & (version != pins.SCORED_BY)
    is_lost = is_scored_by_another & ~LessonRow.can_be_reread & ~_is_unswitched(version)
    kinds = [
        *(version == pins.SCORED_BY, _is_unread(version) & (LessonRow.received > 0)),
        _is_unswitched(version),
        *(is_lost & LessonRow.is_recountable, is_lost & ~LessonRow.is_recountable),
    ]
    closed = _lessons(term).where(LessonRow.state == LessonState.CLOSED, ~LessonRow.is_hidden)
    counts = closed.with_only_columns(func.count(LessonRow.id), *map(func.count().filter, kinds))
    return Lessons._make(session.execute(counts).one())


def may_decide(session: Session, staff: Staff, term: str) -> bool:
    """Whoever has a score in the term could choose the model that ranks them higher."""
    own = _lessons(term, teacher_id=staff.user_id).where(~LessonRow.is_trial)
    teaches = staff.user_id and session.scalar(own.where(LessonRow.snapshot.is_not(None)).limit(1))
    return staff.is_office and not (staff.departments or teaches)


def start(database: Database, settings: Settings, staff: Staff, term: str) -> None:
    model = files.newest(settings)
    with database.reading() as session:
        _require_say(session, staff, term)
        lessons = count_lessons(session, term, model.reader.version)
    with database.writing() as session:
        row = get_row(session, TermModelRow, term)
        if row and row.next_version:
            return
        if not (row and lessons.is_worth_rereading(row.version != model.reader.version)):
            raise Conflict("This term has no lesson for the newest model to reread.")
        pins.keep(session, model)
        row.next_version = model.reader.version
        _enter(session, row, Stage.READING)
        _record(session, staff, audit.Action.REREAD_TERM, term, row.version, row.next_version)


def confirm(database: Database, settings: Settings, staff: Staff, term: str, version: str) -> None:
    """`version` is the one whose figures the asker has seen."""
    can_read = readers.load(database, settings, version) is not None
    with database.writing() as session:
        _require_say(session, staff, term)
        row = get_row(session, TermModelRow, term)
        if row and (row.next_version or row.version) == version and row.stage not in _UNDECIDED:
            return
        if not (row and row.stage is Stage.READY and row.next_version == version):
            raise Conflict("This rereading is unfinished, or was discarded.")
        if not can_read:
            raise Conflict("Kesheng has changed since this rereading. Discard it, and start again.")
        _enter(session, row, Stage.SWITCHING)
        _record(session, staff, audit.Action.SWITCH_MODEL, term, row.version, version)


def discard(database: Database, staff: Staff, term: str, version: str) -> None:
    with database.writing() as session:
        _require_say(session, staff, term)
        row = get_row(session, TermModelRow, term)
        if not (row and row.next_version == version):
            return
        if row.stage not in _UNDECIDED:
            raise Conflict("The term is already being switched.")
        row.next_version = None
        _enter(session, row, Stage.TIDYING)
        _record(session, staff, audit.Action.DISCARD_REREADING, term, row.version, version)


def work(database: Database, term: str, settings: Settings) -> None:
    ends_s = time.monotonic() + TURN_S
    for _ in _steps(database, settings, term):
        if time.monotonic() >= ends_s:
            with database.writing() as session:
                jobs.defer(session, REREAD_TERM, term)
            return


def put_off(_database: Database, term: str, error: KeshengError) -> None:
    """The sweep queues it again."""
    log.error("The rereading of %s has stopped for now. %s", term, error)


def requeue(database: Database) -> None:
    """Resume what has stopped, and take in the lessons that close while the office decides."""
    with database.reading() as session:
        rows = session.scalars(select(TermModelRow).where(TermModelRow.stage.is_not(None))).all()
        due = [it.term for it in rows if it.stage is not Stage.READY or _left(session, it)]
    wanted = select(TermModelRow.term, literal(0)).where(TermModelRow.term.in_(due))
    jobs.defer_missing(database, REREAD_TERM, wanted)


def _steps(database: Database, settings: Settings, term: str) -> Iterator[None]:
    """Yield after each short piece of work, until none is left."""
    while True:
        with database.reading() as session:
            row = session.get(TermModelRow, term)
        if row is None or row.stage is None:
            return
        version = row.next_version or ""
        load = partial(readers.load, database, settings, version)
        model = at_low_priority(load) if version else None  # for the threads that it starts
        with database.reading() as session:
            left = _left(session, row, can_read=model is not None)
        if not left and not _finish_stage(database, row, can_read=model is not None):
            return
        for lesson_id in left:
            if row.stage is Stage.TIDYING:
                second_readings.erase(database, lesson_id)
            while model and second_readings.read_some(database, model.reader, lesson_id):
                yield
            if row.stage is Stage.SWITCHING:
                second_readings.switch(database, version, lesson_id)
            yield
            with database.reading() as session:
                if not _is_unchanged(row, session.get(TermModelRow, term)):
                    break


def _left(session: Session, row: TermModelRow, *, can_read: bool = True) -> Sequence[str]:
    """List the lessons that its stage has yet to deal with."""
    version = row.next_version or ""
    is_due: ColumnElement[bool] = _is_unread(version) & literal(can_read)
    if row.stage is Stage.SWITCHING:
        is_due |= _is_unswitched(version)
    elif row.stage is Stage.TIDYING:
        is_due = LessonRow.reread_by.is_not(None)
    return session.scalars(_lessons(row.term).where(is_due)).all()


def _finish_stage(database: Database, as_read: TermModelRow, *, can_read: bool) -> bool:
    """Say whether there may be more to do. The lock keeps any lesson from closing meanwhile."""
    with database.writing() as session:
        row = get_row(session, TermModelRow, as_read.term)
        if not (row and _is_unchanged(as_read, row)) or _left(session, row, can_read=can_read):
            return True
        if row.stage is Stage.TIDYING:
            row.stage = None
            pins.drop_unused(session)
        elif row.stage in _UNDECIDED and can_read:
            row.stage = Stage.READY
        else:  # it is switched, or an upgrade has made it useless
            if row.stage is Stage.SWITCHING and row.next_version:
                row.version, row.switched_at = row.next_version, utc_now()
            row.next_version, row.stage = None, Stage.TIDYING
        return row.stage is Stage.TIDYING


def _is_unchanged(as_read: TermModelRow, row: TermModelRow | None) -> bool:
    return bool(row and (row.stage, row.next_version) == (as_read.stage, as_read.next_version))


def _lessons(term: str, **course: str | None) -> Select[str]:
    courses = select(CourseRow.id).filter_by(term=term, **course)
    return select(LessonRow.id).where(LessonRow.course_id.in_(courses))


def _is_unread(version: str) -> ColumnElement[bool]:
    is_new_to_it = LessonRow.read_by.is_distinct_from(version)
    return LessonRow.can_be_reread & is_new_to_it & LessonRow.reread_by.is_distinct_from(version)


def _is_unswitched(version: str) -> ColumnElement[bool]:
    is_reread = LessonRow.reread_by.is_not_distinct_from(version)
    is_closed = LessonRow.state == LessonState.CLOSED
    return is_closed & is_reread & LessonRow.read_by.is_distinct_from(version)


def _enter(session: Session, row: TermModelRow, stage: Stage) -> None:
    row.stage = stage
    jobs.defer(session, REREAD_TERM, row.term)


def _require_say(session: Session, staff: Staff, term: str) -> None:
    if not may_decide(session, staff, term):
        raise Forbidden(
            "Only the whole school's office decides this, and nobody who teaches in the term."
        )


def _record(
    session: Session, staff: Staff, action: audit.Action, term: str, old: str, new: str
) -> None:
    audit.record(session, staff, action, term, f"{old} → {new}")
