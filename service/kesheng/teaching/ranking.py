"""Which of a term's courses enter its totals, which are ranked, and among whom."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import func, select

from kesheng.accounts.staff import Staff
from kesheng.courses.catalogue import course_for, courses_where
from kesheng.courses.listed import Reach
from kesheng.courses.rules import Rules, rules_of
from kesheng.feedback.standings import NO_STANDING, Standing, standings_in
from kesheng.opinion import rollup
from kesheng.opinion.grade import Summary
from kesheng.ratings.peers import Place, peers_name, places
from kesheng.ratings.rules import Within
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow, LessonRow


class Unranked(StrEnum):
    NOT_IN_TIMETABLE = "not in the timetable"
    NO_SCORE = "no score"
    PROVISIONAL = "provisional"
    LOW_RATE = "low response rate"


@dataclass(frozen=True)
class TermCourse:
    course: CourseRow
    standing: Standing
    lesson_count: int  # of those that count
    imported_count: int  # among them
    place: Place | None
    unranked: Unranked | None

    @property
    def is_in_totals(self) -> bool:
        return self.unranked is not Unranked.NOT_IN_TIMETABLE


def term_courses(
    database: Database,
    term: str,
    within: Sequence[Within] | None = None,
    standings: Mapping[str, Standing] | None = None,
) -> list[TermCourse]:
    """List the whole school's, so that a course has the same place whoever looks.

    By default its peers are those of the term's rules, and its standing is the one that it keeps.
    """
    with database.reading() as session:
        courses, rules = courses_where(session, term=term), rules_of(session, term)
        is_in_term = LessonRow.course_id.in_(select(CourseRow.id).filter_by(term=term))
        counting = select(
            LessonRow.course_id, func.count(), func.count().filter(LessonRow.imported)
        )
        counted = counting.where(is_in_term, LessonRow.counts_for_course).group_by(
            LessonRow.course_id
        )
        counts = {key: (every, imported) for key, every, imported in session.execute(counted)}
    kept = standings_in(database, term) if standings is None else standings
    stands = {course: kept.get(course.id, NO_STANDING) for course in courses}
    reach = Reach.of(courses)
    reasons = {
        course: Unranked.NOT_IN_TIMETABLE
        if reach.leaves_out(course)
        else _why_unranked(it.summary, rules)
        for course, it in stands.items()
    }
    ranked = {course: stands[course].summary for course in courses if not reasons[course]}
    found = _places(ranked, rules.within if within is None else within)
    return [
        TermCourse(it, stands[it], *counts.get(it.id, (0, 0)), found.get(it), reasons[it])
        for it in courses
    ]


def term_course(database: Database, staff: Staff, course_id: str) -> TermCourse | None:
    """Return one course's place. It names none of its peers."""
    with database.reading() as session:
        term = course_for(session, staff, course_id).term
    return next((it for it in term_courses(database, term) if it.course.id == course_id), None)


def total_of(courses: Iterable[TermCourse]) -> Summary:
    return rollup.term_summary([each.standing.summary for each in courses if each.is_in_totals])


def _why_unranked(summary: Summary, rules: Rules) -> Unranked | None:
    if summary.score is None:
        return Unranked.NO_SCORE
    if summary.provisional:
        return Unranked.PROVISIONAL
    rate = summary.response_rate
    is_low = rate is not None and round(100 * rate, 6) < rules.min_lesson_rate_percent
    return Unranked.LOW_RATE if is_low else None


def _places(
    ranked: Mapping[CourseRow, Summary], within: Sequence[Within]
) -> dict[CourseRow, Place]:
    groups = defaultdict(list)
    for course in ranked:
        groups[peers_name(within, course.department, course.kind, course.class_size)].append(course)
    found: dict[CourseRow, Place] = {}
    for among, peers in groups.items():
        found |= zip(peers, places([ranked[each] for each in peers], among), strict=True)
    return found
