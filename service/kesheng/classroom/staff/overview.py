"""The quality office's view of a term, with what needs attention first."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from kesheng.classroom.campus import Campus
from kesheng.classroom.staff.access import OFFICE, Staff
from kesheng.classroom.staff.course_report import CourseReport
from kesheng.classroom.staff.reviews import cases_for
from kesheng.classroom.terms import term_at
from kesheng.opinion import rollup
from kesheng.opinion.grade import Summary
from kesheng.store import lesson_queries, staff_queries
from kesheng.store.schema import Review, utc_now


class CourseLine(NamedTuple):
    report: CourseReport
    rank: int | None
    flagged: int


class DepartmentLine(NamedTuple):
    name: str
    course_count: int
    summary: Summary


@dataclass(frozen=True)
class Overview:
    term: str
    terms: list[str]
    summary: Summary
    departments: list[DepartmentLine]
    courses: list[CourseLine]
    ranked_version: str | None
    referred_count: int  # in any term
    other_case_count: int


def overview(campus: Campus, staff: Staff, term: str = "", department: str = "") -> Overview:
    staff.require(*OFFICE)
    with campus.database.reading() as session:
        terms = list(staff_queries.all_terms(session))
        current = term_at(utc_now())
        term = term or (terms[0] if terms and current not in terms else current)
        lessons = defaultdict(list)
        ranked_version = None
        for lesson in lesson_queries.lessons_in_term(session, term, staff.only_department):
            lessons[lesson.course_id].append(lesson)
            if lesson.snapshot and not lesson.self_reported:
                ranked_version = lesson.snapshot["model_version"]  # in the end, the latest
        reports = [
            CourseReport.of(course, lessons[course.id])
            for course in staff_queries.courses_where(session, term=term)
            if staff.oversees(course.department)
        ]
        rows = lesson_queries.comments_for_officers(session)
        cases = [case for case in cases_for(session, staff, rows) if case.decisions]

    shown = [report for report in reports if department in ("", report.course.department)]
    ranks = rollup.rank({each.course.id: each.counted for each in shown}, ranked_version or "")
    flagged = Counter(case.lesson.course_id for case in cases if isinstance(case.standing, Review))
    lines = [CourseLine(each, ranks.get(each.course.id), flagged[each.course.id]) for each in shown]
    referred_count = sum(case.standing is Review.REFERRED for case in cases)
    return Overview(
        term=term,
        terms=sorted({term, *terms}, reverse=True),
        summary=rollup.term_summary([report.summary for report in shown]),
        departments=_departments(reports),
        courses=sorted(lines, key=_urgency),
        ranked_version=ranked_version,
        referred_count=referred_count,
        other_case_count=len(cases) - referred_count,
    )


def _departments(reports: list[CourseReport]) -> list[DepartmentLine]:
    courses = defaultdict(list)
    for report in reports:
        courses[report.course.department].append(report.summary)
    return [
        DepartmentLine(name, len(summaries), rollup.term_summary(summaries))
        for name, summaries in sorted(courses.items())
    ]


def _urgency(line: CourseLine) -> tuple[int, float, bool, int, bool]:
    fall, unused = line.report.fall or 0, not line.report.lines
    return -line.flagged, -fall, line.rank is None, line.rank or 0, unused
