"""Every query that is more than a look-up by primary key."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, func, or_, select, update
from sqlalchemy.orm import Session

from kesheng.store.schema import (
    ChunkRow,
    CommentRow,
    JobRow,
    LessonRow,
    LessonState,
    RecordingRow,
    SegmentRow,
    Status,
    TokenRow,
)


def all_tokens(session: Session) -> Sequence[TokenRow]:
    return session.scalars(select(TokenRow).order_by(TokenRow.created_at)).all()


def token_by_digest(session: Session, digest: str) -> TokenRow | None:
    return session.scalar(select(TokenRow).filter_by(digest=digest))


def lesson_by_code(session: Session, join_code: str) -> LessonRow | None:
    return session.scalar(select(LessonRow).filter_by(join_code=join_code))


def overdue_lessons(session: Session, now: datetime) -> Sequence[LessonRow]:
    query = select(LessonRow).filter_by(state=LessonState.OPEN).where(LessonRow.closes_at <= now)
    return session.scalars(query).all()


def count_received(session: Session, lesson_id: str) -> int:
    return session.scalars(select(func.count()).where(CommentRow.lesson_id == lesson_id)).one()


def count_pending(session: Session, lesson_id: str) -> int:
    """Comments that wait for the recogniser or for their author's confirmation."""
    unsettled = or_(CommentRow.status == Status.PENDING, CommentRow.held)
    query = select(func.count()).where(CommentRow.lesson_id == lesson_id, unsettled)
    return session.scalars(query).one()


def settled_comments(session: Session, lesson_id: str, *, released: bool) -> Sequence[CommentRow]:
    query = select(CommentRow).filter_by(
        lesson_id=lesson_id, status=Status.DONE, held=False, withdrawn=False, released=released
    )
    # Digests are random, where the table's own order is the order of arrival.
    return session.scalars(query.order_by(CommentRow.receipt_digest)).all()


def lapsed_holds(session: Session, now: datetime) -> Sequence[CommentRow]:
    return session.scalars(select(CommentRow).where(CommentRow.held_until <= now)).all()


def unlink_respondents(session: Session, lesson_id: str) -> None:
    session.execute(update(CommentRow).filter_by(lesson_id=lesson_id).values(respondent=None))


def count_recordings(session: Session) -> int:
    return session.scalars(select(func.count()).select_from(RecordingRow)).one()


def uploaded_bytes(session: Session, recording_id: str) -> bytes:
    query = select(ChunkRow.data).filter_by(recording_id=recording_id).order_by(ChunkRow.position)
    return b"".join(session.scalars(query))


def segment_texts(session: Session, recording_id: str) -> Sequence[str]:
    query = select(SegmentRow.text).filter_by(recording_id=recording_id)
    return session.scalars(query.order_by(SegmentRow.start_s)).all()


def erase_upload(session: Session, recording_id: str) -> None:
    session.execute(delete(ChunkRow).filter_by(recording_id=recording_id))


def erase_audio_and_jobs(session: Session, recording_id: str) -> None:
    for table in (JobRow, SegmentRow, ChunkRow):
        session.execute(delete(table).filter_by(recording_id=recording_id))


def erase_recording(session: Session, recording_id: str) -> None:
    session.execute(delete(RecordingRow).filter_by(id=recording_id))


def erase_recording_of(session: Session, comment: CommentRow) -> None:
    session.execute(delete(RecordingRow).filter_by(receipt_digest=comment.receipt_digest))


def erase_expired_recordings(session: Session, now: datetime) -> None:
    session.execute(delete(RecordingRow).where(RecordingRow.expires_at <= now))


def has_jobs(session: Session, recording_id: str) -> bool:
    query = select(JobRow.id).filter_by(recording_id=recording_id).limit(1)
    return session.scalar(query) is not None


def free_jobs(session: Session, now: datetime) -> Sequence[JobRow]:
    query = select(JobRow).where(JobRow.free_at <= now).order_by(JobRow.free_at)
    return session.scalars(query).all()
