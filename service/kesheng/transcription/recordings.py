"""Audio that waits in the database: first as chunks of a file, and then as segments of speech."""

from datetime import datetime

from sqlalchemy import delete, exists, func, select, update
from sqlalchemy.orm import Session

from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import utc_now
from kesheng.store.speech_schema import ChunkRow, RecordingRow, SegmentRow

CHUNK_BYTES = 2**20
# Speech that is cut ahead of the recogniser takes a few tenths of this, and comments need the rest.
SPARE_DISK_BYTES = 2**30
# About a megabyte or two, so that a transaction which erases them is soon over.
CHUNKS_AT_A_TIME = 2
SEGMENTS_AT_A_TIME = 4

IS_WAITING_COMMENT = ~RecordingRow.is_lecture & RecordingRow.turn.is_not(None)
IS_UNHEARD = func.length(SegmentRow.pcm16) > 0


def take_turn(session: Session, recording: RecordingRow, owner_id: str) -> int:
    """Put a recording in line. An owner has one in each turn, so a newcomer passes a pile."""
    rivals = RecordingRow.is_lecture == bool(recording.is_lecture)
    current = select(func.min(RecordingRow.turn)).where(rivals).scalar_subquery()
    owners_last = select(func.max(RecordingRow.turn)).filter_by(owner_id=owner_id).scalar_subquery()
    turn: int = 1 + max(each or 0 for each in session.execute(select(current, owners_last)).one())
    recording.owner_id, recording.turn = owner_id, turn
    return turn


def has_chunks(session: Session, recording_id: str) -> bool:
    return session.scalars(select(exists().where(ChunkRow.recording_id == recording_id))).one()


def has_unheard_speech(session: Session, recording_id: str) -> bool:
    is_its = SegmentRow.recording_id == recording_id
    return session.scalars(select(exists().where(is_its, IS_UNHEARD))).one()


def erase_some_chunks(session: Session, recording_id: str) -> bool:
    """Return False if there were none."""
    own = ChunkRow.recording_id == recording_id
    positions = session.scalars(select(ChunkRow.position).where(own).limit(CHUNKS_AT_A_TIME)).all()
    session.execute(delete(ChunkRow).where(own, ChunkRow.position.in_(positions)))
    return bool(positions)


def erase(session: Session, recording_id: str) -> None:
    """Erase all of it at once, which suits a comment but not a lecture."""
    session.execute(delete(RecordingRow).filter_by(id=recording_id))


def discard(session: Session, recording_id: str) -> None:
    """Take a recording out of line, and leave its audio to the sweep."""
    recording = update(RecordingRow).filter_by(id=recording_id)
    session.execute(recording.values(turn=None, expires_at=utc_now()))


def erase_some_expired(database: Database, now: datetime) -> bool:
    """Return False if nothing has expired. Erasing overwrites, so it is as slow as writing."""
    expired = select(RecordingRow.id).where(RecordingRow.expires_at <= now)
    # The latest first, so that a request which waits on it is not behind a large upload.
    latest = expired.order_by(RecordingRow.expires_at.desc()).limit(1)
    with database.reading() as session:
        if (recording_id := session.scalar(latest)) is None:
            return False
    with database.writing_in_bulk() as session:
        recording = get_row(session, RecordingRow, recording_id)
        if not (recording and recording.expires_at and recording.expires_at <= now):
            return True
        if not (erase_some_chunks(session, recording_id) or _erase_segments(session, recording_id)):
            erase(session, recording_id)
    return True


def _erase_segments(session: Session, recording_id: str) -> bool:
    some = select(SegmentRow.id).filter_by(recording_id=recording_id).limit(SEGMENTS_AT_A_TIME)
    segment_ids = session.scalars(some).all()
    session.execute(delete(SegmentRow).where(SegmentRow.id.in_(segment_ids)))
    return bool(segment_ids)
