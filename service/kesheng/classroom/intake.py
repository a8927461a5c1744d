"""Taking in a student's comment."""

import secrets
from dataclasses import dataclass
from hashlib import sha256

from sqlalchemy.orm import Session

from kesheng.classroom import codes
from kesheng.classroom.campus import Campus
from kesheng.classroom.comments import settle
from kesheng.classroom.joining import check_kiosk_key, checked_ticket, takes_comments
from kesheng.classroom.limits import (
    MAX_COMMENTS_PER_LESSON,
    MAX_COMMENTS_PER_RESPONDENT,
    checked_text,
)
from kesheng.classroom.pipeline.audio_check import CheckedAudio
from kesheng.classroom.pipeline.recordings import check_room_in_queue, store_recording
from kesheng.errors import Conflict
from kesheng.opinion.comment import Comment
from kesheng.store import lesson_queries
from kesheng.store.schema import CommentRow, LessonRow, RecordingRow


@dataclass(frozen=True)
class Submission:
    content: str | bytes  # typed text, or an audio file
    hold: bool = False
    idempotency_key: str | None = None
    # Who is speaking: one phone, one ticket's holder, or anyone at a shared device.
    phone: str | None = None
    ticket: str | None = None
    kiosk_key: str | None = None
    from_recorder: bool = False


def submit(campus: Campus, lesson_id: str, submission: Submission) -> str:
    """Store a comment and return its receipt. From then on, no crash can lose it."""
    with campus.database.reading() as session:
        lesson = session.get_one(LessonRow, lesson_id)
        respondent, receipt = _respondent(lesson, submission), _receipt(lesson, submission)
        if not _is_new(session, lesson, receipt, respondent):
            return receipt
        if isinstance(submission.content, bytes):
            check_room_in_queue(campus, session)

    # The slow part stays outside the write lock, so the lesson is checked again after it.
    content = _checked(campus, submission.content)
    reader = campus.reader()

    with campus.database.writing() as session:
        lesson = session.get_one(LessonRow, lesson_id)
        if not _is_new(session, lesson, receipt, respondent):
            return receipt
        comment = CommentRow(
            receipt_digest=codes.digest(receipt),
            lesson=lesson,
            respondent=respondent,
            held=submission.hold,
        )
        session.add(comment)
        if isinstance(content, CheckedAudio):
            store_recording(campus, session, RecordingRow(comment=comment), content)
        else:
            settle(campus, reader, session, comment, content)
    if isinstance(content, CheckedAudio):
        campus.queue.announce()
    return receipt


def _checked(campus: Campus, content: str | bytes) -> Comment | CheckedAudio:
    if isinstance(content, str):
        return campus.reader().read(checked_text(content))
    return campus.audio_checker.check(content)


def _respondent(lesson: LessonRow, submission: Submission) -> str | None:
    """What ties together the comments that share a vote. None for one that has its own."""
    if submission.kiosk_key:
        check_kiosk_key(lesson, submission.kiosk_key)
    if submission.kiosk_key or submission.from_recorder:
        return None
    if not lesson.ticket_count:
        return codes.keyed(lesson, "respondent", submission.phone) if submission.phone else None
    return codes.keyed(lesson, "respondent", checked_ticket(lesson, submission.ticket))


def _is_new(session: Session, lesson: LessonRow, receipt: str, respondent: str | None) -> bool:
    """A retry is not new, and is welcome even after closing. A new comment may be refused."""
    if session.get(CommentRow, codes.digest(receipt)):
        return False
    if not takes_comments(lesson):
        raise Conflict("This lesson is closed.")
    if lesson_queries.count_received(session, lesson.id) >= MAX_COMMENTS_PER_LESSON:
        raise Conflict(f"This lesson is full: it has {MAX_COMMENTS_PER_LESSON:,} comments.")
    sent = lesson_queries.count_sent_by(session, lesson.id, respondent) if respondent else 0
    if sent >= MAX_COMMENTS_PER_RESPONDENT:
        raise Conflict(f"One student can send at most {MAX_COMMENTS_PER_RESPONDENT} comments.")
    return True


def _receipt(lesson: LessonRow, submission: Submission) -> str:
    # Derived, so that a retry gets the same receipt although none is stored. The content is part
    # of it, so that two phones that chose one key neither lose nor see each other's comment.
    content = submission.content
    content_digest = sha256(content.encode() if isinstance(content, str) else content).hexdigest()
    attempt = submission.idempotency_key or secrets.token_hex()
    return codes.keyed(lesson, "receipt", content_digest + attempt)
