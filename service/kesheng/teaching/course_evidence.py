"""All that is known of one course: its lessons, its questionnaires and its lectures."""

from typing import NamedTuple, Self

from kesheng.accounts.staff import Staff
from kesheng.lectures.library import list_lectures
from kesheng.lectures.progress import Lecture
from kesheng.opinion.aspects import Aspects
from kesheng.store.database import Database
from kesheng.teaching.course_advice import Advice, advice
from kesheng.teaching.course_ratings import Questionnaire, questionnaires
from kesheng.teaching.course_report import CourseReport
from kesheng.teaching.ranking import TermCourse, term_course


class Evidence(NamedTuple):
    report: CourseReport
    placed: TermCourse | None
    advice: list[Advice]
    questionnaires: list[Questionnaire]
    lectures: list[Lecture]

    def to_pass_on(self) -> Self:
        """Leave out what only the teacher sees: own questionnaires and private recordings."""
        official = [each for each in self.questionnaires if not each.own_analysis_id]
        lectures = [each for each in self.lectures if not each.private]
        return self._replace(questionnaires=official, lectures=lectures)


def evidence_of(
    database: Database, aspects: Aspects, staff: Staff, report: CourseReport
) -> Evidence:
    return Evidence(
        report,
        term_course(database, staff, report.course.id),
        advice(report.counted, aspects),
        questionnaires(database, aspects, staff, report),
        list_lectures(database, staff, report.course.id),
    )
