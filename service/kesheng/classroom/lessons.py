"""A lesson's life: opened, scored and closed. Who may do so is for `staff` to say."""

import secrets
from datetime import timedelta

from pydantic import Field
from sqlalchemy.orm import Session

from kesheng.classroom import codes, snapshots
from kesheng.classroom.campus import Campus
from kesheng.classroom.documents import Score
from kesheng.opinion.grade import Summary, summarize
from kesheng.opinion.reader import OpinionReader
from kesheng.store import lesson_queries
from kesheng.store.look_ups import TALLY, Tally
from kesheng.store.schema import CourseRow, LessonRow, LessonState, utc_now

_NO_FIGURES = summarize([])


class LessonScore(Score):
    state: LessonState = Field(description="`closing` until every comment is settled and read.")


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


def stop_intake(reader: OpinionReader, session: Session, lesson: LessonRow) -> None:
    if lesson.state is LessonState.OPEN:
        lesson.state = LessonState.CLOSING
        lesson.closes_at = min(lesson.closes_at, utc_now())
        snapshots.advance(reader, session, lesson)


def figures(lesson: LessonRow) -> Summary:
    """Every page, export and total gets a lesson's figures here, so the release rule holds."""
    return Summary.model_validate(lesson.snapshot) if lesson.snapshot else _NO_FIGURES


def score(session: Session, lesson: LessonRow) -> LessonScore:
    return score_from(Tally(*session.execute(TALLY, {"lesson_id": lesson.id}).one()))


def score_from(tally: Tally) -> LessonScore:
    return LessonScore(
        **(tally.snapshot or dict(_NO_FIGURES)),
        received=tally.received,
        pending=tally.pending,
        withheld=None if tally.snapshot else _why_withheld(tally),
        state=tally.state,
    )


def _unused_join_code(session: Session) -> str:
    while lesson_queries.lesson_by_code(session, code := codes.random_code()):
        pass
    return code


def _why_withheld(lesson: Tally) -> str:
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
