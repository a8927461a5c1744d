"""The quality office's view of a term, with what needs attention first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.cases.handling import workload
from kesheng.courses.catalogue import is_found_by, titles_of
from kesheng.feedback.reviews import for_the_office
from kesheng.opinion.grade import Summary
from kesheng.ratings.rules import Within
from kesheng.store.database import Database
from kesheng.store.schema import UserRow
from kesheng.teaching.coverage import Total, by_department, is_unstarted, totals_by
from kesheng.teaching.ranking import TermCourse, term_courses
from kesheng.teaching.scope import Scope, scope_of


@dataclass(frozen=True)
class CourseLine(TermCourse):
    title: str
    flagged: int  # open cases that the asker may read
    has_suspect_lesson: bool


@dataclass(frozen=True)
class Overview:
    scope: Scope
    words: str
    only_unstarted: bool
    covered: list[TermCourse]
    flagged: Counter[str | None]  # by the course's id
    suspected_ids: set[str]
    review_count: int  # suspect lessons, marks and imports, in any term

    @cached_property
    def total(self) -> Total:
        return Total.of(self.covered)

    @property
    def summary(self) -> Summary:
        return self.total.summary

    @cached_property
    def departments(self) -> dict[str, Total]:
        return by_department(self.covered)

    @property
    def courses(self) -> list[CourseLine]:
        titles = titles_of([each.course for each in self.covered])
        lines = (
            CourseLine(
                **vars(each),
                title=titles[key],
                flagged=self.flagged[key],
                has_suspect_lesson=key in self.suspected_ids,
            )
            for key, each in self._listed.items()
        )
        return sorted(lines, key=_urgency)

    @property
    def teachers(self) -> list[tuple[UserRow, Total]]:
        """List those with a listed course, by staff number: teachers are not ranked."""
        listed = {each.course.teacher for each in self._listed.values()}
        theirs = (each for each in self.covered if each.course.teacher in listed)
        totals = totals_by(lambda each: each.course.teacher, theirs)
        named = ((teacher, total) for teacher, total in totals.items() if teacher)
        return sorted(named, key=lambda line: line[0].username)

    @property
    def lapsing_course_count(self) -> int:
        return sum(bool(each.standing.lapses) for each in self.covered)

    @cached_property
    def _listed(self) -> dict[str, TermCourse]:
        chosen = filter(is_unstarted, self.covered) if self.only_unstarted else self.covered
        return {each.course.id: each for each in chosen if is_found_by(each.course, self.words)}


def overview(
    database: Database,
    staff: Staff,
    term: str = "",
    department: str = "",
    words: str = "",
    within: Sequence[Within] | None = None,
    only_unstarted: bool = False,
) -> Overview:
    """The last three choose what is listed, and whose ranks are compared. They change no total."""
    scope = scope_of(database, staff, term, department)
    in_term = term_courses(database, scope.term, within)
    suspects, marks, imports = for_the_office(database, staff)
    return Overview(
        scope,
        words,
        only_unstarted,
        [each for each in in_term if scope.covers(each.course)],
        workload(database, staff).by_course,
        {each.course_id for each in suspects},
        len(suspects) + len(marks) + len(imports),
    )


def export_overview(database: Database, seen: Overview) -> Overview:
    """A file is passed on, so neither its marks nor its order may tell of a case."""
    with database.writing() as session:
        audit.record(session, seen.scope.staff, audit.Action.EXPORT_OVERVIEW, str(seen.scope))
    return replace(seen, flagged=Counter())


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
