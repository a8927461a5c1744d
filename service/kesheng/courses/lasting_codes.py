"""Which courses a lasting code belongs to: all parts of one class, and whoever takes it over."""

from collections.abc import Collection, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.courses.parts import parts_of_class
from kesheng.store.schedule_schema import LastingCodeRow
from kesheng.store.schema import CourseRow


def held_by(session: Session, courses: Collection[CourseRow]) -> Sequence[LastingCodeRow]:
    """List their codes, the oldest first. That is the one to show."""
    held = select(LastingCodeRow).where(LastingCodeRow.course_id.in_([it.id for it in courses]))
    return session.scalars(held.order_by(LastingCodeRow.made_at, LastingCodeRow.code)).all()


def courses_behind(session: Session, code: str) -> list[CourseRow]:
    """List those to whose lessons the code leads, any archived ones last."""
    held = select(CourseRow).join(LastingCodeRow).where(LastingCodeRow.code == code)
    parts = {part for each in session.scalars(held).all() for part in parts_of_class(session, each)}
    return sorted(parts, key=lambda part: (part.is_archived, part.id))


def pass_on(session: Session, source: CourseRow, heir_id: str) -> None:
    """Call it before the source's sharing ends, so that its partners keep the code too."""
    parts = parts_of_class(session, source)
    for row in held_by(session, parts):
        kept = {"code": row.code, "scan_key": row.scan_key, "made_at": row.made_at}
        for course_id in {heir_id, *(part.id for part in parts)}:
            session.merge(LastingCodeRow(course_id=course_id, **kept))
    session.flush()
