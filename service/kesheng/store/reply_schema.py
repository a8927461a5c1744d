"""The table of what teachers say back to their classes. Nothing records who read it."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from kesheng.store.question_schema import QuestionRow
from kesheng.store.schema import CourseRow, LessonRow, Row, random_id, utc_now


class ReplyRow(Row):
    """A reply is in its teacher's words, and refers to no comment, so a withdrawal is whole."""

    __tablename__ = "replies"

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    course_id: Mapped[str] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"), index=True)
    # None if it answers the course's pool.
    lesson_id: Mapped[str | None] = mapped_column(
        ForeignKey("lessons.id", ondelete="CASCADE"), index=True
    )
    heard: Mapped[str]  # 你们说
    text: Mapped[str]
    change: Mapped[str]  # 我来改, which makes it a promise
    point: Mapped[str]  # the key of the aspect or the topic that it is about, or ""
    asks: Mapped[bool]  # the next lesson asks the class whether it is better
    question_id: Mapped[str | None] = mapped_column(ForeignKey("questions.id"))
    made_at: Mapped[datetime] = mapped_column(default=utc_now)  # or when it became a promise

    course: Mapped[CourseRow] = relationship()
    lesson: Mapped[LessonRow | None] = relationship()
    question: Mapped[QuestionRow | None] = relationship()
