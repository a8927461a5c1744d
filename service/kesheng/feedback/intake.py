"""Taking in a student's comment."""

import secrets
from dataclasses import dataclass, field
from datetime import timedelta
from hashlib import sha256

from sqlalchemy.orm import Session

from kesheng.accounts.tokens import digest
from kesheng.errors import BadInput, Conflict, NotFound
from kesheng.feedback import codes, joining, one_vote, questions, spoken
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
from kesheng.store.question_schema import QuestionRow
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
    question_id: str | None = None  # that it answers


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
        question = _question(session, lesson, submission)
        choice = questions.choice_in(question, sent) if question and not question.is_open else None
        _admitted(session, lesson, submission, may_be_report=isinstance(sent, str))
        if isinstance(sent, bytes):
            spoken.check_room(session, settings)

    # The slow part stays outside the lesson's lock, so the lesson is checked again after it.
    content: int | Comment | CheckedAudio
    if choice is not None:
        content = choice
    elif isinstance(sent, bytes):
        content = audio_checker.check(sent)
    else:
        reader = readers.choose(database, settings, lesson.course.term).model.reader
        content = reader.read(checked_text(sent))
    is_report = isinstance(content, Comment) and review_of(content) is Review.REFERRED

    with database.writing() as session:
        lesson = _lesson(session, lesson_id)
        if session.get(CommentRow, digest(receipt)):
            return receipt
        comment = _admitted(session, lesson, submission, may_be_report=is_report)
        one_vote.join_earlier_vote(session, lesson, comment, submission.visitor)
        is_change_of_mind = isinstance(content, int) and one_vote.take_back_choice(session, comment)
        if not is_change_of_mind:
            _count_arrival(session, lesson, comment, submission.visitor)
        comment.receipt_digest, comment.lesson = digest(receipt), lesson
        session.add(comment)
        session.flush()
        if isinstance(content, CheckedAudio):
            spoken.check_room(session, settings)
            spoken.store(session, RecordingRow(comment=comment), content, lesson.id)
        else:
            settle(session, settings, comment, content)
    return receipt


def _lesson(session: Session, lesson_id: str) -> LessonRow:
    if (lesson := get_row(session, LessonRow, lesson_id)) is None or lesson.is_gone:
        raise NotFound("No lesson has this id.")
    return lesson


def _question(session: Session, lesson: LessonRow, submission: Submission) -> QuestionRow | None:
    question_id = submission.question_id
    return questions.question_in(session, lesson.id, question_id) if question_id else None


def _admitted(
    session: Session, lesson: LessonRow, submission: Submission, *, may_be_report: bool
) -> CommentRow:
    """Return the row for a new comment, unstored, or refuse it."""
    visitor, is_for_school = submission.visitor, submission.audience == "school"
    question = _question(session, lesson, submission)
    if question and not question.is_open:
        return _admitted_choice(session, lesson, question, submission)
    barrier = joining.barrier(lesson, visitor, question)
    is_late = barrier is Barrier.CLOSED and submission.may_be_late and _takes_late(lesson, visitor)
    obstacle = joining.door_barrier(lesson, visitor) if is_late else barrier
    if obstacle and not (is_for_school or may_be_report):
        raise joining.refusal(lesson, obstacle)
    is_aside = bool(barrier or (question and question.is_removed))
    if is_aside and not joining.has_room_aside(lesson, is_announced=is_for_school or is_late):
        raise joining.refusal(lesson, Barrier.FULL)
    comment = CommentRow(
        lesson_id=lesson.id,
        question_id=submission.question_id,
        respondent=None if is_aside else visitor.respondent_in(lesson, submission.question_id),
        speaker=visitor.speaker_in(lesson) or random_id(),
        is_aside=is_aside,
        stands_apart=submission.audience == "teacher",
        held=submission.hold,
    )
    earlier = session.scalars(by_same_author(comment)).all()
    comment.position = 1 + max((each.position or 0 for each in earlier), default=0)
    _check_share(max(comment.position - 1, one_vote.count_by(session, comment)))
    follows_report = any(each.review is Review.REFERRED for each in earlier)
    if is_for_school or (follows_report and not comment.stands_apart):
        comment.review = Review.REFERRED
    return comment


def _admitted_choice(
    session: Session, lesson: LessonRow, question: QuestionRow, submission: Submission
) -> CommentRow:
    """A choice has no words, so it is never a report, and nothing links it to its author's."""
    if submission.audience == "school":
        raise BadInput("A choice cannot be sent to the school. Send a comment instead.")
    if barrier := joining.barrier(lesson, submission.visitor, question):
        raise joining.refusal(lesson, barrier)
    if question.is_removed:
        raise Conflict("The teacher has removed this question.")
    visitor = submission.visitor
    phone = None if visitor.is_shared_device else visitor.phone
    answer = CommentRow(
        lesson_id=lesson.id,
        question_id=question.id,
        respondent=visitor.respondent_in(lesson, question.id),
        speaker=phone and codes.keyed(lesson, f"chooser {question.id}", phone),
        held=False,
    )
    _check_share(one_vote.count_by(session, answer))
    return answer


def _check_share(sent: int) -> None:
    if sent >= MAX_COMMENTS_PER_RESPONDENT:
        raise Conflict(
            "One student can send at most {limit} comments.", limit=MAX_COMMENTS_PER_RESPONDENT
        )


def _takes_late(lesson: LessonRow, visitor: Visitor) -> bool:
    """A shared device's students have long gone, and nobody could send their reports again."""
    is_in_time = visitor.is_shared_device or utc_now() < lesson.closes_at + LATEST_DELIVERY
    return is_in_time and lesson.comments_kept and not lesson.imported


def _count_arrival(
    session: Session, lesson: LessonRow, comment: CommentRow, visitor: Visitor
) -> None:
    if comment.is_aside:
        lesson.aside_count += 1
    elif comment.question_id:
        session.get_one(QuestionRow, comment.question_id).received += 1
        lesson.answers_received += 1
    else:
        lesson.received += 1
        is_first = comment.position == 1 or not one_vote.count_by(session, comment)
        if is_first and not visitor.is_shared_device:
            has_pass = visitor.has_pass_to(lesson)
            lesson.page_respondents += has_pass
            lesson.bare_respondents += not has_pass


def _receipt(lesson: LessonRow, submission: Submission) -> str:
    # Derived, so that a retry gets the same receipt although none is stored. The content is part
    # of it, so that two phones that chose one key neither lose nor see each other's comment.
    content = submission.content
    content_digest = sha256(content.encode() if isinstance(content, str) else content).hexdigest()
    attempt = submission.idempotency_key or secrets.token_hex()
    return codes.keyed(lesson, "receipt", (submission.question_id or "") + content_digest + attempt)
