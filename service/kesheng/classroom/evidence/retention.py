"""How long uploads and reports are kept. They hold addresses, names and marks."""

from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from kesheng.classroom.campus import Campus
from kesheng.store import analysis_queries
from kesheng.store.analysis_queries import UPLOAD
from kesheng.store.analysis_schema import AnalysisRow, Kind, Stage
from kesheng.store.schema import utc_now

UNFINISHED_KEPT_FOR = timedelta(days=1)
STUDENTS_KEPT_FOR = timedelta(days=180)  # a warning is of no use after its term
CHUNKS_PER_SWEEP = 16


def kept_for(campus: Campus, row: AnalysisRow) -> timedelta:
    if row.stage is not Stage.DONE or row.is_example:
        return UNFINISHED_KEPT_FOR
    usual = timedelta(days=campus.settings.retention_days)
    # Every other kind of report names students.
    return usual if row.kind is Kind.RATINGS else min(usual, STUDENTS_KEPT_FOR)


def condemn(session: Session, row: AnalysisRow) -> None:
    """Out of sight at once. The sweep erases it, a little at a time."""
    analysis_queries.erase_ratings(session, row.id)
    row.stage, row.is_shared, row.due_at = Stage.ERASING, False, utc_now()


def erase_due(campus: Campus, now: datetime) -> None:
    with campus.database.reading() as session:
        overdue = analysis_queries.overdue_ids(session, now)
        spent = analysis_queries.spent_chunks(session, CHUNKS_PER_SWEEP)
    for analysis_id, position in spent:
        with campus.database.writing_in_bulk() as session:
            analysis_queries.erase_parts(session, analysis_id, name=UPLOAD, position=position)
    if len(spent) == CHUNKS_PER_SWEEP:
        return  # or a row would take the rest of its file with it, in one long transaction
    for analysis_id in overdue:
        with campus.database.writing() as session:
            row = session.get(AnalysisRow, analysis_id)
            if row and row.due_at and row.due_at <= now:
                _expire(session, row)


def _expire(session: Session, row: AnalysisRow) -> None:
    """A model and the courses' figures outlive their report: they hold nothing of one student."""
    if row.stage is Stage.ERASING:
        session.delete(row)
    elif row.stage is Stage.DONE and not row.is_example and (row.is_shared or row.model):
        analysis_queries.erase_parts(session, row.id)
        row.due_at = None
    elif row.stage is not Stage.RUNNING:
        condemn(session, row)
