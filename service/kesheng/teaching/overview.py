"""The quality office's view of a term, with what needs attention first."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import func, select

from kesheng.accounts.staff import READERS, Staff
from kesheng.cases.handling import workload
from kesheng.courses.catalogue import courses_where, is_found_by, terms_with_courses, titles_of
from kesheng.courses.terms import current_term
from kesheng.feedback.reviews import for_the_office
from kesheng.feedback.standings import NO_STANDING, Standing, standings_in
from kesheng.opinion import rollup
from kesheng.opinion.grade import Summary
from kesheng.paging import Page, paged
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow, LessonRow

COURSES_PER_PAGE = 100


class CourseLine(NamedTuple):
    course: CourseRow
    standing: Standing
    lesson_count: int
    rank: int | None
    flagged: int  # open cases that the asker may read
    has_suspect_lesson: bool


class DepartmentLine(NamedTuple):
    name: str
    course_count: int
    summary: Summary


@dataclass(frozen=True)
class Overview:
    term: str
    terms: list[str]
    current_term: str
    summary: Summary
    departments: list[DepartmentLine]
    courses: list[CourseLine]  # those on this page
    titles: dict[str, str]  # by the course's id
    page: Page
    ranked_version: str | None
    review_count: int  # suspect lessons, marks and imports, in any term
    lapsing_course_count: int


def overview(
    database: Database,
    staff: Staff,
    term: str = "",
    department: str = "",
    words: str = "",
    page_number: int = 1,
) -> Overview:
    """`words` and `page_number` choose the courses listed, and change no rank or total."""
    staff.require(*READERS)
    with database.reading() as session:
        terms, current = terms_with_courses(session), current_term(session)
        term = term or (max(terms) if terms and current not in terms else current)
        in_term = courses_where(session, term=term)
        counts = select(LessonRow.course_id, func.count()).group_by(LessonRow.course_id)
        is_in_term = LessonRow.course_id.in_(select(CourseRow.id).filter_by(term=term))
        lesson_counts = dict(
            session.execute(counts.where(is_in_term, LessonRow.counts_for_course)).all()
        )

    by_id = standings_in(database, term)
    standings = {
        course: by_id.get(course.id, NO_STANDING)
        for course in in_term
        if staff.reads(course.department)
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
            course: summary
            for course, standing in shown.items()
            if ranked_version and (summary := standing.as_read_by(ranked_version))
        }
    )
    suspects, marks, imports = for_the_office(database, staff)
    flagged, suspected = workload(database, staff).by_course, {each.course_id for each in suspects}
    lines = [
        CourseLine(
            course,
            standing,
            lesson_counts.get(course.id, 0),
            ranks.get(course),
            flagged[course.id],
            course.id in suspected,
        )
        for course, standing in shown.items()
        if is_found_by(course, words)
    ]
    lines, page = paged(sorted(lines, key=_urgency), page_number, COURSES_PER_PAGE)
    return Overview(
        term=term,
        terms=sorted({term, current, *terms}, reverse=True),
        current_term=current,
        summary=rollup.term_summary([standing.summary for standing in shown.values()]),
        departments=_departments(standings),
        courses=lines,
        titles=titles_of(list(standings)),
        page=page,
        ranked_version=ranked_version,
        review_count=len(suspects) + len(marks) + len(imports),
        lapsing_course_count=sum(bool(standing.lapses) for standing in shown.values()),
    )


def _departments(standings: dict[CourseRow, Standing]) -> list[DepartmentLine]:
    courses = defaultdict(list)
    for course, standing in standings.items():
        courses[course.department].append(standing.summary)
    return [
        DepartmentLine(name, len(summaries), rollup.term_summary(summaries))
        for name, summaries in sorted(courses.items())
    ]


def _urgency(line: CourseLine) -> tuple[float, ...]:
    fall, unused = line.standing.fall or 0, not line.lesson_count
    lapses = sum(line.standing.lapses.values())
    return (
        -line.flagged,
        -line.has_suspect_lesson,
        -lapses,
        -fall,
        line.rank is None,
        line.rank or 0,
        unused,
    )
