"""A teacher adds a question to a lesson, has it asked every time, or takes it back."""

from typing import NamedTuple

from sqlalchemy import select

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.errors import Conflict
from kesheng.feedback import questions
from kesheng.feedback.lessons import lesson_for
from kesheng.feedback.questions import Asked
from kesheng.store.database import Database
from kesheng.store.question_schema import QuestionKind, QuestionRow
from kesheng.store.schema import CourseRow, LessonRow

READY_MADE = (
    Asked("今天哪里最没懂？"),
    Asked("今天的节奏怎么样？", QuestionKind.CHOICE, ("太慢", "正好", "太快")),
    Asked("这门课你最希望保持的一点是什么？"),
    Asked("这门课你最希望改变的一点是什么？"),
)
REMEMBERED = 8


class Offers(NamedTuple):
    """A lesson does not ask these yet."""

    ready_made: list[Asked]
    own: list[Asked]  # the latest first
    has_room: bool


def ask(database: Database, staff: Staff, lesson_id: str, asked: Asked) -> QuestionRow:
    with database.writing() as session:
        lesson = lesson_for(session, staff, lesson_id)
        if not lesson.takes_comments:
            raise Conflict("This lesson is closed.")
        before = questions.questions_of(session, lesson.id)
        question = questions.add(session, lesson, asked)
        if question not in before:
            audit.record(session, staff, audit.Action.ASK, lesson, question.text)
        return question


def set_repeating(
    database: Database, staff: Staff, lesson_id: str, question_id: str, *, repeats: bool
) -> None:
    with database.writing() as session:
        lesson = lesson_for(session, staff, lesson_id)
        question = questions.question_in(session, lesson.id, question_id)
        questions.set_repeating(session, question, repeats=repeats)


def remove(database: Database, staff: Staff, lesson_id: str, question_id: str) -> None:
    """Once it has an answer it stays, or a teacher could be rid of what the class said."""
    with database.writing() as session:
        lesson = lesson_for(session, staff, lesson_id)
        question = questions.question_in(session, lesson.id, question_id)
        if question.received:
            raise Conflict("A question that has answers cannot be removed.")
        if not question.is_removed:
            question.is_removed = True
            questions.set_repeating(session, question, repeats=False)
            audit.record(session, staff, audit.Action.UNASK, lesson, question.text)


def offers(database: Database, lesson: LessonRow) -> Offers:
    """A course's own questions include its teacher's from other classes and terms of it."""
    course = lesson.course
    is_same = CourseRow.id == course.id
    if course.teacher_id:
        is_same |= (CourseRow.teacher_id == course.teacher_id) & (CourseRow.name == course.name)
    earlier = select(QuestionRow).filter_by(is_removed=False).join(LessonRow).join(CourseRow)
    latest_first = earlier.where(is_same).order_by(LessonRow.opened_at.desc(), QuestionRow.position)
    with database.reading() as session:
        asked = set(map(Asked.of, questions.questions_of(session, lesson.id)))
        own = dict.fromkeys(map(Asked.of, session.scalars(latest_first)))
    return Offers(
        [each for each in READY_MADE if each not in asked],
        [each for each in own if each not in asked and each not in READY_MADE][:REMEMBERED],
        has_room=len(asked) < questions.MAX_QUESTIONS,
    )
