"""Taking in a student's comment."""

import hmac
import secrets
from dataclasses import dataclass
from hashlib import sha256

from sqlalchemy.orm import Session

from kesheng.classroom.campus import Campus
from kesheng.classroom.comments import settle
from kesheng.classroom.lessons import lesson_to_join
from kesheng.classroom.limits import MAX_COMMENTS_PER_LESSON, checked_text
from kesheng.classroom.recordings import store_recording
from kesheng.classroom.tokens import digest
from kesheng.errors import Conflict
from kesheng.opinion.comment import Comment
from kesheng.store import queries
from kesheng.store.schema import CommentRow, LessonRow, LessonState, RecordingRow, utc_now


@dataclass(frozen=True)
class Submission:
    content: str | bytes  # typed text, or an audio file
    hold: bool = False
    respondent: str | None = None
    idempotency_key: str | None = None


def submit(campus: Campus, join_code: str, submission: Submission) -> str:
    """Store a comment and return its receipt. From then on, no crash can lose it."""
    with campus.database.reading() as session:
        lesson = lesson_to_join(session, join_code)
        receipt = _receipt(lesson, submission)
        if not _is_new(session, lesson, receipt):
            return receipt

    # The slow part stays outside the write lock, so the lesson is checked again after it.
    content = _checked(campus, submission.content)

    jobs = []
    with campus.database.writing() as session:
        lesson = lesson_to_join(session, join_code)
        if not _is_new(session, lesson, receipt):
            return receipt
        comment = CommentRow(
            receipt_digest=digest(receipt),
            lesson=lesson,
            respondent=_keyed(lesson, submission.respondent) if submission.respondent else None,
            held=submission.hold,
        )
        session.add(comment)
        if isinstance(content, bytes):
            jobs.append(store_recording(campus, session, RecordingRow(comment=comment), content))
        else:
            settle(campus, session, comment, content)
    campus.queue.push(jobs)
    return receipt


def _checked(campus: Campus, content: str | bytes) -> Comment | bytes:
    if isinstance(content, str):
        return campus.reader().read(checked_text(content))
    campus.audio_checker.check(content)
    return content


def _is_new(session: Session, lesson: LessonRow, receipt: str) -> bool:
    """A retry is not new, and is welcome even after closing. A new comment may be refused."""
    if session.get(CommentRow, digest(receipt)):
        return False
    if lesson.state is not LessonState.OPEN or lesson.closes_at <= utc_now():
        raise Conflict("This lesson is closed.")
    if queries.count_received(session, lesson.id) >= MAX_COMMENTS_PER_LESSON:
        raise Conflict(f"This lesson is full: it has {MAX_COMMENTS_PER_LESSON:,} comments.")
    return True


def _receipt(lesson: LessonRow, submission: Submission) -> str:
    # Derived, so that a retry gets the same receipt although none is stored. The content is part
    # of it, so that two phones that chose one key neither lose nor see each other's comment.
    content = submission.content
    content_digest = sha256(content.encode() if isinstance(content, str) else content).hexdigest()
    return _keyed(lesson, content_digest + (submission.idempotency_key or secrets.token_hex()))


def _keyed(lesson: LessonRow, value: str) -> str:
    """The same value gives unrelated results in different lessons."""
    return hmac.new(lesson.receipt_key, value.encode(), sha256).hexdigest()[:40]
