"""A teacher whom a timetable adds to a class gets its roster and its lasting code."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.courses import lasting_codes, rosters
from kesheng.courses.timetable_changes import Course, CourseChange, Group
from kesheng.courses.timetable_matching import Key, key_of
from kesheng.store.roster_schema import RosterRow
from kesheng.store.schedule_schema import LastingCodeRow
from kesheng.store.schema import CourseRow


def heirs_of(stored: Iterable[Course], changes: Sequence[CourseChange]) -> list[tuple[str, str]]:
    """Pair the id of each stored course with that of each one that is added to its class.

    Without a section, a row may be one more class of the subject, unless one replaces one.
    """
    added = _by_class(each.record for each in changes if not each.before)
    replaced_ids = {each.record.id for each in changes if each.group is Group.REPLACED}
    sources = _by_class(
        each
        for each in stored
        if each.is_in_timetable and (each.section or each.id in replaced_ids)
    )
    return [
        (source.id, heir.id)
        for key, heirs in added.items()
        if key.section or len(sources[key]) == len(heirs) == 1
        for source in sources[key]
        for heir in heirs
    ]


def pass_on(session: Session, heirs: Sequence[tuple[str, str]]) -> None:
    with_roster = set(session.scalars(select(RosterRow.course_id))) if heirs else ()
    with_code = set(session.scalars(select(LastingCodeRow.course_id))) if heirs else ()
    for source_id, heir_id in heirs:
        if source_id in with_roster:
            rosters.pass_on(session, source_id, heir_id)
        if source_id in with_code:
            lasting_codes.pass_on(session, session.get_one(CourseRow, source_id), heir_id)


def copies_among(session: Session, course_ids: Collection[str]) -> set[str]:
    """Find those whose roster some other course has too, so that nothing is lost with them."""
    keys = session.execute(select(RosterRow.course_id, RosterRow.secret_key)).all()
    elsewhere = {key for course_id, key in keys if course_id not in course_ids}
    return {course_id for course_id, key in keys if course_id in course_ids and key in elsewhere}


def _by_class(courses: Iterable[Course]) -> defaultdict[Key, list[Course]]:
    found = defaultdict(list)
    for course in courses:
        found[key_of(course._replace(teacher_id=None))].append(course)
    return found
