"""A term's figures to pass on: a school's, a department's or one teacher's.

It reads only the courses' standings, which are sums of released snapshots, and only of courses
whose pages the asker can open. So no two reports differ by anything that those pages hold back.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.courses.catalogue import terms_with_courses
from kesheng.courses.terms import read_current_term
from kesheng.opinion import rollup
from kesheng.opinion.grade import Summary
from kesheng.school_model.pins import models_differ
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow
from kesheng.store.thread_schema import ThreadKind
from kesheng.teaching.coverage import Total
from kesheng.teaching.ranking import TermCourse, term_courses, total_of
from kesheng.teaching.scope import Scope
from kesheng.teaching.thread_lists import Thread, open_up_to

EARLIER_TERMS = 4


class Term(NamedTuple):
    name: str
    courses: list[TermCourse]
    total: Total
    has_other_model: bool  # than the term that is reported on

    @property
    def counted(self) -> list[TermCourse]:
        return [each for each in self.courses if each.is_in_totals]


class Problem(NamedTuple):
    fault: str
    course_count: int
    lesson_count: int  # in which a group told of it


class Move(NamedTuple):
    placed: TermCourse
    points: float  # below 0 for a fall
    since: Term | None  # None for a move within the term


@dataclass(frozen=True)
class TermReport:
    name: str  # of the teacher or the departments. It is empty for the whole school
    term: Term
    earlier: list[Term]  # those with a score, the earliest first
    follow_ups: list[Thread]

    @property
    def problems(self) -> list[Problem]:
        """List the commonest first."""
        lessons, courses = Counter[str](), Counter[str]()
        for each in self.term.counted:
            lessons.update(each.standing.faults)
            courses.update(each.standing.faults.keys())
        found = (Problem(fault, courses[fault], lessons[fault]) for fault in sorted(lessons))
        return sorted(found, key=lambda each: (-each.lesson_count, -each.course_count))

    @property
    def moves(self) -> list[Move]:
        """List the largest first."""
        within = (
            Move(each, each.standing.rise or -(each.standing.fall or 0), None)
            for each in self.term.counted
        )
        moves = (each for each in (*within, *self._moves_between_terms()) if each.points)
        return sorted(moves, key=lambda each: -abs(each.points))

    def _moves_between_terms(self) -> Iterator[Move]:
        """Compare each with the last term in which its teacher's classes of it had a firm score."""
        last: dict[tuple[str | None, str], tuple[Term, Summary]] = {}
        for term in self.earlier:
            classes = defaultdict(list)
            for each in term.counted:
                if not each.standing.summary.provisional:
                    classes[each.course.teacher_id, each.course.name].append(each)
            last |= {key: (term, total_of(own)) for key, own in classes.items() if key[0]}
        for each in self.term.counted:
            before = last.get((each.course.teacher_id, each.course.name))
            if before and not each.standing.summary.provisional:
                yield Move(each, rollup.shift(before[1], each.standing.summary), before[0])


def office_report(database: Database, scope: Scope) -> TermReport:
    return _report(database, scope.staff, scope.name, scope.term, scope.covers)


def own_report(database: Database, staff: Staff, term: str = "") -> TermReport:
    return _report(database, staff, staff.name, term or read_current_term(database), staff.owns)


def _report(
    database: Database, staff: Staff, name: str, term: str, covers: Callable[[CourseRow], bool]
) -> TermReport:
    with database.reading() as session:
        before = sorted(it for it in terms_with_courses(session) if it < term)
        differs = {it: models_differ(session, it, term) for it in (*before[-EARLIER_TERMS:], term)}
    terms = []
    for each, has_other_model in differs.items():
        courses = [it for it in term_courses(database, each) if covers(it.course)]
        terms.append(Term(each, courses, Total.of(courses), has_other_model))
    follow_ups = [
        each
        for each in open_up_to(database, staff, term)
        if each.row.kind is ThreadKind.FOLLOW_UP and covers(each.row.course)
    ]
    with database.writing() as session:
        audit.record(session, staff, audit.Action.REPORT_TERM, f"{name} {term}")
    earlier = [each for each in terms[:-1] if each.total.summary.score is not None]
    return TermReport(name, terms[-1], earlier, follow_ups)
