"""Taking in a student's comment."""

import secrets
from dataclasses import dataclass, field
from datetime import timedelta
from hashlib import sha256

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from kesheng.accounts.tokens import digest
from kesheng.errors import Conflict, NotFound
from kesheng.feedback import ballots, codes, joining, spoken
from kesheng.feedback.audio_check import AudioChecker, CheckedAudio
from kesheng.feedback.comments import Audience, settle
from kesheng.feedback.joining import Barrier, Visitor
from kesheng.feedback.limits import MAX_COMMENTS_PER_RESPONDENT, checked_text
from kesheng.feedback.readings import review_of
from kesheng.feedback.referrals import by_same_author
from kesheng.opinion.comment import Comment
from kesheng.school_model import readers
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, LessonRow, Review, random_id, utc_now
from kesheng.store.speech_schema import RecordingRow

LATEST_DELIVERY = timedelta(days=7)  # after closing


@dataclass(frozen=True)
class Submission:
    content: str | bytes  # typed text, or an audio file
    visitor: Visitor = field(default_factory=Visitor)
    hold: bool = False
    idempotency_key: str | None = None
    audience: Audience | None = None
    may_be_late: bool = False  # its device would rather it were pooled than refused


def submit(
    database: Database,
    settings: Settings,
    audio_checker: AudioChecker,
    lesson_id: str,
    submission: Submission,
) -> str:
    """Store a comment and return its receipt. From then on, no crash can lose it."""
    sent = submission.content
    with database.reading() as session:
        lesson = _lesson(session, lesson_id)
        receipt = _receipt(lesson, submission)
        if session.get(CommentRow, digest(receipt)):  # a retry is welcome even after closing
            return receipt
        _admitted(session, lesson, submission, may_be_report=isinstance(sent, str))
        if isinstance(sent, bytes):
            spoken.check_room(session, settings)

    # The slow part stays outside the lesson's lock, so the lesson is checked again after it.
    reader = readers.choose(database, settings, lesson.course.term).model.reader
    content = (
        reader.read(checked_text(sent)) if isinstance(sent, str) else audio_checker.check(sent)
    )
    is_report = isinstance(content, Comment) and review_of(content) is Review.REFERRED

    with database.writing() as session:
        lesson = _lesson(session, lesson_id)
        if session.get(CommentRow, digest(receipt)):
            return receipt
        comment = _admitted(session, lesson, submission, may_be_report=is_report)
        _keep_to_one_vote(session, lesson, comment, submission.visitor)
        comment.receipt_digest, comment.lesson = digest(receipt), lesson
        session.add(comment)
        _count_arrival(lesson, comment, submission.visitor)
        session.flush()
        if isinstance(content, CheckedAudio):
            spoken.check_room(session, settings)
            spoken.store(session, RecordingRow(comment=comment), content, lesson.id)
        else:
            settle(session, settings, comment, content)
    return receipt


def vote_receipt(database: Database, lesson: LessonRow, visitor: Visitor, newest: str) -> str:
    """Choose the receipt that proves the phone's vote. The newest may yet be set aside."""
    if visitor.vote_receipt:
        with database.reading() as session:
            if _counted_comment(session, lesson, visitor):
                return visitor.vote_receipt
    return newest


def _lesson(session: Session, lesson_id: str) -> LessonRow:
    if (lesson := get_row(session, LessonRow, lesson_id)) is None or lesson.is_hidden:
        raise NotFound("No lesson has this id.")
    return lesson


def _admitted(
    session: Session, lesson: LessonRow, submission: Submission, *, may_be_report: bool
) -> CommentRow:
    """Return the row for a new comment, unstored, or refuse it."""
    visitor, is_for_school = submission.visitor, submission.audience == "school"
    barrier = joining.barrier(lesson, visitor)
    is_late = barrier is Barrier.CLOSED and submission.may_be_late and _takes_late(lesson, visitor)
    obstacle = joining.door_barrier(lesson, visitor) if is_late else barrier
    if obstacle and not (is_for_school or may_be_report):
        raise joining.refusal(lesson, obstacle)
    if barrier and not joining.has_room_aside(lesson, is_announced=is_for_school or is_late):
        raise joining.refusal(lesson, Barrier.FULL)
    comment = CommentRow(
        lesson_id=lesson.id,
        respondent=None if barrier else visitor.respondent_in(lesson),
        speaker=visitor.speaker_in(lesson) or random_id(),
        is_aside=barrier is not None,
        stands_apart=submission.audience == "teacher",
        held=submission.hold,
    )
    earlier = session.scalars(by_same_author(comment)).all()
    comment.position = 1 + max((each.position or 0 for each in earlier), default=0)
    if max(comment.position - 1, _count_by(session, comment)) >= MAX_COMMENTS_PER_RESPONDENT:
        raise Conflict(
            "One student can send at most {limit} comments.", limit=MAX_COMMENTS_PER_RESPONDENT
        )
    follows_report = any(each.review is Review.REFERRED for each in earlier)
    if is_for_school or (follows_report and not comment.stands_apart):
        comment.review = Review.REFERRED
    return comment


def _keep_to_one_vote(
    session: Session, lesson: LessonRow, comment: CommentRow, visitor: Visitor
) -> None:
    """Closing erased whose each vote was, so after a reopening only its receipt can tell."""
    if lesson.reopens_until is None or comment.respondent is None:
        return
    if earlier := _counted_comment(session, lesson, visitor):
        # A label of its own, since joining two votes that were counted would falsify the tally.
        earlier.respondent = comment.respondent = earlier.respondent or random_id()
    elif ballots.is_spent(session, lesson, comment.respondent):
        comment.is_aside, comment.respondent = True, None


def _counted_comment(session: Session, lesson: LessonRow, visitor: Visitor) -> CommentRow | None:
    shown = session.get(CommentRow, digest(visitor.vote_receipt)) if visitor.vote_receipt else None
    return shown if shown and shown.lesson_id == lesson.id and not shown.is_aside else None


def _takes_late(lesson: LessonRow, visitor: Visitor) -> bool:
    """A shared device's students have long gone, and nobody could send their reports again."""
    is_in_time = visitor.is_shared_device or utc_now() < lesson.closes_at + LATEST_DELIVERY
    return is_in_time and lesson.comments_kept and not lesson.imported


def _count_by(session: Session, comment: CommentRow) -> int:
    """Count what its respondent has sent, which a ticket may do from several phones."""
    sent = select(func.count()).where(CommentRow.respondent == comment.respondent)
    return session.scalars(sent).one() if comment.respondent else 0


def _count_arrival(lesson: LessonRow, comment: CommentRow, visitor: Visitor) -> None:
    if comment.is_aside:
        lesson.aside_count += 1
        return
    lesson.received += 1
    if comment.position == 1 and not visitor.is_shared_device:
        has_pass = visitor.has_pass_to(lesson)
        lesson.page_respondents += has_pass
        lesson.bare_respondents += not has_pass


def _receipt(lesson: LessonRow, submission: Submission) -> str:
    # Derived, so that a retry gets the same receipt although none is stored. The content is part
    # of it, so that two phones that chose one key neither lose nor see each other's comment.
    content = submission.content
    content_digest = sha256(content.encode() if isinstance(content, str) else content).hexdigest()
    attempt = submission.idempotency_key or secrets.token_hex()
    return codes.keyed(lesson, "receipt", content_digest + attempt)
