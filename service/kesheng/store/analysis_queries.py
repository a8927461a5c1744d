"""Queries on analyses, their parts, and courses' questionnaire results."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from kesheng.store.analysis_schema import AnalysisRow, PartRow, RatingRow, Stage

UPLOAD = "upload"
OUT_OF_SIGHT = (Stage.RECEIVING, Stage.ERASING)


def analyses_where(session: Session, **columns: object) -> Sequence[AnalysisRow]:
    """The newest first."""
    query = select(AnalysisRow).filter_by(**columns).where(AnalysisRow.stage.not_in(OUT_OF_SIGHT))
    return session.scalars(query.order_by(AnalysisRow.uploaded_at.desc())).all()


def at_stages(session: Session, stages: Collection[Stage]) -> Sequence[AnalysisRow]:
    """The oldest first."""
    query = select(AnalysisRow).where(AnalysisRow.stage.in_(stages))
    return session.scalars(query.order_by(AnalysisRow.uploaded_at)).all()


def overdue_ids(session: Session, now: datetime) -> Sequence[str]:
    return session.scalars(select(AnalysisRow.id).where(AnalysisRow.due_at <= now)).all()


def part(session: Session, analysis_id: str, name: str, position: int = 0) -> bytes | None:
    query = select(PartRow.data).filter_by(analysis_id=analysis_id, name=name, position=position)
    return session.scalar(query)


def spent_chunks(session: Session, limit: int) -> list[tuple[str, int]]:
    """The analysis and position of uploaded pieces that nothing will read again."""
    query = (
        select(PartRow.analysis_id, PartRow.position)
        .filter_by(name=UPLOAD)
        .join(AnalysisRow)
        .where(AnalysisRow.stage.in_((Stage.DONE, Stage.FAILED, Stage.ERASING)))
    )
    return [(row.analysis_id, row.position) for row in session.execute(query.limit(limit))]


def erase_parts(session: Session, analysis_id: str, **columns: str | int) -> None:
    session.execute(delete(PartRow).filter_by(analysis_id=analysis_id, **columns))


def rating_sources(session: Session) -> dict[str, str]:
    """The analysis that each course's results came from."""
    rows = session.execute(select(RatingRow.course_id, RatingRow.analysis_id))
    return {row.course_id: row.analysis_id for row in rows}


def rating_counts(session: Session) -> dict[str, int]:
    """How many courses show each analysis."""
    query = select(RatingRow.analysis_id, func.count()).group_by(RatingRow.analysis_id)
    return {row[0]: row[1] for row in session.execute(query)}


def erase_ratings(session: Session, analysis_id: str) -> None:
    session.execute(delete(RatingRow).filter_by(analysis_id=analysis_id))


def replace_ratings(session: Session, ratings: Sequence[RatingRow]) -> None:
    course_ids = [rating.course_id for rating in ratings]
    session.execute(delete(RatingRow).where(RatingRow.course_id.in_(course_ids)))
    session.add_all(ratings)
