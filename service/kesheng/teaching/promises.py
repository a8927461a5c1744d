"""A course's replies as staff read them, and whether each promised change worked."""

from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import joinedload

from kesheng.accounts.staff import Staff
from kesheng.courses.catalogue import course_for
from kesheng.feedback import answers
from kesheng.opinion.topics import QUESTIONS
from kesheng.store.database import Database
from kesheng.store.reply_schema import ReplyRow
from kesheng.store.schema import LessonRow
from kesheng.teaching.follow_ups import Lessons, Progress, lessons_by_course, progress, total
from kesheng.teaching.improvement import Complaints, Verdict, verdict

PROMISES_ON_A_LATER_LESSON = 3


class Outcome(NamedTuple):
    """All of it comes from released figures."""

    days: Progress  # empty if the promise follows no aspect or fault
    noticed: int  # in the lessons since, as far as a group did in each
    yes: int
    no: int

    @property
    def before(self) -> Complaints:
        return total(self.days.before.values())

    @property
    def after(self) -> Complaints:
        return total(self.days.after.values())

    @property
    def verdict(self) -> Verdict:
        before, after = (list(side.values()) for side in self.days)
        said = verdict(before, after, self.yes, self.no)
        return "no change" if said == "worse" else said  # the counts beside it say the rest


class Replied(NamedTuple):
    row: ReplyRow
    outcome: Outcome | None  # if it is a promise


def of_course(database: Database, staff: Staff, course_id: str) -> list[Replied]:
    """List them, the latest first."""
    with database.reading() as session:
        course = course_for(session, staff, course_id)
        own = select(ReplyRow).filter_by(course_id=course.id).order_by(ReplyRow.made_at.desc())
        loaded = own.options(joinedload(ReplyRow.lesson), joinedload(ReplyRow.question))
        rows = session.scalars(loaded).all()
        has_promises = any(row.change for row in rows)
        lessons = lessons_by_course(session, [course])[course.id] if has_promises else []
        return [Replied(row, _outcome(row, lessons) if row.change else None) for row in rows]


def of_lesson(database: Database, staff: Staff, lesson: LessonRow) -> list[Replied]:
    """List the replies to it, and then the latest promises that it was to keep."""
    replies = of_course(database, staff, lesson.course_id)
    earlier = [it for it in replies if it.outcome and it.row.made_at < lesson.opened_at]
    own = [it for it in replies if it.row.lesson_id == lesson.id]
    return own + earlier[:PROMISES_ON_A_LATER_LESSON]


def _outcome(row: ReplyRow, lessons: Lessons) -> Outcome:
    followed = lessons if row.point and row.point not in QUESTIONS else []
    since = (shown for lesson, shown in followed if lesson.opened_at >= row.made_at)
    question = row.question
    is_counted = question and not question.is_removed and question.lesson.counts_for_course
    told = answers.figures(question) if question and is_counted else None
    return Outcome(
        progress(followed, row.point, row.made_at),
        sum(shown.improvements.get(row.point, 0) for shown in since),
        *((told.counts["yes"], told.counts["no"]) if told else (0, 0)),
    )
