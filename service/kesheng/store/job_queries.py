"""Queries on recordings, their jobs and the workers."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from kesheng.store.schema import (
    ChunkRow,
    CommentRow,
    JobRow,
    RecordingRow,
    SegmentRow,
    Status,
    WorkerRow,
)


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


def waiting_audio_s(session: Session) -> float:
    query = select(func.sum(RecordingRow.duration_s)).where(RecordingRow.status == Status.PENDING)
    return session.scalar(query) or 0.0


def worker_speeds(session: Session, seen_since: datetime) -> Sequence[float]:
    return session.scalars(
        select(WorkerRow.audio_s_per_s).where(WorkerRow.seen_at >= seen_since)
    ).all()


def forget_workers(session: Session, seen_before: datetime) -> None:
    session.execute(delete(WorkerRow).where(WorkerRow.seen_at < seen_before))
