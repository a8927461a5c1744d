"""Queries on recordings, their jobs and the workers."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session

from kesheng.store.schema import (
    COMMENT_JOBS,
    ChunkRow,
    CommentRow,
    JobKind,
    JobRow,
    RecordingRow,
    SegmentRow,
    WorkerRow,
)

# About a megabyte or two, so that a transaction which erases them is soon over.
CHUNKS_AT_A_TIME = 2
SEGMENTS_AT_A_TIME = 4


def count_waiting_comments(session: Session) -> int:
    return session.scalars(select(func.count()).where(_is_a_waiting_comment())).one()


def waiting_comments_s(session: Session) -> float:
    query = select(func.sum(RecordingRow.duration_s)).where(_is_a_waiting_comment())
    return session.scalar(query) or 0.0


def _is_a_waiting_comment() -> ColumnElement[bool]:
    return RecordingRow.id.in_(select(JobRow.recording_id).where(JobRow.kind.in_(COMMENT_JOBS)))


def chunk_data(session: Session, recording_id: str, position: int) -> bytes | None:
    query = select(ChunkRow.data).filter_by(recording_id=recording_id, position=position)
    return session.scalar(query)


def uploaded_bytes(session: Session, recording_id: str) -> bytes:
    query = select(ChunkRow.data).filter_by(recording_id=recording_id).order_by(ChunkRow.position)
    return b"".join(session.scalars(query))


def segment_texts(session: Session, recording_id: str) -> Sequence[str]:
    query = select(SegmentRow.text).filter_by(recording_id=recording_id)
    return session.scalars(query.order_by(SegmentRow.start_s)).all()


def erase_upload(session: Session, recording_id: str) -> None:
    session.execute(delete(ChunkRow).filter_by(recording_id=recording_id))


def erase_some_chunks(session: Session, recording_id: str) -> bool:
    """False if there were none."""
    query = select(ChunkRow.position).filter_by(recording_id=recording_id).limit(CHUNKS_AT_A_TIME)
    positions = session.scalars(query).all()
    session.execute(
        delete(ChunkRow)
        .filter_by(recording_id=recording_id)
        .where(ChunkRow.position.in_(positions))
    )
    return bool(positions)


def erase_some_segments(session: Session, recording_id: str) -> bool:
    """False if there were none."""
    query = select(SegmentRow.id).filter_by(recording_id=recording_id).limit(SEGMENTS_AT_A_TIME)
    segment_ids = session.scalars(query).all()
    session.execute(delete(SegmentRow).where(SegmentRow.id.in_(segment_ids)))
    return bool(segment_ids)


def erase_jobs(session: Session, recording_id: str) -> None:
    session.execute(delete(JobRow).filter_by(recording_id=recording_id))


def erase_audio_and_jobs(session: Session, recording_id: str) -> None:
    for table in (JobRow, SegmentRow, ChunkRow):
        session.execute(delete(table).filter_by(recording_id=recording_id))


def erase_recording(session: Session, recording_id: str) -> None:
    session.execute(delete(RecordingRow).filter_by(id=recording_id))


def erase_recording_of(session: Session, comment: CommentRow) -> None:
    session.execute(delete(RecordingRow).filter_by(receipt_digest=comment.receipt_digest))


def expire_recording(session: Session, recording_id: str, now: datetime) -> None:
    session.execute(update(RecordingRow).filter_by(id=recording_id).values(expires_at=now))


def an_expired_recording(session: Session, now: datetime) -> str | None:
    """The latest to expire, so that a request which waits on it is not behind a large upload."""
    query = select(RecordingRow.id).where(RecordingRow.expires_at <= now)
    return session.scalar(query.order_by(RecordingRow.expires_at.desc()).limit(1))


def has_jobs(session: Session, recording_id: str) -> bool:
    query = select(JobRow.id).filter_by(recording_id=recording_id).limit(1)
    return session.scalar(query) is not None


def free_jobs(
    session: Session, now: datetime, kinds: Collection[JobKind], limit: int | None = None
) -> Sequence[JobRow]:
    """In the order in which they should run."""
    query = select(JobRow).where(JobRow.kind.in_(kinds), JobRow.free_at <= now)
    return session.scalars(query.order_by(JobRow.kind, JobRow.free_at).limit(limit)).all()


def worker_speeds(session: Session, seen_since: datetime) -> Sequence[float]:
    return session.scalars(
        select(WorkerRow.audio_s_per_s).where(WorkerRow.seen_at >= seen_since)
    ).all()


def forget_workers(session: Session, seen_before: datetime) -> None:
    session.execute(delete(WorkerRow).where(WorkerRow.seen_at < seen_before))
