"""Closing a questionnaire into its analysis, and erasing its responses when they expire."""

from datetime import datetime

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.accounts import audit, erasures
from kesheng.accounts.staff import Staff
from kesheng.analyses import collected, retention
from kesheng.analyses.choices import Choices
from kesheng.analyses.job import ANALYZE
from kesheng.analyses.rows import analyses_where
from kesheng.errors import Conflict
from kesheng.store.analysis_schema import AnalysisRow, Kind, Stage
from kesheng.store.database import Database
from kesheng.store.erasing import erase_some
from kesheng.store.locks import get_row
from kesheng.store.schema import utc_now
from kesheng.store.survey_schema import PollRow, ResponseRow, SurveyRow, SurveyState
from kesheng.surveys import rows

RESPONSES_PER_SWEEP = 200


def close(database: Database, staff: Staff, survey_id: str) -> str | None:
    """Return the id of its analysis. It is made anew if the last one failed or was deleted.

    Nothing reopens it, since two results could be subtracted to show the responses between them.
    """
    with database.writing() as session:
        survey = rows.managed_survey(session, staff, survey_id)
        if survey.state is SurveyState.DRAFT:
            raise Conflict("This questionnaire is not open.")
        if survey.state is SurveyState.OPEN:
            _stop(session, survey)
        elif survey.state is SurveyState.ERASED or not may_analyze(session, survey):
            return next((row.id for row in analyses_where(session, survey_id=survey.id)), None)
        audit.record(session, staff, audit.Action.CLOSE_SURVEY, survey.title)
        return _analyze(session, survey)


def may_analyze(session: Session, survey: SurveyRow) -> bool:
    lacks_one = all(it.stage is Stage.FAILED for it in analyses_where(session, survey_id=survey.id))
    is_closed = survey.state is SurveyState.CLOSED
    return is_closed and lacks_one and rows.has_responses(session, survey.id)


def apply_deadlines(database: Database, now: datetime, closed_by: datetime) -> None:
    """Close those whose last day is over, and erase the responses of any closed by `closed_by`."""
    is_ended = (SurveyRow.state == SurveyState.OPEN) & (SurveyRow.closes_at <= now)
    is_expired = (SurveyRow.state == SurveyState.CLOSED) & (SurveyRow.closes_at <= closed_by)
    with database.reading() as session:
        due = session.execute(select(SurveyRow.id, is_ended).where(is_ended | is_expired)).all()
    for survey_id, has_ended in due:
        if not has_ended:
            _erase_some_responses(database, survey_id)
            continue
        with database.writing() as session:
            survey = get_row(session, SurveyRow, survey_id)
            if survey and survey.state is SurveyState.OPEN and survey.closes_at <= now:
                _stop(session, survey)
                _analyze(session, survey)


def _stop(session: Session, survey: SurveyRow) -> None:
    survey.state, survey.closes_at = SurveyState.CLOSED, min(survey.closes_at, utc_now())
    survey.opens_at = min(survey.opens_at, survey.closes_at)
    polls = update(PollRow).filter_by(survey_id=survey.id)
    session.execute(polls.values(secret_key=b"", ballots_taken=None))
    collected.fix_groups(session, survey.id)


def _analyze(session: Session, survey: SurveyRow) -> str | None:
    if not rows.has_responses(session, survey.id):
        return None
    for failed in analyses_where(session, survey_id=survey.id):
        retention.discard(session, failed)
    row = AnalysisRow(
        kind=Kind.RATINGS,
        survey_id=survey.id,
        owner_id=survey.owner_id,
        departments=survey.departments,
        file_name=survey.title,
        is_example=False,
        stage=Stage.WAITING,
        due_at=utc_now() + retention.UNFINISHED_KEPT_FOR,
        options=Choices().model_dump(mode="json"),
    )
    session.add(row)
    session.flush()
    jobs.defer(session, ANALYZE, row.id)
    return row.id


def _erase_some_responses(database: Database, survey_id: str) -> None:
    is_its = ResponseRow.poll_id.in_(select(PollRow.id).filter_by(survey_id=survey_id))
    erase_some(database, ResponseRow.id, is_its, RESPONSES_PER_SWEEP)
    with database.writing() as session:
        survey = get_row(session, SurveyRow, survey_id)
        is_left = session.scalar(select(ResponseRow.id).where(is_its).limit(1))
        if survey and survey.state is SurveyState.CLOSED and not is_left:
            survey.state = SurveyState.ERASED
            erasures.count_one(session, audit.Action.EXPIRE_RESPONSES)
