"""The points that can be raised with a course, and what its lessons say of them since."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.feedback.snapshots import Snapshot, compared
from kesheng.opinion.aspect_list import Aspect
from kesheng.opinion.topics import ASPECT_OF, FAULTS, KNOWN_ASPECTS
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
        return total(self.before.values()).share if self.before else None

    @property
    def share_after(self) -> float | None:
        return total(self.after.values()).share if self.after else None


def points(
    session: Session, aspects: Mapping[str, Aspect], course: CourseRow
) -> list[tuple[Subject, float | None]]:
    """List what students complained of, with the share who did. The commonest comes first."""
    lessons = lessons_by_course(session, [course])[course.id]
    scored = [key for key, aspect in aspects.items() if aspect.scored]
    subjects = [
        *(Subject(about="aspect", key=key) for key in scored),
        *(
            Subject(about="topic", key=key)
            for key in FAULTS
            if FAULTS[key].aspect in (*scored, None)
        ),
    ]
    said = [(it, total(each for _at, each in _complaints(lessons, it.key))) for it in subjects]
    shares = [(subject, summed.share) for subject, summed in said if summed.complained]
    return [*sorted(shares, key=lambda each: -each[1]), (Subject(about="other"), None)]


def progress_of(session: Session, threads: Sequence[ThreadRow]) -> dict[str, Progress]:
    """Return it by the thread's id, for those about an aspect or a topic."""
    measured = [each for each in threads if subject_of(each).about in ("aspect", "topic")]
    lessons = lessons_by_course(session, {each.course for each in measured})
    return {
        each.id: progress(lessons[each.course_id], subject_of(each).key, each.opened_at)
        for each in measured
    }


def progress(lessons: Lessons, key: str, raised_at: datetime) -> Progress:
    """A day's lessons are one observation, or asking a class five times would make five."""
    found = Progress({}, {})
    for opened_at, said in _complaints(lessons, key):
        days = found.before if opened_at < raised_at else found.after
        day = opened_at.astimezone().date()
        days[day] = total([days[day], said]) if day in days else said
    return found


def lessons_by_course(session: Session, courses: Collection[CourseRow]) -> dict[str, Lessons]:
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


def _complaints(lessons: Lessons, key: str) -> Iterator[tuple[datetime, Complaints]]:
    """The key is an aspect's or a fault's. A lesson from before faults were counted has none."""
    for lesson, shown in lessons:
        of_aspect = Counter({it.aspect: it.negative + it.mixed for it in shown.aspects})
        aspect = ASPECT_OF.get(key) or key
        if key not in FAULTS:
            count, unseen = of_aspect[key], 0
        elif shown.faults is not None:
            count = shown.faults.get(key, 0)
            unseen = 0 if count else min(lesson.min_group - 1, of_aspect[aspect])
        else:
            continue
        others = of_aspect - Counter({aspect: count + unseen})
        students, listed = max(count + unseen, shown.opinions), (others[it] for it in KNOWN_ASPECTS)
        yield lesson.opened_at, Complaints(count, students, unseen, tuple(listed))


def total(days: Iterable[Complaints]) -> Complaints:
    complained, students, unseen, others = zip(*list(days) or [Complaints(0, 0)], strict=True)
    summed = tuple(map(sum, zip(*others, strict=True)))
    return Complaints(sum(complained), sum(students), sum(unseen), summed)
