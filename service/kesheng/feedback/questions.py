"""What a teacher asks the class in a lesson."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, Self

from pydantic import BaseModel, Field
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from kesheng.accounts.names import visible
from kesheng.errors import BadInput, Conflict, NotFound
from kesheng.store.database import Database
from kesheng.store.question_schema import QuestionKind, QuestionRow
from kesheng.store.schema import LessonRow

MAX_QUESTIONS = 5
MAX_QUESTION_CHARACTERS = 200
MAX_CHOICES = 10
MAX_CHOICE_CHARACTERS = 80
YES_OR_NO = "yes", "no"
FIVE_POINTS = "1", "2", "3", "4", "5"
_BEFORE_A_LETTER = r"[\s,，;；]+(?=[B-J][.．、:：)）])"  # as in "A. 甲 B. 乙"
_SEPARATORS = _BEFORE_A_LETTER, "[;；|]", "、", "[,，]", "[/／]", r"\s+"  # the surest first
_IN_CHINESE = {"是": "yes", "否": "no", "不是": "no"}


class Asked(NamedTuple):
    text: str
    kind: QuestionKind = QuestionKind.OPEN
    choices: tuple[str, ...] = ()

    @classmethod
    def of(cls, row: QuestionRow) -> Self:
        return cls(row.text, row.kind, tuple(row.choices))


class Question(BaseModel):
    """Students see this much of a question."""

    id: str
    text: str
    kind: QuestionKind
    choices: list[str] = Field(description="An answer's `text` is one of these, if there are any.")

    @classmethod
    def of(cls, row: QuestionRow) -> Self:
        return cls.model_validate(row, from_attributes=True)


def questions_of(session: Session, lesson_id: str) -> Sequence[QuestionRow]:
    """List them in the order in which they were asked."""
    own = select(QuestionRow).filter_by(lesson_id=lesson_id, is_removed=False)
    return session.scalars(own.order_by(QuestionRow.position)).all()


def listed(database: Database, lesson_id: str) -> list[Question]:
    with database.reading() as session:
        return list(map(Question.of, questions_of(session, lesson_id)))


def question_in(session: Session, lesson_id: str, question_id: str) -> QuestionRow:
    """It may have been removed. The lesson's lock covers its questions."""
    question = session.get(QuestionRow, question_id)
    if question is None or question.lesson_id != lesson_id:
        raise NotFound("This lesson has no question with this id.")
    return question


def add(session: Session, lesson: LessonRow, asked: Asked) -> QuestionRow:
    """Add a question to a locked lesson. One that it already has is not added again."""
    asked, others = checked(asked), questions_of(session, lesson.id)
    if same := next((each for each in others if Asked.of(each) == asked), None):
        return same
    if len(others) >= MAX_QUESTIONS:
        raise Conflict("A lesson can have at most {limit} questions.", limit=MAX_QUESTIONS)
    position = others[-1].position + 1 if others else 0
    question = QuestionRow(lesson_id=lesson.id, position=position, **asked._asdict())
    session.add(question)
    session.flush()
    return question


def repeat(session: Session, lesson: LessonRow) -> None:
    """Give a new lesson its course's repeating questions, whatever became of their lessons."""
    repeating = session.scalars(_of_course(lesson).where(QuestionRow.repeats))
    for asked in list(dict.fromkeys(map(Asked.of, repeating)))[:MAX_QUESTIONS]:
        add(session, lesson, asked).repeats = True


def set_repeating(session: Session, question: QuestionRow, *, repeats: bool) -> None:
    """It holds for the whole course, on whichever lesson's page it was chosen."""
    alike = _of_course(question.lesson).where(QuestionRow.text == question.text)
    for each in session.scalars(alike).all():
        if Asked.of(each) == Asked.of(question):
            each.repeats = repeats


def checked(asked: Asked) -> Asked:
    """Tidy a question, and give it the choices that go with its kind."""
    if not (text := visible(asked.text)):
        raise BadInput("Write the question first.")
    if len(text) > MAX_QUESTION_CHARACTERS:
        raise BadInput(
            "A question may have at most {limit} characters.", limit=MAX_QUESTION_CHARACTERS
        )
    choices = tuple(filter(None, map(visible, asked.choices)))
    return Asked(text, asked.kind, _checked_choices(asked.kind, choices))


def typed_choices(typed: str) -> tuple[str, ...]:
    """Take one from each line or, if they were all typed on one, from between its separators."""
    lines = typed.strip().splitlines()
    if len(lines) != 1:
        return tuple(lines)
    parts = (re.split(separator, lines[0]) for separator in _SEPARATORS)
    return tuple(next((each for each in parts if len(each) > 1), lines))


def choice_in(question: QuestionRow, sent: str | bytes) -> int:
    """Return the place of the choice that was sent. A scale's point may come as its number."""
    wanted = _plain(sent) if isinstance(sent, str) else ""
    names = [_plain(choice) for choice in question.choices]
    if question.kind is QuestionKind.YES_NO:
        wanted = _IN_CHINESE.get(wanted, wanted)
    if wanted in names:
        return names.index(wanted)
    if question.kind is QuestionKind.SCALE and wanted in FIVE_POINTS:
        return FIVE_POINTS.index(wanted)
    raise BadInput("The answer must be one of: {choices}.", choices=", ".join(question.choices))


def _of_course(lesson: LessonRow) -> Select[QuestionRow]:
    """Select them, the latest lesson's first."""
    own = select(QuestionRow).join(LessonRow).where(LessonRow.course_id == lesson.course_id)
    return own.order_by(LessonRow.opened_at.desc(), QuestionRow.position)


def _checked_choices(kind: QuestionKind, choices: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(map(_plain, choices))) < len(choices):
        raise BadInput("Two of the choices are the same.")
    if any(len(choice) > MAX_CHOICE_CHARACTERS for choice in choices):
        raise BadInput("A choice may have at most {limit} characters.", limit=MAX_CHOICE_CHARACTERS)
    match kind:
        case QuestionKind.CHOICE if not len(YES_OR_NO) <= len(choices) <= MAX_CHOICES:
            raise BadInput("Give from 2 to {limit} choices.", limit=MAX_CHOICES)
        case QuestionKind.SCALE if len(choices) not in (0, len(FIVE_POINTS)):
            raise BadInput("A scale takes five labels, the lowest first, or none.")
        case QuestionKind.SCALE:
            return choices or FIVE_POINTS
        case QuestionKind.YES_NO if choices in ((), YES_OR_NO):
            return YES_OR_NO
        case QuestionKind.OPEN | QuestionKind.YES_NO if choices:
            raise BadInput("This kind of question takes no choices.")
    return choices


def _plain(choice: str) -> str:
    return unicodedata.normalize("NFKC", visible(choice)).casefold()
