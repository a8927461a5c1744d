"""A course over its lessons, and a teacher's list of courses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

from sqlalchemy import select

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.courses.catalogue import (
    course_for,
    courses_where,
    is_found_by,
    terms_with_courses,
    titles_of,
)
from kesheng.courses.parts import is_same_class
from kesheng.courses.terms import current_term
from kesheng.feedback.lessons import figures, lessons_of
from kesheng.feedback.snapshots import Snapshot, awaits_rereading, compared
from kesheng.feedback.texts import pools_comments
from kesheng.opinion import rollup
from kesheng.opinion.aspect_list import Aspect
from kesheng.opinion.grade import Summary
from kesheng.paging import Page, paged
from kesheng.school_model.pins import compared_version
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow, LessonRow, LessonState
from kesheng.teaching.lesson_report import Texts, texts_of
from kesheng.teaching.question_results import QuestionResults, answers_of

COURSES_PER_PAGE = 24


class LessonLine(NamedTuple):
    lesson: LessonRow
    figures: Summary

    @property
    def lapses(self) -> dict[str, int]:
        """These are the faults that the office was told of, with how many students said each."""
        if not (self.lesson.counts_for_course and self.lesson.snapshot):
            return {}
        return Snapshot.model_validate(self.lesson.snapshot).lapses


@dataclass(frozen=True)
class CourseReport:
    course: CourseRow
    lines: list[LessonLine]  # the earliest first
    model_version: str | None  # that its term is compared under

    @classmethod
    def of(cls, course: CourseRow, lessons: Sequence[LessonRow], version: str | None) -> Self:
        return cls(course, [LessonLine(lesson, figures(lesson)) for lesson in lessons], version)

    @cached_property
    def waiting(self) -> list[LessonRow]:
        """These are in no total until the term is reread."""
        return [it.lesson for it in self.lines if awaits_rereading(it.lesson, self.model_version)]

    @cached_property
    def counted_lines(self) -> list[LessonLine]:
        return [
            LessonLine(lesson, compared(lesson, self.model_version) or own)
            for lesson, own in self.lines
            if lesson.counts_for_course and lesson not in self.waiting
        ]

    @property
    def counted(self) -> list[Summary]:
        return [line.figures for line in self.counted_lines]

    @property
    def imported_count(self) -> int:
        return sum(line.lesson.imported for line in self.counted_lines)

    @cached_property
    def summary(self) -> Summary:
        return rollup.course_summary(self.counted)

    @cached_property
    def fall(self) -> float | None:
        return rollup.fall([it.figures for it in self.counted_lines if not it.lesson.imported])

    @property
    def open_lesson(self) -> LessonRow | None:
        lessons = (line.lesson for line in reversed(self.lines))
        return next((lesson for lesson in lessons if lesson.state is LessonState.OPEN), None)


class OwnCourses(NamedTuple):
    term: str
    terms: list[str]
    current_term: str
    total: int  # in the term, whatever was searched for
    reports: list[CourseReport]  # those on this page, the archived last
    titles: dict[str, str]  # by the course's id
    partners: dict[str, list[CourseRow]]  # likewise
    page: Page


def own_courses(
    database: Database, staff: Staff, term: str = "", words: str = "", page_number: int = 1
) -> OwnCourses:
    with database.reading() as session:
        current = current_term(session)
        term = term or current
        terms = {term, current, *terms_with_courses(session, teacher_id=staff.user_id)}
        own = courses_where(session, term=term, teacher_id=staff.user_id)
        found = sorted((it for it in own if is_found_by(it, words)), key=lambda it: it.is_archived)
        shown, page = paged(found, page_number, COURSES_PER_PAGE)
        lessons: dict[str, list[LessonRow]] = {course.id: [] for course in shown}
        theirs = select(LessonRow).where(LessonRow.course_id.in_(lessons), ~LessonRow.is_hidden)
        for lesson in session.scalars(theirs.order_by(LessonRow.opened_at)):
            lessons[lesson.course_id].append(lesson)
        open_to_them = courses_where(session, term=term, colleague_id=staff.user_id)
        version = compared_version(session, term)
    return OwnCourses(
        term,
        sorted(terms, reverse=True),
        current,
        len(own),
        [CourseReport.of(course, lessons[course.id], version) for course in shown],
        titles_of(own),
        {it.id: [other for other in open_to_them if is_same_class(it, other)] for it in shown},
        page,
    )


def course_report(database: Database, staff: Staff, course_id: str) -> CourseReport:
    with database.reading() as session:
        course = course_for(session, staff, course_id)
        version = compared_version(session, course.term)
        return CourseReport.of(course, lessons_of(session, course.id), version)


def export_answers(
    database: Database, staff: Staff, course_id: str
) -> dict[LessonRow, list[QuestionResults]]:
    with database.reading() as session:
        lessons = lessons_of(session, course_for(session, staff, course_id).id)
        return {lesson: answers_of(session, lesson.id) for lesson in lessons}


def export_course(
    database: Database, aspects: Mapping[str, Aspect], staff: Staff, course_id: str
) -> tuple[CourseReport, dict[LessonRow | None, Texts]]:
    """Return the report, with each lesson's texts, and under None those of the pool."""
    with database.reading() as session:
        course = course_for(session, staff, course_id)
        lessons, version = lessons_of(session, course.id), compared_version(session, course.term)
        texts: dict[LessonRow | None, Texts] = {
            **{lesson: texts_of(session, aspects, lesson) for lesson in lessons},
            None: Texts.of(pools_comments(session, course.id), aspects),
        }
    with database.writing() as session:
        audit.record(session, staff, audit.Action.EXPORT, course)
    return CourseReport.of(course, lessons, version), texts
