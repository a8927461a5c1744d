"""The corrections that the asker may make to a course, and what there is to choose from."""

from dataclasses import dataclass

from kesheng.accounts import departments
from kesheng.accounts.staff import Staff
from kesheng.courses import corrections, terms
from kesheng.courses.catalogue import course_for, courses_where, terms_with_courses
from kesheng.courses.parts import partners_of
from kesheng.errors import Forbidden
from kesheng.feedback.merging import may_merge
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow


@dataclass(frozen=True)
class CourseOptions:
    course: CourseRow
    partners: list[CourseRow]
    mergeable: list[CourseRow]
    is_empty: bool
    may_delete: bool
    may_rename: bool
    terms: list[str]
    departments: list[str]


def course_options(database: Database, staff: Staff, course_id: str) -> CourseOptions:
    with database.reading() as session:
        course = course_for(session, staff, course_id)
        if not corrections.may_correct(staff, course):
            raise Forbidden("Only the course's own teacher or the quality office can do this.")
        alike = {
            *courses_where(session, term=course.term, teacher_id=course.teacher_id),
            *(
                each
                for each in courses_where(
                    session, term=course.term, name=course.name, teacher_id=None
                )
                if not corrections.why_not_empty(session, each)
            ),
        }
        this_year = terms.terms_of(terms.year_of(course.term))
        return CourseOptions(
            course,
            partners_of(session, course),
            sorted(
                (each for each in alike - {course} if may_merge(staff, each, course)),
                key=lambda each: (each.title, each.code),
            ),
            corrections.why_not_empty(session, course) is None,
            corrections.why_not_deleted(session, staff, course) is None,
            corrections.may_rename(staff, course),
            sorted({*this_year, terms.current_term(session), *terms_with_courses(session)}),
            sorted(filter(staff.oversees, {"", *departments.known(session)})),
        )
