"""What a comment's author is told of it, and how they talk with the handler of its case."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from kesheng.accounts.names import checked_name
from kesheng.accounts.tokens import digest
from kesheng.cases import history
from kesheng.errors import BadInput, Conflict, NotFound
from kesheng.feedback import referrals, replies
from kesheng.feedback.changes import locked_comment
from kesheng.feedback.limits import MAX_MESSAGES_PER_CASE, checked_text
from kesheng.feedback.questions import Question
from kesheng.feedback.readings import as_counted
from kesheng.feedback.replies import Reply
from kesheng.opinion.comment import Comment
from kesheng.settings import Settings
from kesheng.store.case_schema import CaseKind, CaseRow, CaseState, Event
from kesheng.store.database import Database
from kesheng.store.question_schema import QuestionRow
from kesheng.store.schema import CommentRow, LessonState, Pool, Review, Status

Delivery = Literal[
    "waiting", "shown", "held_back", "pooled", "school", "review", "empty", "withheld"
]


class CaseMessage(BaseModel):
    author: Literal["school", "student"]
    text: str
    on: date


class CaseView(BaseModel):
    state: CaseState
    messages: list[CaseMessage]
    contact: str | None = Field(description="How its author asked to be reached.")


class Receipt(BaseModel):
    """A comment's author may see this much. Whether it is in a live score would unmask others."""

    status: Status
    held: bool = Field(description="It counts once confirmed, or when the hold runs out.")
    comment: Comment | None
    referred: bool = Field(description="It goes to the school, and the teacher will not see it.")
    help_contact: str | None = Field(description="A crisis line, if it tells of self-harm.")
    delivery: Delivery = Field(description="Who can read it now, or what it waits for.")
    can_correct: bool
    case: CaseView | None
    replies: list[Reply] = Field(description="What the teacher has said back to the whole class.")
    question: Question | None = Field(description="What it answers. It is then in no score.")
    choice: str | None = Field(description="A closed question's answer, in place of `comment`.")


def read_receipt(database: Database, settings: Settings, receipt: str) -> Receipt:
    with database.reading() as session:
        return receipt_of(session, settings, present(session.get(CommentRow, digest(receipt))))


def answer_handler(
    database: Database, settings: Settings, receipt: str, text: str | None, contact: str | None
) -> Receipt:
    said = {
        Event.MESSAGE: checked_text(text) if text else None,
        Event.CONTACT: checked_name(contact) if contact else None,
    }
    if not any(said.values()):
        raise BadInput("Write something first.")
    with database.writing() as session:
        comment = present(locked_comment(session, digest(receipt)))
        if (case := referrals.case_of(session, comment)) is None:
            raise Conflict("This comment is not with the school, so nobody would read this.")
        entries = history.entries_of(session, case.id)
        if sum(entry.event in said for entry in entries) >= MAX_MESSAGES_PER_CASE:
            raise Conflict("A case holds at most {limit} messages.", limit=MAX_MESSAGES_PER_CASE)
        last_said = {(entry.event, entry.text) for entry in entries[-len(said) :]}
        for event, words in said.items():
            if words and (event, words) not in last_said:  # which would be a retry
                referrals.add_words(session, case, comment, event, words)
                history.call_for_attention(case, CaseKind.REPORT)  # whatever it began as
        return receipt_of(session, settings, comment)


def present(comment: CommentRow | None) -> CommentRow:
    if comment is None or comment.withdrawn:
        raise NotFound("No comment has this receipt. It may have been withdrawn.")
    return comment


def can_correct(comment: CommentRow) -> bool:
    if comment.choice is not None:
        return False
    is_unseen = comment.is_aside and comment.pool is not Pool.RELEASED
    return is_unseen or not (comment.is_sealed or comment.lesson.state is LessonState.CLOSED)


def receipt_of(session: Session, settings: Settings, comment: CommentRow) -> Receipt:
    concerns = comment.reading.get("concerns", ()) if comment.reading else ()
    case = referrals.case_of(session, comment)
    question = session.get(QuestionRow, comment.question_id) if comment.question_id else None
    return Receipt(
        status=comment.status,
        held=comment.held,
        comment=comment.reading,
        referred=comment.review is Review.REFERRED,
        help_contact=settings.help_contact if "self_harm" in concerns else None,
        delivery=_delivery(comment, question),
        can_correct=can_correct(comment),
        case=_case_view(session, case) if case else None,
        replies=replies.on_receipt(session, comment),
        question=Question.of(question) if question else None,
        choice=question.choices[comment.choice]
        if question and comment.choice is not None
        else None,
    )


def _delivery(comment: CommentRow, question: QuestionRow | None) -> Delivery:
    if comment.review is Review.REFERRED:
        return "school"
    if comment.review is Review.HIDDEN:
        return "review"
    if comment.choice is None and not as_counted(comment).text:
        return "empty"
    if question:
        return _answers_delivery(comment, question)
    if comment.pool or comment.is_aside:
        return "pooled" if comment.pool is Pool.RELEASED else "held_back"
    return "shown" if comment.is_final else "waiting"


def _answers_delivery(answer: CommentRow, question: QuestionRow) -> Delivery:
    if answer.is_aside:
        return "withheld"
    if answer.lesson.state is LessonState.CLOSED:
        return "shown" if question.shows_answers else "withheld"
    return "shown" if answer.is_sealed and question.was_shown else "waiting"


def _case_view(session: Session, case: CaseRow) -> CaseView:
    entries = [entry for entry in history.entries_of(session, case.id) if entry.text]
    messages = [
        CaseMessage(
            author="school" if entry.event is Event.REPLY else "student",
            text=entry.text,
            on=entry.at.astimezone().date(),
        )
        for entry in entries
        if entry.event in (Event.REPLY, Event.MESSAGE)
    ]
    contacts = [entry.text for entry in entries if entry.event is Event.CONTACT]
    return CaseView(state=case.state, messages=messages, contact=contacts[-1] if contacts else None)
