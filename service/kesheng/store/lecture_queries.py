"""Queries on lectures and their transcripts."""

from collections.abc import Iterable, Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from kesheng.store.schema import JobRow, LectureRow, PassageRow, Status


def lectures_of(session: Session, course_id: str) -> Sequence[LectureRow]:
    """The newest first."""
    query = select(LectureRow).filter_by(course_id=course_id)
    return session.scalars(query.order_by(LectureRow.uploaded_at.desc())).all()


def pending_lectures(session: Session) -> Sequence[LectureRow]:
    """In the order in which they are worked on."""
    query = select(LectureRow).filter_by(status=Status.PENDING)
    turn = select(JobRow.turn).where(JobRow.recording_id == LectureRow.recording_id).limit(1)
    return session.scalars(query.order_by(turn.scalar_subquery(), LectureRow.uploaded_at)).all()


def passages_of(session: Session, lecture_id: str) -> Sequence[PassageRow]:
    query = select(PassageRow).filter_by(lecture_id=lecture_id)
    return session.scalars(query.order_by(PassageRow.start_s)).all()


def passage_texts(session: Session, lecture_id: str) -> Iterable[tuple[float, float, str | None]]:
    """The start, end and text of each, without the characters' times, which are slow to load."""
    query = select(PassageRow.start_s, PassageRow.end_s, PassageRow.text)
    return session.execute(
        query.filter_by(lecture_id=lecture_id).order_by(PassageRow.start_s)
    ).all()


def has_passages(session: Session, lecture_id: str) -> bool:
    query = select(PassageRow.start_s).filter_by(lecture_id=lecture_id).limit(1)
    return session.scalar(query) is not None


def erase_passages(session: Session, lecture_id: str) -> None:
    session.execute(delete(PassageRow).filter_by(lecture_id=lecture_id))
