"""The questionnaires on a course's page."""

from typing import NamedTuple

from kesheng import ratings
from kesheng.classroom.campus import Campus
from kesheng.classroom.evidence.comparison import Line, compare
from kesheng.classroom.evidence.library import Entry
from kesheng.classroom.staff import audit
from kesheng.classroom.staff.access import Staff, course_for
from kesheng.classroom.staff.course_report import CourseReport
from kesheng.errors import NotFound
from kesheng.reports import Report
from kesheng.store import analysis_queries
from kesheng.store.analysis_schema import Kind, RatingRow, Stage


class Questionnaire(NamedTuple):
    result: ratings.GroupResult
    lines: list[Line]
    own_analysis_id: str | None = None  # if it is the teacher's own file, which only they see


def questionnaires(campus: Campus, staff: Staff, report: CourseReport) -> list[Questionnaire]:
    """The office's, then the teacher's own."""
    found: list[tuple[ratings.GroupResult, str | None]] = []
    with campus.database.reading() as session:
        course = course_for(session, staff, report.course.id)
        if rating := session.get(RatingRow, course.id):
            found.append((ratings.OwnResults.model_validate(rating.results).terms[0], None))
        for row in analysis_queries.analyses_where(
            session, course_id=course.id, kind=Kind.RATINGS, stage=Stage.DONE, is_example=False
        ):
            if staff.may_read(row) and (own := Entry(row).outcome.own):
                found.append((own, row.id))
    aspects = campus.reader().aspects
    return [
        Questionnaire(result, compare(result, report.counted, aspects), analysis_id)
        for result, analysis_id in found
    ]


def standing(campus: Campus, staff: Staff, course_id: str) -> Report:
    """The course's place among unnamed peers, in the office's questionnaire."""
    with campus.database.reading() as session:
        rating = session.get(RatingRow, course_for(session, staff, course_id).id)
    if rating is None:
        raise NotFound("The office has published no questionnaire for this course.")
    return ratings.own_report(ratings.OwnResults.model_validate(rating.results))


def export_standing(campus: Campus, staff: Staff, course_id: str) -> Report:
    report = standing(campus, staff, course_id)
    with campus.database.writing() as session:
        course = course_for(session, staff, course_id)
        audit.record(session, staff, audit.Action.EXPORT_REPORT, course)
    return report
