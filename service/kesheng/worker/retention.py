"""How far retention may go by itself. A wrong clock or a mistyped setting must not erase all."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from pydantic import AwareDatetime, BaseModel
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.analyses.retention import IS_REPORT
from kesheng.errors import Conflict
from kesheng.settings import Settings
from kesheng.store import school_values
from kesheng.store.analysis_schema import AnalysisRow
from kesheng.store.case_schema import CaseRow
from kesheng.store.database import Database
from kesheng.store.schema import AuditRow, LessonRow, Role, utc_now
from kesheng.store.survey_schema import PollRow, SurveyRow, SurveyState

NEVER = datetime.min.replace(tzinfo=UTC)
NOTED_EVERY = timedelta(minutes=10)
DAY = timedelta(days=1)
LONGEST_BREAK = timedelta(days=120)  # for which a school may switch its server off
# This many of a kind, or this share if that is more, may fall due during a break.
FEW, SMALL_SHARE = 10, 0.1


class RetentionTerms(BaseModel):
    """Retention goes by this time and this setting. The last that it went by are stored."""

    at: AwareDatetime = NEVER
    days: float = Settings.model_fields["retention_days"].default

    @property
    def closed_by(self) -> datetime:
        return self.at - timedelta(days=self.days)


class Count(NamedTuple):
    kept: int
    due: int
    sudden: int  # due, although by the last terms it had over a day left


@dataclass(frozen=True)
class Wait:
    """This much would be erased by the `wanted` terms, and waits for an administrator."""

    last: RetentionTerms
    wanted: RetentionTerms
    lessons: int
    cases: int
    reports: int
    polls: int  # that would lose their responses

    @property
    def clock_leapt(self) -> bool:
        return self.wanted.at - self.last.at > DAY


def last_terms(session: Session) -> RetentionTerms:
    terms = school_values.load(session, RetentionTerms)
    return RetentionTerms(at=_last_activity(session)) if terms.at == NEVER else terms


def safe_terms(database: Database, settings: Settings, now: datetime) -> RetentionTerms:
    """Return the terms to erase by. What is in doubt, the clock or the setting, stays as it was."""
    with database.reading() as session:
        last = last_terms(session)
        longer_days = max(last.days, settings.retention_days)
        choices = (
            RetentionTerms(at=now, days=settings.retention_days),
            RetentionTerms(at=now, days=longer_days),
        )
        terms = next((each for each in choices if not _wait(session, last, each)), None)
        if terms is None:
            return RetentionTerms(at=last.at, days=longer_days)
        has_moved = max(terms.at - last.at, terms.closed_by - last.closed_by) > NOTED_EVERY
        # A clock that is behind is believed once staff work by it: it may just have lost power.
        was_put_back = last.at - now > NOTED_EVERY and _last_activity(session) <= now
        stored = school_values.load(session, RetentionTerms)
    if has_moved or was_put_back or stored.at == NEVER:
        with database.writing() as session:
            if school_values.load(session, RetentionTerms) == stored:  # or someone came between
                school_values.save(session, terms)
    return terms


def waiting(database: Database, settings: Settings, now: datetime) -> Wait | None:
    with database.reading() as session:
        wanted = RetentionTerms(at=now, days=settings.retention_days)
        return _wait(session, last_terms(session), wanted)


def allow(database: Database, settings: Settings, staff: Staff, shown: RetentionTerms) -> None:
    """Let the sweep go on, if the clock and the setting are still as the administrator saw them."""
    staff.require(Role.ADMINISTRATOR)
    wanted = RetentionTerms(at=utc_now(), days=settings.retention_days)
    if shown.days != wanted.days or abs(wanted.at - shown.at) > DAY:
        raise Conflict("The clock or the setting has changed since then. Nothing was allowed.")
    with database.writing() as session:
        school_values.save(session, wanted)
        subject = f"≤ {wanted.closed_by.astimezone():%Y-%m-%d}"
        audit.record(session, staff, audit.Action.ALLOW_ERASURE, subject)


def _last_activity(session: Session) -> datetime:
    return session.scalar(select(AuditRow.at).order_by(AuditRow.id.desc()).limit(1)) or utc_now()


def _wait(session: Session, last: RetentionTerms, wanted: RetentionTerms) -> Wait | None:
    leap = max(wanted.at - last.at, wanted.closed_by - last.closed_by)
    if leap <= DAY:
        return None

    def count(
        is_kept: ColumnElement[bool], is_due: ColumnElement[bool], is_sudden: ColumnElement[bool]
    ) -> Count:
        counts = func.count(), func.count().filter(is_due), func.count().filter(is_due & is_sudden)
        return Count(*session.execute(select(*counts).where(is_kept)).one())

    # Not today's: whoever tries out a setting of minutes means those to go.
    span = last.closed_by + DAY, wanted.at - DAY
    lesson, case, report = LessonRow.closes_at, CaseRow.closed_at, AnalysisRow.due_at
    has_comments = LessonRow.comments_kept & ~LessonRow.is_hidden
    is_answered = (PollRow.survey_id == SurveyRow.id) & (PollRow.received > 0)
    has_responses = is_answered & (SurveyRow.state == SurveyState.CLOSED)
    survey = SurveyRow.closes_at
    counts = (
        count(has_comments, lesson <= wanted.closed_by, lesson.between(*span)),
        count(case.is_not(None), case <= wanted.closed_by, case.between(*span)),
        count(IS_REPORT & report.is_not(None), report <= wanted.at, report > last.at + DAY),
        count(has_responses, survey <= wanted.closed_by, survey.between(*span)),
    )
    may_be_a_break = leap < min(LONGEST_BREAK, timedelta(days=wanted.days))
    for each in counts:
        if each.sudden > (max(FEW, SMALL_SHARE * each.kept) if may_be_a_break else 0):
            return Wait(last, wanted, *(each.due for each in counts))
    return None
