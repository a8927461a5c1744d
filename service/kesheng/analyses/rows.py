"""Finding stored analyses and their parts, and who may read them."""

import zlib
from collections.abc import Iterable, Sequence

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from kesheng.accounts.staff import Staff
from kesheng.analyses.work import Part
from kesheng.errors import Forbidden, NotFound
from kesheng.store.analysis_schema import OUT_OF_SIGHT, AnalysisRow, PartRow, RatingRow
from kesheng.store.locks import get_row
from kesheng.store.schema import CourseRow

ANSWERS = "answers"  # the name of the parts that are open answers, which are yet to be read
WRITTEN = "written"  # of the one that says whose they are, until they are released
CLEARED = "cleared"  # of those that hold the ones that a teacher may read
RELEASED = "released "  # the start of the name of each group's own
HAS_UNREAD_ANSWERS = exists().where(
    PartRow.analysis_id == AnalysisRow.id, PartRow.name.in_((ANSWERS, WRITTEN))
)


def may_read(staff: Staff, analysis: AnalysisRow) -> bool:
    """What a teacher uploads is theirs alone, whatever the asker's rank."""
    if analysis.course:
        return staff.owns(analysis.course)
    return staff.is_office and staff.serves_all(analysis.departments)


def analysis_for(session: Session, staff: Staff, analysis_id: str) -> AnalysisRow:
    """Return an analysis that the asker may read. A write transaction locks it."""
    analysis = get_row(session, AnalysisRow, analysis_id)
    if analysis is None or analysis.stage in OUT_OF_SIGHT:
        raise NotFound("No analysis has this id. It may have been replaced or deleted.")
    if not may_read(staff, analysis):
        raise Forbidden("This analysis is not yours to see.")
    return analysis


def analyses_where(session: Session, **columns: object) -> Sequence[AnalysisRow]:
    """List the analyses with these values, the newest first."""
    query = select(AnalysisRow).filter_by(**columns).where(AnalysisRow.stage.not_in(OUT_OF_SIGHT))
    return session.scalars(query.order_by(AnalysisRow.uploaded_at.desc())).all()


def stored_part(session: Session, row: AnalysisRow, part: Part) -> bytes:
    packed = session.scalar(select(PartRow.data).filter_by(analysis_id=row.id, name=part.value))
    if packed is None:
        raise NotFound("This analysis has no such report, or it has expired.")
    return zlib.decompress(packed)


def erase_parts(session: Session, analysis_id: str, names: Iterable[str]) -> None:
    parts = delete(PartRow).filter_by(analysis_id=analysis_id)
    session.execute(parts.where(PartRow.name.in_([str(name) for name in names])))


def erase_released(session: Session, analysis_id: str) -> None:
    parts = delete(PartRow).filter_by(analysis_id=analysis_id)
    session.execute(parts.where(PartRow.name.startswith(RELEASED)))


def rating_for(session: Session, staff: Staff, course: CourseRow) -> RatingRow | None:
    """Return what is published to a course. A colleague who only shares it gets none."""
    is_allowed = staff.owns(course) or staff.reads(course.department)
    return session.get(RatingRow, course.id) if is_allowed else None


def erase_ratings(session: Session, analysis_id: str) -> None:
    """Take an analysis's results off the courses' pages."""
    session.execute(delete(RatingRow).filter_by(analysis_id=analysis_id))
