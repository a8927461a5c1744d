"""Beginning an observation, filling it in, sharing it and taking it back."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import Staff
from kesheng.accounts.tokens import digest
from kesheng.courses.corrections import describe
from kesheng.errors import BadInput, Conflict, Forbidden
from kesheng.lectures.library import lectures_of, recorded_course
from kesheng.observations.form import ObservationForm
from kesheng.observations.reading import Observation, observation_for
from kesheng.store import school_values
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.observation_schema import ObservationRow
from kesheng.store.schema import utc_now
from kesheng.store.speech_schema import LectureRow, Source


def begin(
    database: Database, staff: Staff, course_id: str, form_key: str, lecture_id: str = ""
) -> str:
    """Return the id of a new draft. The same form, sent again, gets the same one."""
    observation_id = digest(repr((staff.user_id, course_id, form_key)))[:24]
    with database.writing() as session:
        course = recorded_course(session, staff, course_id)
        if not staff.observes(course):
            raise Forbidden("Only a supervisor who does not teach this course can observe it.")
        if session.get(ObservationRow, observation_id) is None:
            row = ObservationRow(
                id=observation_id,
                course_id=course.id,
                author_id=staff.user_id,
                lecture_id=_chosen_lecture(session, staff, course.id, lecture_id),
                day=_today(),
                form=school_values.peek(session, ObservationForm).model_dump(mode="json"),
            )
            session.add(row)
    return observation_id


def fill_in(
    database: Database,
    staff: Staff,
    observation_id: str,
    typed: Mapping[str, str],
    *,
    is_correction: bool = False,
) -> None:
    """A field that is not sent stays as it is, so a phone and a laptop can each send their own."""
    with editing(database, staff, observation_id, is_correction) as (session, observation):
        row = observation.row
        row.answers = row.answers | observation.form.answers_in(typed)
        if "topic" in typed:
            row.topic = checked_name(typed["topic"], required=False)
        if "day" in typed:
            row.day = _parse_day(typed["day"])
        if "lecture_id" in typed:
            before = row.lecture_id
            row.lecture_id = _chosen_lecture(session, staff, row.course_id, typed["lecture_id"])
            _settle_recordings(session, before, row.lecture_id)


@contextmanager
def editing(
    database: Database, staff: Staff, observation_id: str, is_correction: bool
) -> Iterator[tuple[Session, Observation]]:
    """A change to a shared one is a correction, which a draft's page left open must not make."""
    with database.writing() as session:
        observation = _editable(session, staff, observation_id)
        row, before = observation.row, _content(observation.row)
        yield session, observation
        if row.shared_at and _content(row) != before:
            if not is_correction:
                raise Conflict("This observation has been shared. Reload the page to correct it.")
            observation.form.require_finished(row.answers)
            row.corrected_at, row.is_read = utc_now(), False
            _record(session, staff, audit.Action.CORRECT_OBSERVATION, row)


def share(database: Database, staff: Staff, observation_id: str) -> None:
    with database.writing() as session:
        observation = _editable(session, staff, observation_id)
        row = observation.row
        if not row.shared_at:
            observation.form.require_finished(row.answers)
            row.shared_at, row.corrected_at, row.is_read = utc_now(), None, False
            _settle_recordings(session, row.lecture_id)
            _record(session, staff, audit.Action.SHARE_OBSERVATION, row)


def take_back(database: Database, staff: Staff, observation_id: str) -> Observation:
    """It is its author's draft again."""
    with database.writing() as session:
        observation = observation_for(session, staff, observation_id)
        if not observation.may_take_back:
            raise Forbidden("Your role does not allow this.")
        if observation.row.shared_at:
            observation.row.shared_at = None
            _settle_recordings(session, observation.row.lecture_id)
            _record(session, staff, audit.Action.TAKE_BACK_OBSERVATION, observation.row)
    return observation


def delete_draft(database: Database, staff: Staff, observation_id: str) -> None:
    with database.writing() as session:
        observation = observation_for(session, staff, observation_id)
        if not observation.is_own:
            raise Forbidden("Your role does not allow this.")
        if observation.row.shared_at:
            raise Conflict("Take the observation back first.")
        session.delete(observation.row)


def _editable(session: Session, staff: Staff, observation_id: str) -> Observation:
    observation = observation_for(session, staff, observation_id)
    if not observation.may_edit:
        raise Forbidden("Only its author can change an observation, while supervising the course.")
    return observation


def _content(row: ObservationRow) -> object:
    notes = {note.id: (note.at_s, note.text) for note in row.notes}
    return row.day, row.topic, row.lecture_id, {k: v for k, v in row.answers.items() if v}, notes


def _chosen_lecture(session: Session, staff: Staff, course_id: str, chosen: str) -> str | None:
    if chosen and chosen not in (each.id for each in lectures_of(session, staff, course_id)):
        raise BadInput("That recording is no longer there. Choose another, or none.")
    return chosen or None


def _settle_recordings(session: Session, *lecture_ids: str | None) -> None:
    """A supervisor's recording is private unless a shared observation uses it."""
    session.flush()
    for lecture_id in sorted(filter(None, lecture_ids)):
        lecture = get_row(session, LectureRow, lecture_id)
        if lecture and lecture.source is Source.SUPERVISOR:
            is_shared = exists().where(
                ObservationRow.lecture_id == lecture_id, ObservationRow.shared_at.is_not(None)
            )
            lecture.is_private = not session.scalar(select(is_shared))


def _today() -> date:
    return utc_now().astimezone().date()


def _parse_day(typed: str) -> date:
    try:
        return date.fromisoformat(typed)
    except ValueError:
        raise BadInput("Give the day of the class, such as {day}.", day=_today()) from None


def _record(session: Session, staff: Staff, action: audit.Action, row: ObservationRow) -> None:
    audit.record(session, staff, action, describe(row.course), f"{row.author.username} {row.day}")
