"""Finding questionnaires and their polls, and who may see or change them."""

from collections.abc import Sequence

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from kesheng.accounts.staff import READERS, Staff
from kesheng.errors import Conflict, Forbidden, NotFound
from kesheng.store.locks import get_row
from kesheng.store.schema import CourseRow
from kesheng.store.survey_schema import PollRow, SurveyRow


def may_manage(staff: Staff, survey: SurveyRow) -> bool:
    return staff.is_office and staff.serves_all(survey.departments)


def surveys_in_sight(session: Session, staff: Staff) -> list[SurveyRow]:
    """List those that the asker manages, or that ask a course of theirs. The newest is first."""
    staff.require(*READERS)
    asking = select(PollRow.survey_id).distinct()
    if staff.departments:
        asking = asking.join(CourseRow).where(CourseRow.department.in_(staff.departments))
    ids = set(session.scalars(asking))
    rows = session.scalars(select(SurveyRow).order_by(SurveyRow.opens_at.desc(), SurveyRow.id))
    return [row for row in rows if row.id in ids or may_manage(staff, row)]


def seen_survey(session: Session, staff: Staff, survey_id: str) -> SurveyRow:
    staff.require(*READERS)
    survey = _present(session.get(SurveyRow, survey_id))
    if survey not in surveys_in_sight(session, staff):
        raise Forbidden("This questionnaire asks none of your courses.")
    return survey


def managed_survey(session: Session, staff: Staff, survey_id: str) -> SurveyRow:
    """A write transaction locks it, and so waits for the responses that are being stored."""
    survey = _present(get_row(session, SurveyRow, survey_id))
    if not may_manage(staff, survey):
        raise Forbidden("Your role does not allow this.")
    return survey


def require_not_over(survey: SurveyRow) -> None:
    if survey.is_over:
        raise Conflict("This questionnaire is closed.")


def polls_of(session: Session, survey_id: str) -> Sequence[PollRow]:
    return session.scalars(select(PollRow).filter_by(survey_id=survey_id)).all()


def has_responses(session: Session, survey_id: str) -> bool:
    answered = exists().where(PollRow.survey_id == survey_id, PollRow.received > 0)
    return bool(session.scalar(select(answered)))


def poll_at(session: Session, poll_id: str) -> PollRow:
    """A write transaction locks it, and keeps its questionnaire from closing or changing."""
    if session.info.get("writes"):
        own = select(PollRow.survey_id).filter_by(id=poll_id).scalar_subquery()
        session.execute(select(SurveyRow.id).filter_by(id=own).with_for_update(read=True))
    if (poll := get_row(session, PollRow, poll_id)) is None:
        raise NotFound("No questionnaire is at this link. It may have been taken back.")
    return poll


def _present(survey: SurveyRow | None) -> SurveyRow:
    if survey is None:
        raise NotFound("This questionnaire is not there. It may have been deleted.")
    return survey
