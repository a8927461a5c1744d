"""Writing a reply to the class, editing it and taking it back."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.names import visible
from kesheng.accounts.staff import Staff
from kesheng.courses.catalogue import course_for, seen_course
from kesheng.errors import BadInput, Conflict, Forbidden, NotFound
from kesheng.feedback import questions, texts
from kesheng.feedback.lessons import lesson_for
from kesheng.opinion.aspect_list import Aspect
from kesheng.opinion.topics import FAULTS, QUESTIONS
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.reply_schema import ReplyRow
from kesheng.store.schema import CourseRow, LessonRow, LessonState, utc_now
from kesheng.text.masking import mask

# One reply must fit a slide that the back row can read.
MAX_HEARD_CHARACTERS, MAX_ANSWER_CHARACTERS = 40, 80
MAX_REPLIES = 20  # to one lesson, or to the pool
# So long a run of a student's words is a quote. English takes more letters to say as much.
_QUOTE = re.compile(r"(?=([^ -~]{10}|.{40}))")


class Words(NamedTuple):
    heard: str
    text: str = ""
    change: str = ""
    point: str = ""  # the key of an aspect or a topic
    asks: bool = False


def may_reply(staff: Staff, course: CourseRow) -> bool:
    """Students take it for their teacher's voice. The office can only take one back."""
    return staff.teaches(course) if course.teacher_id else staff.may_change(course)


def reply(
    database: Database,
    aspects: Mapping[str, Aspect],
    staff: Staff,
    course_id: str,
    lesson_id: str | None,
    words: Words,
) -> ReplyRow:
    """Answer a closed lesson or, with none, the course's pool."""
    with database.reading() as session:
        words = _checked(session, aspects, *_place(session, staff, course_id, lesson_id), words)
    with database.writing() as session:
        course, lesson = _place(session, staff, course_id, lesson_id)
        if lesson and lesson.state is not LessonState.CLOSED:
            raise Conflict("You can reply once the lesson has closed.")
        there = select(ReplyRow).filter_by(course_id=course.id, lesson_id=lesson_id)
        others = session.scalars(there).all()
        if same := next((each for each in others if _words_of(each) == words), None):
            return same
        if len(others) >= MAX_REPLIES:
            raise Conflict("There are {limit} replies here. Take one back.", limit=MAX_REPLIES)
        session.add(row := ReplyRow(course=course, lesson=lesson, **words._asdict()))
        audit.record(session, staff, audit.Action.REPLY, lesson or course)
        return row


def edit(
    database: Database, aspects: Mapping[str, Aspect], staff: Staff, reply_id: str, words: Words
) -> ReplyRow:
    """A promise keeps its day, so what was counted since stays after it."""
    with database.reading() as session:
        row = _present(session.get(ReplyRow, reply_id))
        place = _place(session, staff, row.course_id, row.lesson_id)
        words = _checked(session, aspects, *place, words)
    with database.writing() as session:
        row = _present(_locked(session, staff, reply_id))
        if words == _words_of(row):
            return row
        if words.change and not row.change:
            row.made_at = utc_now()
        if (words.heard, words.asks) != (row.heard, row.asks):
            _unask(row)
        for name, value in words._asdict().items():
            setattr(row, name, value)
        audit.record(session, staff, audit.Action.EDIT_REPLY, row.lesson or row.course)
        return row


def take_back(database: Database, staff: Staff, course_id: str, reply_id: str) -> None:
    """If it has gone, the request was sent twice."""
    with database.writing() as session:
        seen_course(session, staff, course_id)
        if row := _locked(session, staff, reply_id):
            _unask(row)
            audit.record(session, staff, audit.Action.TAKE_BACK_REPLY, row.lesson or row.course)
            session.delete(row)


def _place(
    session: Session, staff: Staff, course_id: str, lesson_id: str | None
) -> tuple[CourseRow, LessonRow | None]:
    lesson = lesson_for(session, staff, lesson_id) if lesson_id else None
    course = course_for(session, staff, course_id)
    if lesson and lesson.course_id != course.id:
        raise NotFound("No lesson has this id.")
    if not may_reply(staff, course):
        raise Forbidden("Only the course's teacher can reply to its class.")
    return course, lesson


def _locked(session: Session, staff: Staff, reply_id: str) -> ReplyRow | None:
    if row := session.get(ReplyRow, reply_id):
        if row.question:
            get_row(session, LessonRow, row.question.lesson_id)
            session.refresh(row.question)  # it may have been answered while this waited
        course_for(session, staff, row.course_id)
    return get_row(session, ReplyRow, reply_id)


def _present(row: ReplyRow | None) -> ReplyRow:
    if row is None:
        raise NotFound("This reply was taken back.")
    return row


def _unask(row: ReplyRow) -> None:
    """Withdraw its question, which repeats its words, unless the class has begun to answer."""
    if row.question and not row.question.received:
        row.question.is_removed, row.question = True, None


def _words_of(row: ReplyRow) -> Words:
    return Words(*(getattr(row, name) for name in Words._fields))


def _checked(
    session: Session,
    aspects: Mapping[str, Aspect],
    course: CourseRow,
    lesson: LessonRow | None,
    words: Words,
) -> Words:
    heard, text, change = written = [visible(it) for it in (words.heard, words.text, words.change)]
    if not heard:
        raise BadInput("Say in a few words what the class told you.")
    if not (text or change):
        raise BadInput("Write a reply, or what you will change.")
    if len(heard) > MAX_HEARD_CHARACTERS or max(len(text), len(change)) > MAX_ANSWER_CHARACTERS:
        raise BadInput(
            "So that it fits a slide, the point may have {heard} characters and the rest {answer}.",
            heard=MAX_HEARD_CHARACTERS,
            answer=MAX_ANSWER_CHARACTERS,
        )
    if words.point not in ("", *aspects, *FAULTS, *QUESTIONS):
        raise BadInput("Choose one of the options.")
    said = "\n".join(_words_on_show(session, course, lesson))
    if quote := next((run for each in written for run in _runs(each) if run in said), None):
        raise BadInput(
            "“{quote}” is a student's own wording, which classmates might know. Put it in yours.",
            quote=quote,
        )
    return Words(heard, text, change, words.point, words.asks and bool(change))


def _words_on_show(session: Session, course: CourseRow, lesson: LessonRow | None) -> Iterator[str]:
    """Only what the teacher can read is compared, or a refusal would tell them what they cannot."""
    if lesson:
        rows = [*texts.lessons_comments(session, lesson)]
        for question in questions.questions_of(session, lesson.id):
            rows += texts.questions_answers(session, question)
    else:
        rows = [*texts.pools_comments(session, course.id)]
    return (visible(mask(row.reading["text"])) for row in rows if row.reading)


def _runs(text: str) -> Iterator[str]:
    return (found[1] for found in _QUOTE.finditer(text))
