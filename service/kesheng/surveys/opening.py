"""Which courses a questionnaire asks, on which days, and how their students get in."""

import secrets
from collections.abc import Collection, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.courses.catalogue import courses_where, lock_new_courses, terms_with_courses
from kesheng.courses.corrections import describe
from kesheng.courses.terms import current_term
from kesheng.errors import BadInput, Conflict, Forbidden
from kesheng.feedback import codes
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.roster_schema import RosterRow
from kesheng.store.schema import CourseRow, utc_now
from kesheng.store.survey_schema import PollRow, SurveyRow, SurveyState
from kesheng.surveys import rows

MAX_DAYS = 120  # well within the life of a phone's cookie
DAY = timedelta(days=1)


class Days(NamedTuple):
    first: date
    last: date

    @classmethod
    def of(cls, survey: SurveyRow) -> "Days":
        last_moment = survey.closes_at - timedelta(microseconds=1)
        return cls(survey.opens_at.astimezone().date(), last_moment.astimezone().date())


class Selection(NamedTuple):
    term: str = ""  # by default, this one
    departments: Collection[str] = ()  # all of whose courses are asked
    course_ids: Collection[str] = ()
    with_tickets: bool = False  # where students do not sign in


def today() -> date:
    return utc_now().astimezone().date()


def candidates(
    database: Database, staff: Staff, survey_id: str, term: str
) -> tuple[SurveyRow, list[CourseRow], set[str]]:
    """Return it, the term's courses that it could still ask, and the terms to choose from."""
    with database.reading() as session:
        survey = rows.managed_survey(session, staff, survey_id)
        return survey, _unasked(session, survey, term), terms_with_courses(session)


def open_survey(
    database: Database,
    settings: Settings,
    staff: Staff,
    survey_id: str,
    selection: Selection,
    days: Days | None = None,
) -> None:
    """Ask these courses too. A draft needs its `days`, and opens on the first of them."""
    with database.writing() as session:
        lock_new_courses(session, term := selection.term or current_term(session))
        survey = rows.managed_survey(session, staff, survey_id)
        rows.require_not_over(survey)
        if not (selection.departments or selection.course_ids):
            raise BadInput("Choose at least one department or course.")
        ids = set(selection.course_ids)
        courses = [
            each
            for each in _unasked(session, survey, term)
            if each.id in ids or each.department in selection.departments
        ]
        if survey.state is SurveyState.DRAFT:
            if not (days and courses):
                raise BadInput("Choose its days, and at least one course that has a teacher.")
            _set_days(survey, days)
            survey.state, survey.min_group = SurveyState.OPEN, settings.min_group
        if courses:
            _add_polls(session, settings, survey, courses, with_tickets=selection.with_tickets)
            detail = f"{_span(survey)} (+{len(courses)})"
            audit.record(session, staff, audit.Action.OPEN_SURVEY, survey.title, detail)


def change_days(database: Database, staff: Staff, survey_id: str, days: Days | None) -> None:
    """Once it has begun, only its last day moves."""
    with database.writing() as session:
        survey = rows.managed_survey(session, staff, survey_id)
        if survey.state is not SurveyState.OPEN:
            raise Conflict("This questionnaire is not open.")
        if days is None:
            raise BadInput("Give the first day and the last, as in 2027-01-15.")
        before = _span(survey)
        _set_days(survey, days if survey.is_early else days._replace(first=Days.of(survey).first))
        if _span(survey) != before:
            change = f"{before} → {_span(survey)}"
            audit.record(session, staff, audit.Action.MOVE_SURVEY, survey.title, change)


def may_remove(staff: Staff, poll: PollRow) -> bool:
    return rows.may_manage(staff, poll.survey) and not staff.teaches(poll.course)


def remove_course(database: Database, staff: Staff, survey_id: str, poll_id: str) -> None:
    """Its responses are erased and its link ends. Any case that they made stays."""
    with database.erasing() as session:
        survey = rows.managed_survey(session, staff, survey_id)
        poll = session.get(PollRow, poll_id)
        if poll is None or poll.survey_id != survey.id:
            return
        if not may_remove(staff, poll):
            raise Forbidden("Only an officer who does not teach this course can do this.")
        rows.require_not_over(survey)
        detail = f"{describe(poll.course)} (-{poll.received})"
        audit.record(session, staff, audit.Action.UNASK_COURSE, survey.title, detail)
        session.delete(poll)


def tickets(database: Database, staff: Staff, poll_id: str) -> tuple[PollRow, list[str]]:
    """The course's teacher never holds them: spare ones would be votes."""
    with database.writing() as session:
        poll = rows.poll_at(session, poll_id)
        staff.require_review_of(poll.course)
        rows.require_not_over(poll.survey)
        course = describe(poll.course)
        audit.record(session, staff, audit.Action.PRINT_TICKETS, poll.survey.title, course)
    return poll, codes.tickets(poll)


def _unasked(session: Session, survey: SurveyRow, term: str) -> list[CourseRow]:
    asked = set(session.scalars(select(PollRow.course_id).filter_by(survey_id=survey.id)))
    return [
        course
        for course in courses_where(session, term=term)
        if course.teacher_id and not course.is_archived and course.id not in asked
        if not survey.departments or course.department in survey.departments
    ]


def _add_polls(
    session: Session,
    settings: Settings,
    survey: SurveyRow,
    courses: Sequence[CourseRow],
    *,
    with_tickets: bool,
) -> None:
    """Only the office's roster and size count: the teacher's own could keep critics out."""
    signing_in: set[str] = set()
    if settings.has_school_sign_in:
        official = select(RosterRow.course_id).filter_by(is_official=True, is_on=True)
        signing_in = set(session.scalars(official)) & {course.id for course in courses}
        in_use = update(RosterRow).where(RosterRow.course_id.in_(signing_in))
        session.execute(in_use.values(used_at=utc_now()))
    ticketed = {each for each in courses if with_tickets and each.id not in signing_in}
    if unsized := sorted(each.title for each in ticketed if not each.size_is_official):
        raise BadInput(
            "Tickets need a class size from the office, and {count} course(s) have none, such as"
            " {names}.",
            count=len(unsized),
            names="、".join(unsized[:3]),
        )
    session.add_all(
        PollRow(
            survey_id=survey.id,
            course_id=course.id,
            secret_key=secrets.token_bytes(32),
            needs_sign_in=course.id in signing_in,
            ticket_count=course.class_size if course in ticketed else 0,
        )
        for course in courses
    )


def _set_days(survey: SurveyRow, days: Days) -> None:
    if days.last < max(days.first, today()):
        raise BadInput("The last day cannot be in the past, or before the first.")
    if (days.last - days.first).days >= MAX_DAYS or (days.first - today()).days > 365:
        raise BadInput(
            "A questionnaire begins within a year, and lasts at most {days} days.", days=MAX_DAYS
        )
    survey.opens_at, survey.closes_at = (
        datetime.combine(day, time()).astimezone() for day in (days.first, days.last + DAY)
    )


def _span(survey: SurveyRow) -> str:
    return " ~ ".join(map(str, Days.of(survey)))
