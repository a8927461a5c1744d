"""Files too large for memory or for one transaction: written and read a chunk at a time."""

import io
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import lru_cache
from typing import BinaryIO, cast

from sqlalchemy.orm import Session

from kesheng.errors import Conflict, TooLarge, Unavailable
from kesheng.lectures.limits import LECTURE_LIMITS, MAX_LECTURE_BYTES
from kesheng.store.database import Database, DatabaseUnavailable
from kesheng.store.locks import get_row
from kesheng.store.schema import utc_now
from kesheng.store.speech_schema import ChunkRow, RecordingRow
from kesheng.transcription.recordings import CHUNK_BYTES, SPARE_DISK_BYTES, discard

# With no new chunk for this long, the server that was receiving the file must have died.
ABANDONED_AFTER = timedelta(minutes=5)
CHUNKS_KEPT_AT_HAND = 4  # a container's sound and its index may lie far apart
READ_AGAIN_S = 0.5


class Upload(io.RawIOBase):
    """Whatever is written to it goes to the database, where it expires unless it is kept."""

    def __init__(self, database: Database, recording_id: str) -> None:
        self.size_bytes = 0
        self._database = database
        self._recording_id = recording_id
        self._unsaved = bytearray()
        self._chunk_count = 0

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.size_bytes += len(data)
        _check_size(self.size_bytes)
        self._unsaved += data
        while len(self._unsaved) >= CHUNK_BYTES:
            _check_room(self._database, CHUNK_BYTES)  # other uploads take from it too
            with self._database.writing_in_bulk() as session:
                self._save_chunk(session).expires_at = utc_now() + ABANDONED_AFTER
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """A form's parser rewinds each file that it has written, but this one is never read."""
        return 0

    def keep(self, session: Session) -> RecordingRow:
        recording = self._save_chunk(session)
        recording.expires_at = None
        return recording

    def _save_chunk(self, session: Session) -> RecordingRow:
        recording = get_row(session, RecordingRow, self._recording_id)
        if not (recording and recording.expires_at and recording.expires_at > utc_now()):
            raise Conflict("The upload stalled for too long. Send the file again.")
        data = bytes(self._unsaved[:CHUNK_BYTES])
        session.add(ChunkRow(recording_id=recording.id, position=self._chunk_count, data=data))
        del self._unsaved[:CHUNK_BYTES]
        self._chunk_count += 1
        return recording


@contextmanager
def receiving(database: Database, declared_bytes: int) -> Iterator[Upload]:
    _check_size(declared_bytes)
    _check_room(database, declared_bytes)
    recording = RecordingRow(is_lecture=True, duration_s=0, expires_at=utc_now() + ABANDONED_AFTER)
    with database.writing() as session:
        session.add(recording)
    try:
        yield Upload(database, recording.id)
    except Exception:
        with suppress(Unavailable), database.writing() as session:
            discard(session, recording.id)
        raise


def open_upload(database: Database, recording_id: str, size_bytes: int) -> BinaryIO:
    return cast(BinaryIO, _StoredFile(database, recording_id, size_bytes))


class _StoredFile(io.RawIOBase):
    """Each chunk is read in a transaction of its own: a long one would make the log grow."""

    def __init__(self, database: Database, recording_id: str, size_bytes: int) -> None:
        self._size_bytes = size_bytes
        self._offset = 0

        @lru_cache(CHUNKS_KEPT_AT_HAND)
        def chunk(position: int) -> bytes:
            # The decoder would take an error for a damaged file, or for its end.
            while True:
                with suppress(DatabaseUnavailable), database.reading() as session:
                    row = session.get(ChunkRow, (recording_id, position))
                    return row.data if row else b""
                time.sleep(READ_AGAIN_S)

        self._chunk = chunk

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        position, start = divmod(self._offset, CHUNK_BYTES)
        data = self._chunk(position)[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._offset += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origin = {os.SEEK_SET: 0, os.SEEK_CUR: self._offset, os.SEEK_END: self._size_bytes}[whence]
        self._offset = origin + offset
        return self._offset


def _check_size(size_bytes: int) -> None:
    if size_bytes > MAX_LECTURE_BYTES:
        raise TooLarge("The recording is too large. {limits}", limits=LECTURE_LIMITS)


def _check_room(database: Database, size_bytes: int) -> None:
    if database.room_bytes() < size_bytes + SPARE_DISK_BYTES:
        raise Unavailable("The server's disk has no room for this recording. Tell your IT office.")
