"""A lesson's life: opened, scored and closed. Who may do so is for `staff` to say."""

import secrets
from datetime import timedelta

from pydantic import Field
from sqlalchemy.orm import Session

from kesheng.classroom import codes, snapshots
from kesheng.classroom.campus import Campus
from kesheng.classroom.documents import Score
from kesheng.opinion.grade import Summary, summarize
from kesheng.store import lesson_queries
from kesheng.store.schema import CourseRow, LessonRow, LessonState, utc_now


class LessonScore(Score):
    state: LessonState = Field(description="`closing` until the last pending comment is settled.")


def add_lesson(campus: Campus, session: Session, course: CourseRow, title: str) -> LessonRow:
    lesson = LessonRow(
        join_code=_unused_join_code(session),
        course=course,
        title=title,
        class_size=course.class_size,
        secret_key=secrets.token_bytes(32),
        min_group=campus.settings.min_group,
        closes_at=utc_now() + timedelta(minutes=campus.settings.lesson_open_minutes),
    )
    session.add(lesson)
    session.flush()
    return lesson


def stop_intake(campus: Campus, session: Session, lesson: LessonRow) -> None:
    if lesson.state is LessonState.OPEN:
        lesson.state = LessonState.CLOSING
        lesson.closes_at = min(lesson.closes_at, utc_now())
        snapshots.advance(campus, session, lesson)


def figures(lesson: LessonRow) -> Summary:
    """Every page, export and total gets a lesson's figures here, so the release rule holds."""
    return Summary.model_validate(lesson.snapshot) if lesson.snapshot else summarize([])


def score(session: Session, lesson: LessonRow) -> LessonScore:
    return LessonScore(
        **dict(figures(lesson)),
        received=lesson_queries.count_received(session, lesson.id),
        pending=lesson_queries.count_pending(session, lesson.id),
        withheld=None if lesson.snapshot else _why_withheld(lesson),
        state=lesson.state,
    )


def _unused_join_code(session: Session) -> str:
    while lesson_queries.lesson_by_code(session, code := codes.random_code()):
        pass
    return code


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
