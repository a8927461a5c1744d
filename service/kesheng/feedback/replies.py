"""Which of a teacher's replies a class is shown, and asking it whether a promised change worked.

A reply is for the whole class, so nothing here depends on what any student said.
"""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, select, true
from sqlalchemy.orm import Session

from kesheng.errors import Conflict
from kesheng.feedback import questions
from kesheng.store.database import Database
from kesheng.store.question_schema import QuestionKind, QuestionRow
from kesheng.store.reply_schema import ReplyRow
from kesheng.store.schema import CommentRow, LessonRow, LessonState, Pool, Review


class Reply(BaseModel):
    """Students see this much of a reply."""

    heard: str = Field(description="你们说: the point, in the teacher's words.")
    text: str = Field(description="The teacher's answer. It may be empty if there is a `change`.")
    change: str = Field(description="我来改: what the teacher will change, if anything.")


def on_receipt(session: Session, comment: CommentRow) -> list[Reply]:
    """What was kept from the teacher gets none, or its author would think that they had read it."""
    if comment.review in (Review.REFERRED, Review.HIDDEN):
        return []
    wanted = ReplyRow.lesson_id == comment.lesson_id
    if comment.pool is Pool.RELEASED:
        wanted |= ReplyRow.lesson_id.is_(None)
    return _listed(session, comment.lesson.course_id, wanted)


def due(database: Database, course_id: str, lesson: LessonRow | None = None) -> list[Reply]:
    """List what is new to the class in this lesson or, with none, in its next."""
    met = select(LessonRow.id, LessonRow.closes_at).filter_by(
        course_id=course_id, state=LessonState.CLOSED, is_trial=False, imported=False
    )
    met = met.where(LessonRow.responses > 0, ~LessonRow.is_hidden)
    if lesson:
        met = met.where(LessonRow.opened_at < lesson.opened_at)
    with database.reading() as session:
        wanted: ColumnElement[bool] = true()
        if last := session.execute(met.order_by(LessonRow.opened_at.desc()).limit(1)).first():
            # Reopening moves a lesson's closing past the replies to it.
            wanted = (ReplyRow.made_at > last.closes_at) | (ReplyRow.lesson_id == last.id)
        return _listed(session, course_id, wanted)


def ask_if_better(session: Session, lesson: LessonRow) -> None:
    """Give a new lesson the questions that promises are waiting to ask, as far as it has room."""
    was_in_vain = ReplyRow.question.has(
        ~QuestionRow.is_removed & QuestionRow.lesson.has(LessonRow.responses == 0)
    )
    waiting = ReplyRow.asks & (ReplyRow.question_id.is_(None) | was_in_vain)
    for reply in () if lesson.is_trial else _rows(session, lesson.course_id, waiting):
        asked = questions.Asked(f"“{reply.heard}”这一点，这次课好些了吗？", QuestionKind.YES_NO)
        with suppress(Conflict):
            reply.question = questions.add(session, lesson, asked)


def _listed(session: Session, course_id: str, wanted: ColumnElement[bool]) -> list[Reply]:
    rows = _rows(session, course_id, wanted)
    return [Reply.model_validate(row, from_attributes=True) for row in rows]


def _rows(session: Session, course_id: str, wanted: ColumnElement[bool]) -> Sequence[ReplyRow]:
    """Promises come first."""
    own = select(ReplyRow).filter_by(course_id=course_id).where(wanted)
    return session.scalars(own.order_by(ReplyRow.change == "", ReplyRow.made_at)).all()
