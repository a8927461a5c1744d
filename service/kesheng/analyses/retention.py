"""How long uploads and reports are kept. They hold addresses, names and marks."""

from datetime import datetime, timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from kesheng.accounts import erasures
from kesheng.accounts.audit import Action
from kesheng.analyses.rows import (
    CLEARED,
    HAS_UNREAD_ANSWERS,
    WRITTEN,
    erase_parts,
    erase_ratings,
    erase_released,
)
from kesheng.analyses.work import Part
from kesheng.settings import Settings
from kesheng.store.analysis_schema import FILE_PARTS, AnalysisRow, Kind, PartRow, Stage
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import utc_now

UNFINISHED_KEPT_FOR = timedelta(days=1)
FILE_KEPT_FOR = timedelta(hours=1)  # after its last reading, for another with other settings
ABANDONED_AFTER = timedelta(minutes=10)  # a living server stores an upload in seconds
STUDENTS_KEPT_FOR = timedelta(days=180)  # a warning is of no use after its term
CHUNKS_PER_SWEEP = 16
IS_REPORT = (AnalysisRow.stage == Stage.DONE) & ~AnalysisRow.is_example


def kept_for(settings: Settings, row: AnalysisRow) -> timedelta:
    if row.stage is not Stage.DONE or row.is_example:
        return UNFINISHED_KEPT_FOR
    usual = timedelta(days=settings.retention_days)
    # Every other kind of report names students.
    return usual if row.kind is Kind.RATINGS else min(usual, STUDENTS_KEPT_FOR)


def give_up_file(row: AnalysisRow) -> None:
    """The next sweep erases it."""
    row.file_due_at = None
    if row.kind is Kind.PREDICTION:
        row.model = None


def discard(session: Session, row: AnalysisRow) -> None:
    """Put it out of sight at once. The sweep erases it, a little at a time."""
    erase_ratings(session, row.id)
    give_up_file(row)
    row.stage, row.is_shared, row.due_at = Stage.ERASING, False, utc_now()


def erase_due(database: Database, now: datetime) -> None:
    _give_up_files(database, max(now, utc_now()))  # to lose one early costs only an upload
    chunks = select(PartRow.analysis_id, PartRow.name, PartRow.position).join(AnalysisRow)
    is_spent = PartRow.name.in_(FILE_PARTS) & AnalysisRow.file_due_at.is_(None)
    # `now` is held back while the clock is in doubt, and what someone deleted must not wait.
    is_due = (AnalysisRow.due_at <= now) | (AnalysisRow.stage == Stage.ERASING)
    is_old = AnalysisRow.uploaded_at <= now - ABANDONED_AFTER
    is_due |= (AnalysisRow.stage == Stage.RECEIVING) & is_old
    is_due &= (AnalysisRow.stage != Stage.ERASING) | ~HAS_UNREAD_ANSWERS  # they may hold reports
    due = select(AnalysisRow.id).where(is_due)
    with database.reading() as session:
        overdue = session.scalars(due).all()
        spent = session.execute(chunks.where(is_spent).limit(CHUNKS_PER_SWEEP)).mappings().all()
    for chunk in spent:
        with database.writing_in_bulk() as session:
            session.execute(delete(PartRow).filter_by(**chunk))
    if len(spent) == CHUNKS_PER_SWEEP:
        return  # or a row would take the rest of its file with it, in one long transaction
    for analysis_id in overdue:
        with database.writing() as session:
            row = get_row(session, AnalysisRow, analysis_id)
            if row is None or not session.scalar(due.filter_by(id=row.id)):
                continue
            if row.stage is Stage.ERASING:
                session.delete(row)
            else:
                _expire(session, row)


def _give_up_files(database: Database, now: datetime) -> None:
    is_read = AnalysisRow.stage.in_((Stage.DONE, Stage.FAILED))
    due = select(AnalysisRow.id).where(is_read, AnalysisRow.file_due_at <= now)
    with database.reading() as session:
        overdue = session.scalars(due).all()
    for analysis_id in overdue:
        with database.writing() as session:
            row = get_row(session, AnalysisRow, analysis_id)
            if row and session.scalar(due.filter_by(id=row.id)):
                give_up_file(row)


def _expire(session: Session, row: AnalysisRow) -> None:
    """A model and the courses' figures outlive their report: they hold nothing of one student."""
    is_report = row.stage is Stage.DONE and not row.is_example
    if is_report and (row.is_shared or row.model):
        erase_parts(session, row.id, [*Part, WRITTEN, CLEARED])
        erase_released(session, row.id)
        give_up_file(row)
        row.due_at = None
    else:
        discard(session, row)
    if is_report:
        erasures.count_one(session, Action.EXPIRE_REPORTS)
