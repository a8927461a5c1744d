"""The questionnaires on a course's page."""

from typing import NamedTuple

from kesheng import ratings
from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.analyses.library import Entry
from kesheng.analyses.rows import analyses_where, may_read, rating_for
from kesheng.courses.catalogue import course_for, find_course
from kesheng.errors import NotFound
from kesheng.opinion.aspects import Aspects
from kesheng.reports import Report
from kesheng.store.analysis_schema import Kind, Stage
from kesheng.store.database import Database
from kesheng.teaching.comparison import Line, compare
from kesheng.teaching.course_report import CourseReport


class Questionnaire(NamedTuple):
    result: ratings.GroupResult
    lines: list[Line]
    own_analysis_id: str | None = None  # if it is the teacher's own file, which only they see


def questionnaires(
    database: Database, aspects: Aspects, staff: Staff, report: CourseReport
) -> list[Questionnaire]:
    """List the office's questionnaire on a course, and then the teacher's own."""
    found: list[tuple[ratings.GroupResult, str | None]] = []
    with database.reading() as session:
        course = course_for(session, staff, report.course.id)
        if rating := rating_for(session, staff, course):
            found.append((ratings.OwnResults.model_validate(rating.results).terms[0], None))
        for row in analyses_where(
            session, course_id=course.id, kind=Kind.RATINGS, stage=Stage.DONE, is_example=False
        ):
            if may_read(staff, row) and (own := Entry(row).outcome.own):
                found.append((own, row.id))
    return [
        Questionnaire(result, compare(result, report.counted, aspects), analysis_id)
        for result, analysis_id in found
    ]


def standing(database: Database, staff: Staff, course_id: str) -> Report:
    """Show the course's place among unnamed peers, in the office's questionnaire."""
    with database.reading() as session:
        rating = rating_for(session, staff, course_for(session, staff, course_id))
    if rating is None:
        raise NotFound("The office has published no questionnaire for this course.")
    return ratings.own_report(ratings.OwnResults.model_validate(rating.results))


def export_standing(database: Database, staff: Staff, course_id: str) -> Report:
    report = standing(database, staff, course_id)
    course = find_course(database, staff, course_id)
    with database.writing() as session:
        audit.record(session, staff, audit.Action.EXPORT_REPORT, course)
    return report
