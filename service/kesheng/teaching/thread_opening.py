"""What an appeal or a follow-up can be opened about, and opening one."""

from collections.abc import Mapping
from typing import NamedTuple

from kesheng.accounts.staff import Staff
from kesheng.courses.catalogue import course_for
from kesheng.errors import BadInput
from kesheng.opinion.aspect_list import Aspect
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow
from kesheng.store.thread_schema import ThreadKind
from kesheng.teaching import appeals, follow_ups, threads
from kesheng.teaching.threads import Subject


class Choices(NamedTuple):
    course: CourseRow
    subjects: list[tuple[Subject, float | None]]  # a point has the share who complained of it


def choices(
    database: Database,
    aspects: Mapping[str, Aspect],
    staff: Staff,
    course_id: str,
    kind: ThreadKind,
) -> Choices:
    with database.reading() as session:
        course = course_for(session, staff, course_id)
        threads.require_opening(staff, course, kind)
        if kind is ThreadKind.FOLLOW_UP:
            return Choices(course, follow_ups.points(session, aspects, course))
    return Choices(course, [(it, None) for it in appeals.disputable(database, staff, course_id)])


def open_thread(
    database: Database, staff: Staff, offered: Choices, kind: ThreadKind, name: str, text: str
) -> str:
    """Return its id. The form gives only a subject's name, so no figure can be made up."""
    for subject, _share in offered.subjects:
        if subject.name == name:
            return threads.start(database, staff, offered.course.id, kind, subject, text)
    raise BadInput("Choose one of the options.")
