"""The quality office's view of a term, with what needs attention first."""

from collections import defaultdict
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from kesheng.classroom.campus import Campus
from kesheng.classroom.staff.access import OFFICE, Staff
from kesheng.classroom.staff.standings import Standing, standing_of
from kesheng.classroom.terms import term_at
from kesheng.opinion import rollup
from kesheng.opinion.grade import Summary
from kesheng.store import staff_queries, term_queries
from kesheng.store.schema import CourseRow, utc_now

COURSES_PER_PAGE = 100


class CourseLine(NamedTuple):
    course: CourseRow
    standing: Standing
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
    courses: list[CourseLine]  # those on this page
    page: int
    page_count: int
    ranked_version: str | None
    referred_count: int  # in any term
    other_case_count: int


def overview(
    campus: Campus,
    staff: Staff,
    term: str = "",
    department: str = "",
    words: str = "",
    page: int = 1,
) -> Overview:
    """`words` and `page` choose the courses that are listed, and change no rank or total."""
    staff.require(*OFFICE)
    with campus.database.reading() as session:
        terms = list(staff_queries.all_terms(session))
        current = term_at(utc_now())
        term = term or (terms[0] if terms and current not in terms else current)
        in_term = staff_queries.courses_where(session, term=term)
        lessons = term_queries.lessons_by_course(session, term)
        cases = [each for each in term_queries.open_cases(session) if staff.may_review(each.course)]

    standings = {
        course: standing_of(campus.database, course.id, lessons.get(course.id))
        for course in in_term
        if staff.oversees(course.department)
    }
    latest = (each.latest_model for each in standings.values() if each.latest_model)
    _, ranked_version = max(latest, key=lambda reading: reading[0], default=(None, None))
    shown = {
        course: standing
        for course, standing in standings.items()
        if department in ("", course.department)
    }
    ranks = rollup.places(
        {
            course: standing.by_model[ranked_version]
            for course, standing in shown.items()
            if ranked_version in standing.by_model
        }
    )
    flagged = {each.course: each.referred + each.suspect for each in cases}
    lines = [
        CourseLine(course, standing, ranks.get(course), flagged.get(course, 0))
        for course, standing in shown.items()
        if _is_named(course, words)
    ]
    page_count = max(1, ceil(len(lines) / COURSES_PER_PAGE))
    page = min(max(page, 1), page_count)
    return Overview(
        term=term,
        terms=sorted({term, *terms}, reverse=True),
        summary=rollup.term_summary([standing.summary for standing in shown.values()]),
        departments=_departments(standings),
        courses=sorted(lines, key=_urgency)[(page - 1) * COURSES_PER_PAGE :][:COURSES_PER_PAGE],
        page=page,
        page_count=page_count,
        ranked_version=ranked_version,
        referred_count=sum(each.referred for each in cases),
        other_case_count=sum(each.suspect + each.marked for each in cases),
    )


def _is_named(course: CourseRow, words: str) -> bool:
    names = f"{course.title} {course.teacher.name if course.teacher else ''}".casefold()
    return all(word in names for word in words.casefold().split())


def _departments(standings: dict[CourseRow, Standing]) -> list[DepartmentLine]:
    courses = defaultdict(list)
    for course, standing in standings.items():
        courses[course.department].append(standing.summary)
    return [
        DepartmentLine(name, len(summaries), rollup.term_summary(summaries))
        for name, summaries in sorted(courses.items())
    ]


def _urgency(line: CourseLine) -> tuple[int, float, bool, int, bool]:
    fall, unused = line.standing.fall or 0, not line.standing.lesson_count
    return -line.flagged, -fall, line.rank is None, line.rank or 0, unused
