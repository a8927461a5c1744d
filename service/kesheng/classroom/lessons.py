"""Opening a lesson, reading its score and closing it."""

import secrets
import unicodedata
from datetime import timedelta

from pydantic import Field
from sqlalchemy.orm import Session

from kesheng.classroom import snapshots
from kesheng.classroom.campus import Campus
from kesheng.classroom.documents import Score
from kesheng.errors import NotFound
from kesheng.opinion.grade import summarize
from kesheng.store import queries
from kesheng.store.schema import LessonRow, LessonState, utc_now

# Read off a projector, so without the look-alikes 0, O, 1, I and L.
JOIN_CODE_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
JOIN_CODE_LENGTH = 8


class LessonScore(Score):
    state: LessonState = Field(description="`closing` until the last pending comment is settled.")


def open_lesson(
    campus: Campus, course: str, title: str, class_size: int | None = None
) -> LessonRow:
    with campus.database.writing() as session:
        lesson = LessonRow(
            course=course,
            title=title,
            class_size=class_size,
            join_code=_unused_join_code(session),
            receipt_key=secrets.token_bytes(32),
            min_group=campus.settings.min_group,
            closes_at=utc_now() + timedelta(minutes=campus.settings.lesson_open_minutes),
        )
        session.add(lesson)
    return lesson


def read_score(campus: Campus, lesson_id: str) -> LessonScore:
    with campus.database.reading() as session:
        return _score(session, _lesson(session, lesson_id))


def close_lesson(campus: Campus, lesson_id: str) -> LessonScore:
    with campus.database.writing() as session:
        lesson = _lesson(session, lesson_id)
        stop_intake(campus, session, lesson)
        return _score(session, lesson)


def stop_intake(campus: Campus, session: Session, lesson: LessonRow) -> None:
    if lesson.state is LessonState.OPEN:
        lesson.state = LessonState.CLOSING
        lesson.closes_at = min(lesson.closes_at, utc_now())
        snapshots.advance(campus, session, lesson)


def lesson_to_join(session: Session, typed_code: str) -> LessonRow:
    # A Chinese keyboard may type full-width letters, and people add spaces and dashes.
    code = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", typed_code))).upper()
    lesson = queries.lesson_by_code(session, code)
    if lesson is None:
        raise NotFound("No lesson has this join code.")
    return lesson


def _lesson(session: Session, lesson_id: str) -> LessonRow:
    lesson = session.get(LessonRow, lesson_id)
    if lesson is None:
        raise NotFound("No lesson has this id.")
    return lesson


def _unused_join_code(session: Session) -> str:
    while True:
        code = "".join(secrets.choice(JOIN_CODE_ALPHABET) for _ in range(JOIN_CODE_LENGTH))
        if queries.lesson_by_code(session, code) is None:
            return code


def _score(session: Session, lesson: LessonRow) -> LessonScore:
    return LessonScore(
        **lesson.snapshot or dict(summarize([])),
        received=queries.count_received(session, lesson.id),
        pending=queries.count_pending(session, lesson.id),
        withheld=None if lesson.snapshot else _why_withheld(lesson),
        state=lesson.state,
    )


def _why_withheld(lesson: LessonRow) -> str:
    match lesson.state:
        case LessonState.OPEN:
            return (
                f"So that no student can be singled out, figures appear once "
                f"{2 * lesson.min_group} have given an opinion, or {lesson.min_group} at closing."
            )
        case LessonState.CLOSING:
            return "The last comments are still being transcribed or confirmed."
        case LessonState.CLOSED:
            return f"Fewer than {lesson.min_group} students gave an opinion."
