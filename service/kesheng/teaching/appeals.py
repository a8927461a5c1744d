"""The figures of a course that its teacher can dispute, each as it stands."""

from kesheng import ratings
from kesheng.accounts.staff import Staff
from kesheng.opinion.grade import Summary
from kesheng.ratings.peers import Place
from kesheng.ratings.results import Place as RatedPlace
from kesheng.store.analysis_schema import RatingRow
from kesheng.store.database import Database
from kesheng.store.schema import LessonState
from kesheng.teaching.course_report import CourseReport, course_report
from kesheng.teaching.ranking import term_course
from kesheng.teaching.threads import Subject


def disputable(database: Database, staff: Staff, course_id: str) -> list[Subject]:
    """None holds a count of votes, from which a later withdrawal could be read."""
    report = course_report(database, staff, course_id)
    placed = term_course(database, staff, course_id)
    course = _placed(
        _scored(Subject(about="course"), report.summary), placed.place if placed else None
    )
    return [course, *_questionnaire(database, course_id), *reversed(_lessons(report))]


def _questionnaire(database: Database, course_id: str) -> list[Subject]:
    with database.reading() as session:
        rating = session.get(RatingRow, course_id)
    if rating is None:
        return []
    result = ratings.OwnResults.model_validate(rating.results).terms[0]
    return [_placed(Subject(about="questionnaire", score=result.score), result.place)]


def _lessons(report: CourseReport) -> list[Subject]:
    """Neither a trial nor the teacher's own file could ever count."""
    counted = dict(report.counted_lines)
    return [
        _scored(
            Subject(about="lesson", key=it.id, title=it.title, is_counted=it in counted),
            counted.get(it, figures),
        )
        for it, figures in report.lines
        if it.state is LessonState.CLOSED and not (it.is_trial or it.self_reported)
    ]


def _scored(subject: Subject, figures: Summary) -> Subject:
    return subject.model_copy(
        update={"score": figures.score, "is_provisional": figures.provisional}
    )


def _placed(subject: Subject, place: Place | RatedPlace | None) -> Subject:
    if place is None:
        return subject
    return subject.model_copy(update={"place": (place.rank, place.of), "band": place.band})
