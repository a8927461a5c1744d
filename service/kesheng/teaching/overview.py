"""The quality office's view of a term, with what needs attention first."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kesheng.accounts.staff import READERS, Staff
from kesheng.cases.handling import workload
from kesheng.courses.catalogue import is_found_by, terms_with_courses, titles_of
from kesheng.courses.terms import current_term
from kesheng.feedback.reviews import for_the_office
from kesheng.opinion.grade import Summary
from kesheng.paging import Page, paged
from kesheng.ratings.rules import Within
from kesheng.store.database import Database
from kesheng.teaching.ranking import TermCourse, term_courses, total_of

COURSES_PER_PAGE = 100


@dataclass(frozen=True)
class CourseLine(TermCourse):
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
    review_count: int  # suspect lessons, marks and imports, in any term
    lapsing_course_count: int
    waiting_lesson_count: int  # which another model has read than the term's


def overview(
    database: Database,
    staff: Staff,
    term: str = "",
    department: str = "",
    words: str = "",
    page_number: int = 1,
    within: Sequence[Within] | None = None,
) -> Overview:
    """`words` and `page_number` choose the courses listed, and change no rank or total."""
    staff.require(*READERS)
    with database.reading() as session:
        terms, current = terms_with_courses(session), current_term(session)
        term = term or (max(terms) if terms and current not in terms else current)
    in_sight = [
        it for it in term_courses(database, term, within) if staff.reads(it.course.department)
    ]
    shown = [each for each in in_sight if department in ("", each.course.department)]
    suspects, marks, imports = for_the_office(database, staff)
    flagged, suspected = workload(database, staff).by_course, {each.course_id for each in suspects}
    lines = [
        CourseLine(
            **vars(each),
            flagged=flagged[each.course.id],
            has_suspect_lesson=each.course.id in suspected,
        )
        for each in shown
        if is_found_by(each.course, words)
    ]
    lines, page = paged(sorted(lines, key=_urgency), page_number, COURSES_PER_PAGE)
    return Overview(
        term=term,
        terms=sorted({term, current, *terms}, reverse=True),
        current_term=current,
        summary=total_of(shown),
        departments=_departments(in_sight),
        courses=lines,
        titles=titles_of([each.course for each in in_sight]),
        page=page,
        review_count=len(suspects) + len(marks) + len(imports),
        lapsing_course_count=sum(bool(each.standing.lapses) for each in shown),
        waiting_lesson_count=sum(each.standing.waiting for each in in_sight),
    )


def _departments(in_sight: Sequence[TermCourse]) -> list[DepartmentLine]:
    courses = defaultdict(list)
    for each in in_sight:
        courses[each.course.department].append(each)
    return [DepartmentLine(name, len(own), total_of(own)) for name, own in sorted(courses.items())]


def _urgency(line: CourseLine) -> tuple[float, ...]:
    standing, place = line.standing, line.place
    return (
        -line.flagged,
        -line.has_suspect_lesson,
        -sum(standing.lapses.values()),
        -(standing.fall or 0),
        place is None,
        -(standing.summary.score or 0) if place else 0,
        not line.lesson_count,
    )
