"""A course's lectures side by side, over the term."""

from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy import update

from kesheng.accounts.staff import Staff
from kesheng.lectures.library import lectures_of, recorded_course
from kesheng.lectures.report import References
from kesheng.lectures.talk import Measures, Talk
from kesheng.lectures.transcripts import timed_for_report
from kesheng.store.database import Database
from kesheng.store.schema import Status
from kesheng.store.speech_schema import LectureRow

_RULES_VERSION = 2  # raise it when `Talk` would measure a stored lecture differently


class Measured(BaseModel):
    id: str
    title: str
    uploaded_at: datetime
    measures: Measures | None


class Trend(BaseModel):
    lectures: list[Measured] = Field(description="Those that are transcribed, the oldest first.")
    references: References = References()


def trend_of(
    database: Database, staff: Staff, course_id: str, *, most_to_measure: int | None = None
) -> Trend:
    """Lectures that are new or corrected are measured now, or left empty past `most_to_measure`."""
    with database.reading() as session:
        course = recorded_course(session, staff, course_id)
        lectures = [it for it in lectures_of(session, staff, course.id) if it.status is Status.DONE]
    measures = {lecture.id: _stored(lecture) for lecture in lectures}
    for lecture in [it for it in lectures if not measures[it.id]][:most_to_measure]:
        measures[lecture.id] = _measure(database, lecture)
    return Trend(
        lectures=[
            Measured(id=it.id, title=it.title, uploaded_at=it.uploaded_at, measures=measures[it.id])
            for it in reversed(lectures)
        ]
    )


def _stored(lecture: LectureRow) -> Measures | None:
    stored = lecture.measures
    return Measures(**stored) if stored and stored["stamp"] == _stamp(lecture) else None


def _measure(database: Database, lecture: LectureRow) -> Measures:
    # The stamp was read first, so a correction that comes in between only makes it stale.
    with database.reading() as session:
        transcript = timed_for_report(session, lecture)
    measures = Talk(transcript).measures()
    stored = measures.model_dump() | {"stamp": _stamp(lecture)}
    with database.writing() as session:
        session.execute(update(LectureRow).filter_by(id=lecture.id).values(measures=stored))
    return measures


def _stamp(lecture: LectureRow) -> list[int]:
    return [_RULES_VERSION, lecture.revision]
