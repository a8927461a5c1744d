"""How many have responded. It is all that staff learn of a questionnaire until it closes."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from sqlalchemy import func, select

from kesheng.accounts.staff import Staff
from kesheng.analyses.rows import analyses_where
from kesheng.courses.rules import rules_of
from kesheng.ratings import Ranking
from kesheng.store.analysis_schema import AnalysisRow
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow, utc_now
from kesheng.store.survey_schema import PollRow, SurveyRow, SurveyState
from kesheng.surveys import closing, rows


class Line(NamedTuple):
    poll: PollRow
    lacking: int  # the responses that it still needs for results and a rank

    @property
    def rate(self) -> float | None:
        size = self.poll.course.class_size
        return self.poll.received / size if size else None


@dataclass(frozen=True)
class Total:
    lines: Sequence[Line]

    @property
    def received(self) -> int:
        return sum(line.poll.received for line in self.lines)

    @property
    def behind_count(self) -> int:
        return sum(line.lacking > 0 for line in self.lines)

    @property
    def rate(self) -> float | None:
        """Count only the classes whose size is known."""
        sized = [line.poll for line in self.lines if line.rate is not None]
        students = sum(poll.course.class_size or 0 for poll in sized)
        return sum(poll.received for poll in sized) / students if sized else None


@dataclass(frozen=True)
class Progress:
    survey: SurveyRow
    total: Total  # of the asker's departments, with those furthest behind first
    ranking: Ranking
    analysis: AnalysisRow | None
    has_responses: bool  # in any department
    may_analyze: bool

    @property
    def departments(self) -> list[tuple[str, Total]]:
        lines = defaultdict(list)
        for line in self.total.lines:
            lines[line.poll.course.department].append(line)
        totals = [(name, Total(own)) for name, own in lines.items()]
        return sorted(totals, key=lambda each: (each[1].rate or 0, each[0]))


class Listed(NamedTuple):
    survey: SurveyRow
    course_count: int = 0
    received: int = 0


def listing(database: Database, staff: Staff) -> list[Listed]:
    counts = select(PollRow.survey_id, func.count(), func.sum(PollRow.received))
    if staff.departments:
        counts = counts.join(CourseRow).where(CourseRow.department.in_(staff.departments))
    with database.reading() as session:
        surveys = rows.surveys_in_sight(session, staff)
        found = {key: own for key, *own in session.execute(counts.group_by(PollRow.survey_id))}
    return [Listed(survey, *found.get(survey.id, ())) for survey in surveys]


def find(database: Database, staff: Staff, survey_id: str) -> SurveyRow:
    with database.reading() as session:
        return rows.seen_survey(session, staff, survey_id)


def watch(database: Database, staff: Staff, survey_id: str) -> Progress:
    with database.reading() as session:
        survey, ranking = rows.seen_survey(session, staff, survey_id), rules_of(session).ranking
        polls = rows.polls_of(session, survey.id)
        analysis = next(iter(analyses_where(session, survey_id=survey.id)), None)
        may_analyze = closing.may_analyze(session, survey)

    def line(poll: PollRow) -> Line:
        size = poll.course.class_size if poll.course.size_is_official else None  # as a rank does
        for_rank = ceil(size * ranking.min_rate_percent / 100) if size else ranking.min_responses
        return Line(poll, max(0, max(for_rank, survey.min_group) - poll.received))

    lines = [line(poll) for poll in polls if staff.reads(poll.course.department)]
    lines.sort(key=lambda it: (not it.lacking, it.rate or 0, it.poll.course.title, it.poll.id))
    has_responses = any(poll.received for poll in polls)
    return Progress(survey, Total(lines), ranking, analysis, has_responses, may_analyze)


def open_polls(database: Database, course_ids: Collection[str]) -> Sequence[PollRow]:
    """List those that these courses' students can answer now."""
    now = utc_now()
    is_open = (
        SurveyRow.state == SurveyState.OPEN,
        SurveyRow.opens_at <= now,
        SurveyRow.closes_at > now,
    )
    polls = select(PollRow).join(SurveyRow).where(PollRow.course_id.in_(course_ids), *is_open)
    with database.reading() as session:
        return session.scalars(polls.order_by(SurveyRow.closes_at, PollRow.id)).all()


def poll_to_show(database: Database, staff: Staff, poll_id: str) -> PollRow:
    with database.reading() as session:
        poll = rows.poll_at(session, poll_id)
    staff.require_sight_of(poll.course)
    return poll
