"""Who reads an observation, and the lists that lead to one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, selectinload

from kesheng.accounts.staff import Staff
from kesheng.courses.catalogue import courses_where, is_found_by, terms_with_courses
from kesheng.courses.terms import current_term
from kesheng.errors import NotFound
from kesheng.lectures import access
from kesheng.lectures.library import lectures_of
from kesheng.observations.form import ObservationForm
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.observation_schema import ObservationRow
from kesheng.store.schema import CourseRow
from kesheng.store.speech_schema import LectureRow
from kesheng.tables.table import fold


@dataclass(frozen=True)
class Observation:
    """This is an observation as one person sees it."""

    row: ObservationRow
    reader: Staff

    @cached_property
    def form(self) -> ObservationForm:
        return ObservationForm.model_validate(self.row.form)

    @property
    def score(self) -> float | None:
        return self.form.score(self.row.answers)

    @property
    def is_own(self) -> bool:
        return self.row.author_id == self.reader.user_id and not self.row.former_author_id

    @property
    def may_see(self) -> bool:
        is_shown = self.reader.is_shown_observations_of(self.row.course)
        return self.is_own or (is_shown and self.row.shared_at is not None)

    @property
    def may_edit(self) -> bool:
        return self.is_own and self.reader.observes(self.row.course)

    @property
    def may_take_back(self) -> bool:
        """The office may too, since the author may have left."""
        return self.is_own or self.reader.may_review(self.row.course)


class Opened(NamedTuple):
    observation: Observation
    lecture: LectureRow | None  # its recording, if the reader may see that
    lectures: Sequence[LectureRow]  # those that its author may choose from


class Term(NamedTuple):
    name: str
    current: str
    terms: list[str]
    observations: list[Observation]
    courses: list[CourseRow]  # that the asker may observe


def observation_for(session: Session, staff: Staff, observation_id: str) -> Observation:
    """A write transaction locks it. Another's draft is refused as if it were not there."""
    row = get_row(session, ObservationRow, observation_id)
    if row is None or not Observation(row, staff).may_see:
        raise NotFound("This observation is not there. It may have been taken back.")
    return Observation(row, staff)


def open_observation(database: Database, staff: Staff, observation_id: str) -> Opened:
    """Once its teacher has opened it, they are told of it no more."""
    with database.reading() as session:
        observation = observation_for(session, staff, observation_id)
        row = observation.row
        session.refresh(row, ["notes"])
        lecture = row.lecture if row.lecture and access.may_see(staff, row.lecture) else None
        lectures = lectures_of(session, staff, row.course_id) if observation.may_edit else []
    if row.shared_at and staff.owns(row.course) and not row.is_read:
        with database.writing() as session:
            now = get_row(session, ObservationRow, row.id)
            if now and (now.shared_at, now.corrected_at) == (row.shared_at, row.corrected_at):
                now.is_read = True
    return Opened(observation, lecture, lectures)


def of_term(database: Database, staff: Staff, term: str, words: str) -> Term:
    with database.reading() as session:
        current = current_term(session)
        term = term or current
        observations = _seen(session, staff, ObservationRow.course.has(term=term))
        courses = courses_where(session, term=term) if staff.is_supervisor else []
        return Term(
            term,
            current,
            sorted(terms_with_courses(session) | {term, current}, reverse=True),
            [it for it in observations if _fits(it.row.course, words, it.row.author.name)],
            [
                it
                for it in courses
                if staff.observes(it) and not it.is_archived and _fits(it, words)
            ],
        )


def of_course(database: Database, staff: Staff, course_id: str) -> list[Observation]:
    with database.reading() as session:
        return _seen(session, staff, ObservationRow.course_id == course_id)


def of_lecture(database: Database, staff: Staff, lecture_id: str) -> list[Observation]:
    """These come with their notes."""
    with database.reading() as session:
        return _seen(session, staff, ObservationRow.lecture_id == lecture_id, with_notes=True)


def unread(database: Database, staff: Staff) -> list[Observation]:
    is_theirs = ObservationRow.course.has(teacher_id=staff.user_id)
    is_new = ObservationRow.shared_at.is_not(None) & ~ObservationRow.is_read
    with database.reading() as session:
        return _seen(session, staff, is_theirs & is_new)


def is_observed(database: Database, staff: Staff) -> bool:
    is_theirs = ObservationRow.course.has(teacher_id=staff.user_id)
    shared = select(ObservationRow.id).where(is_theirs, ObservationRow.shared_at.is_not(None))
    with database.reading() as session:
        return session.scalar(shared.limit(1)) is not None


def _seen(
    session: Session, staff: Staff, condition: ColumnElement[bool], *, with_notes: bool = False
) -> list[Observation]:
    query = select(ObservationRow).where(condition)
    if with_notes:
        query = query.options(selectinload(ObservationRow.notes))
    rows = session.scalars(query.order_by(ObservationRow.day.desc(), ObservationRow.made_at.desc()))
    return [each for each in (Observation(row, staff) for row in rows) if each.may_see]


def _fits(course: CourseRow, words: str, author: str = "") -> bool:
    more = fold(f"{course.department}|{course.room}|{course.times}|{author}")
    return all(fold(word) in more or is_found_by(course, word) for word in words.split())
