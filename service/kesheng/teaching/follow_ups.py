"""The points that the office can raise with a course, and what its lessons say of them since."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.feedback.snapshots import Snapshot, compared
from kesheng.opinion.aspect_list import Aspect
from kesheng.opinion.topics import FAULTS
from kesheng.school_model.pins import compared_version
from kesheng.store.schema import CourseRow, LessonRow, LessonState
from kesheng.store.thread_schema import ThreadRow
from kesheng.teaching.improvement import Complaints, Verdict, verdict
from kesheng.teaching.threads import Subject, subject_of

Lessons = list[tuple[LessonRow, Snapshot]]  # the earliest first


class Progress(NamedTuple):
    before: dict[date, Complaints]
    after: dict[date, Complaints]

    @property
    def verdict(self) -> Verdict:
        return verdict(list(self.before.values()), list(self.after.values()))

    @property
    def share_before(self) -> float | None:
        return _total(self.before.values()).share if self.before else None

    @property
    def share_after(self) -> float | None:
        return _total(self.after.values()).share if self.after else None


def points(
    session: Session, aspects: Mapping[str, Aspect], course: CourseRow
) -> list[tuple[Subject, float | None]]:
    """List what students complained of, with the share who did. The commonest comes first."""
    lessons = _lessons(session, [course])[course.id]
    scored = [key for key, aspect in aspects.items() if aspect.scored]
    subjects = [
        *(Subject(about="aspect", key=key) for key in scored),
        *(
            Subject(about="topic", key=key)
            for key in FAULTS
            if FAULTS[key].aspect in (*scored, None)
        ),
    ]
    said = [(it, _total(each for _at, each in _complaints(lessons, it))) for it in subjects]
    shares = [(subject, total.share) for subject, total in said if total.complained]
    return [*sorted(shares, key=lambda each: -each[1]), (Subject(about="other"), None)]


def progress_of(session: Session, threads: Sequence[ThreadRow]) -> dict[str, Progress]:
    """Return it by the thread's id, for those about an aspect or a topic."""
    measured = [each for each in threads if subject_of(each).about in ("aspect", "topic")]
    lessons = _lessons(session, {each.course for each in measured})
    return {each.id: _progress(each, lessons[each.course_id]) for each in measured}


def _progress(thread: ThreadRow, lessons: Lessons) -> Progress:
    """A day's lessons are one observation, or asking a class five times would make five."""
    subject, progress = subject_of(thread), Progress({}, {})
    for opened_at, said in _complaints(lessons, subject):
        days = progress.before if opened_at < thread.opened_at else progress.after
        day = opened_at.astimezone().date()
        days[day] = _total([days.get(day, Complaints(0, 0)), said])
    return progress


def _lessons(session: Session, courses: Collection[CourseRow]) -> dict[str, Lessons]:
    """Return them by the course's id, as its term's model read them.

    An import is left out, since its date is not when the students spoke.
    """
    versions = {term: compared_version(session, term) for term in {it.term for it in courses}}
    found: dict[str, Lessons] = {course.id: [] for course in courses}
    closed = select(LessonRow).filter_by(state=LessonState.CLOSED, imported=False)
    counted = closed.where(LessonRow.course_id.in_(found), LessonRow.counts_for_course)
    for lesson in session.scalars(counted.order_by(LessonRow.opened_at)):
        if snapshot := compared(lesson, versions[lesson.course.term]):
            found[lesson.course_id].append((lesson, snapshot))
    return found


def _complaints(lessons: Lessons, subject: Subject) -> Iterator[tuple[datetime, Complaints]]:
    """A lesson from before faults were counted says nothing of one, and is left out."""
    for lesson, shown in lessons:
        if subject.about == "aspect":
            count = sum(it.negative + it.mixed for it in shown.aspects if it.aspect == subject.key)
            unseen = 0
        elif shown.faults is not None:
            count = shown.faults.get(subject.key, 0)
            unseen = 0 if count else lesson.min_group - 1
        else:
            continue
        yield lesson.opened_at, Complaints(count, max(count, shown.opinions), unseen)


def _total(days: Iterable[Complaints]) -> Complaints:
    return Complaints(*map(sum, zip((0, 0, 0), *days, strict=True)))
