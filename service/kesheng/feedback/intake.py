"""Taking in a student's comment."""

import secrets
from dataclasses import dataclass
from hashlib import sha256

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from kesheng.accounts.tokens import digest
from kesheng.errors import Conflict, NotFound
from kesheng.feedback import codes, spoken
from kesheng.feedback.audio_check import AudioChecker, CheckedAudio
from kesheng.feedback.comments import settle
from kesheng.feedback.joining import check_kiosk_key, checked_ticket, takes_comments
from kesheng.feedback.limits import (
    MAX_COMMENTS_PER_LESSON,
    MAX_COMMENTS_PER_RESPONDENT,
    checked_text,
)
from kesheng.opinion.reader import OpinionReader
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.locks import get_row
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


def submit(
    database: Database,
    settings: Settings,
    reader: OpinionReader,
    audio_checker: AudioChecker,
    lesson_id: str,
    submission: Submission,
) -> str:
    """Store a comment and return its receipt. From then on, no crash can lose it."""
    sent = submission.content
    with database.reading() as session:
        lesson = _lesson(session, lesson_id)
        respondent, receipt = _respondent(lesson, submission), _receipt(lesson, submission)
        if not _is_new(session, lesson, receipt, respondent):
            return receipt
        if isinstance(sent, bytes):
            spoken.check_room(session, settings)

    # The slow part stays outside the lesson's lock, so the lesson is checked again after it.
    content = (
        reader.read(checked_text(sent)) if isinstance(sent, str) else audio_checker.check(sent)
    )

    with database.writing() as session:
        lesson = _lesson(session, lesson_id)
        if not _is_new(session, lesson, receipt, respondent):
            return receipt
        comment = CommentRow(
            receipt_digest=digest(receipt),
            lesson=lesson,
            respondent=respondent,
            held=submission.hold,
        )
        session.add(comment)
        lesson.received += 1
        if isinstance(content, CheckedAudio):
            spoken.check_room(session, settings)
            spoken.store(session, RecordingRow(comment=comment), content, lesson.id)
        else:
            settle(session, settings, comment, content)
    return receipt


def _lesson(session: Session, lesson_id: str) -> LessonRow:
    if (lesson := get_row(session, LessonRow, lesson_id)) is None:
        raise NotFound("No lesson has this id.")
    return lesson


def _respondent(lesson: LessonRow, submission: Submission) -> str | None:
    """Return what ties together the comments that share a vote. One with its own has None."""
    if submission.kiosk_key:
        check_kiosk_key(lesson, submission.kiosk_key)
    if submission.kiosk_key or submission.from_recorder:
        return None
    if not lesson.ticket_count:
        return codes.keyed(lesson, "respondent", submission.phone) if submission.phone else None
    return codes.keyed(lesson, "respondent", checked_ticket(lesson, submission.ticket))


def _is_new(session: Session, lesson: LessonRow, receipt: str, respondent: str | None) -> bool:
    """A retry is not new, and is welcome even after closing. A new comment may be refused."""
    if session.get(CommentRow, digest(receipt)):
        return False
    if not takes_comments(lesson):
        raise Conflict("This lesson is closed.")
    if lesson.received >= MAX_COMMENTS_PER_LESSON:
        raise Conflict("This lesson is full: it has {count:,} comments.", count=lesson.received)
    sent = select(func.count()).where(CommentRow.respondent == respondent)
    if respondent and session.scalars(sent).one() >= MAX_COMMENTS_PER_RESPONDENT:
        raise Conflict(
            "One student can send at most {limit} comments.", limit=MAX_COMMENTS_PER_RESPONDENT
        )
    return True


def _receipt(lesson: LessonRow, submission: Submission) -> str:
    # Derived, so that a retry gets the same receipt although none is stored. The content is part
    # of it, so that two phones that chose one key neither lose nor see each other's comment.
    content = submission.content
    content_digest = sha256(content.encode() if isinstance(content, str) else content).hexdigest()
    attempt = submission.idempotency_key or secrets.token_hex()
    return codes.keyed(lesson, "receipt", content_digest + attempt)
