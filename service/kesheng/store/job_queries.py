"""Queries on recordings, their jobs and the workers."""

from collections.abc import Collection, Sequence
from datetime import datetime
from functools import cache

from sqlalchemy import ColumnElement, Select, bindparam, delete, func, select, update
from sqlalchemy.orm import Session

from kesheng.store.schema import (
    COMMENT_JOBS,
    LECTURE_JOBS,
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
# Comments, then the quick look at a new lecture, then lectures.
_URGENCY = (COMMENT_JOBS, (JobKind.OPEN_LECTURE,), (JobKind.HEAR_LECTURE, JobKind.CUT_LECTURE))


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


def segment_texts(session: Session, recording_id: str) -> dict[str, str]:
    """They are given by the segment's id, in the order spoken."""
    query = select(SegmentRow.id, SegmentRow.text).filter_by(recording_id=recording_id)
    return {each.id: each.text for each in session.execute(query.order_by(SegmentRow.start_s))}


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


def is_last_job(session: Session, job: JobRow) -> bool:
    others = select(JobRow.id).filter_by(recording_id=job.recording_id).where(JobRow.id != job.id)
    return session.scalar(others.limit(1)) is None


def add_first_job(
    session: Session, kind: JobKind, recording: RecordingRow, owner_id: str
) -> JobRow:
    """An owner has one recording in each turn, so a newcomer passes another's pile."""
    rivals = COMMENT_JOBS if kind in COMMENT_JOBS else LECTURE_JOBS
    first_turns = (select(func.min(JobRow.turn)).filter_by(kind=each) for each in rivals)
    owners_last = select(func.max(JobRow.turn)).filter_by(owner_id=owner_id)
    queries = (query.scalar_subquery() for query in (owners_last, *first_turns))
    last, *firsts = session.execute(select(*queries)).one()
    current = min((turn for turn in firsts if turn is not None), default=0)
    job = JobRow(
        kind=kind, recording=recording, owner_id=owner_id, turn=max(current, last or 0) + 1
    )
    session.add(job)
    return job


def next_job(
    session: Session, now: datetime, kinds: Collection[JobKind], *, untried: bool = False
) -> JobRow | None:
    """Only the head of each kind is looked at, so a long queue costs no more than a short one."""
    heads = session.scalars(_heads(tuple(kinds), untried), {"now": now})
    return min(heads, key=place_in_line, default=None)


def place_in_line(job: JobRow) -> tuple[int, int, int, datetime]:
    urgency = next(rank for rank, kinds in enumerate(_URGENCY) if job.kind in kinds)
    return urgency, job.turn, job.kind, job.free_at


@cache
def _heads(kinds: tuple[JobKind, ...], untried: bool) -> Select[JobRow]:
    free = select(JobRow.id).where(JobRow.free_at <= bindparam("now")).correlate(None)
    if untried:
        free = free.filter_by(attempts=0)
    first = free.order_by(JobRow.turn, JobRow.free_at).limit(1)
    return select(JobRow).where(
        JobRow.id.in_([first.filter_by(kind=kind).scalar_subquery() for kind in kinds])
    )


def worker_speeds(session: Session, seen_since: datetime) -> Sequence[float]:
    return session.scalars(
        select(WorkerRow.audio_s_per_s).where(WorkerRow.seen_at >= seen_since)
    ).all()


def forget_workers(session: Session, seen_before: datetime) -> None:
    session.execute(delete(WorkerRow).where(WorkerRow.seen_at < seen_before))
