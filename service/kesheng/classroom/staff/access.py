"""Who may do what."""

from dataclasses import dataclass
from typing import Self

from sqlalchemy.orm import Session

from kesheng.errors import Forbidden, NotFound
from kesheng.store.analysis_queries import OUT_OF_SIGHT
from kesheng.store.analysis_schema import AnalysisRow
from kesheng.store.case_queries import CaseHead
from kesheng.store.look_ups import Tally
from kesheng.store.schema import CourseRow, LectureRow, LessonRow, Role, UserRow

OFFICE = (Role.ADMINISTRATOR, Role.OFFICER)


@dataclass(frozen=True)
class Staff:
    username: str
    name: str
    role: Role
    department: str = ""
    user_id: str | None = None  # None for an API token or the command line

    @classmethod
    def of(cls, user: UserRow) -> Self:
        return cls(user.username, user.name, user.role, user.department, user.id)

    @property
    def is_administrator(self) -> bool:
        return self.role is Role.ADMINISTRATOR

    @property
    def is_office(self) -> bool:
        return self.role in OFFICE

    @property
    def only_department(self) -> str | None:
        """The one department that an officer oversees, if not all."""
        return self.department if self.role is Role.OFFICER and self.department else None

    def teaches(self, course: CourseRow | Tally | CaseHead) -> bool:
        return self.user_id is not None and course.teacher_id == self.user_id

    def oversees(self, department: str) -> bool:
        return self.is_office and self.only_department in (None, department)

    def may_see(self, course: CourseRow | Tally) -> bool:
        return self.teaches(course) or self.oversees(course.department)

    def may_review(self, course: CourseRow | CaseHead) -> bool:
        """Officers teach too, and a report about their class must not reach them."""
        return self.oversees(course.department) and not self.teaches(course)

    def may_read(self, analysis: AnalysisRow) -> bool:
        """What a teacher uploads is theirs alone, whatever the asker's rank."""
        if analysis.course:
            return self.teaches(analysis.course)
        return self.oversees(analysis.department)

    def require(self, *roles: Role) -> None:
        if self.role not in roles:
            raise Forbidden("Your role does not allow this.")


COMMAND_LINE = Staff("(command line)", "(command line)", Role.ADMINISTRATOR)


def course_for(session: Session, staff: Staff, course_id: str) -> CourseRow:
    course = session.get(CourseRow, course_id)
    if course is None:
        raise NotFound("No course has this id.")
    if not staff.may_see(course):
        raise Forbidden("This is not one of your courses.")
    return course


def taught_course(session: Session, staff: Staff, course_id: str) -> CourseRow:
    course = course_for(session, staff, course_id)
    if not staff.teaches(course):
        raise Forbidden("Only the course's own teacher may see this.")
    return course


def analysis_for(session: Session, staff: Staff, analysis_id: str) -> AnalysisRow:
    analysis = session.get(AnalysisRow, analysis_id)
    if analysis is None or analysis.stage in OUT_OF_SIGHT:
        raise NotFound("No analysis has this id. It may have been replaced or deleted.")
    if not staff.may_read(analysis):
        raise Forbidden("This analysis is not yours to see.")
    return analysis


def lesson_for(session: Session, staff: Staff, lesson_id: str) -> LessonRow:
    lesson = session.get(LessonRow, lesson_id)
    if lesson is None:
        raise NotFound("No lesson has this id.")
    course_for(session, staff, lesson.course_id)
    return lesson


def lecture_for(session: Session, staff: Staff, lecture_id: str) -> LectureRow:
    lecture = session.get(LectureRow, lecture_id)
    if lecture is None:
        raise NotFound("No lecture has this id. It may have been deleted.")
    course_for(session, staff, lecture.course_id)
    return lecture
