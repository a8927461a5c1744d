"""Brings in one course's roster, or the office's file of many. The file is erased at the end."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.accounts import audit, tasks
from kesheng.accounts.staff import OFFICE, Staff
from kesheng.courses import rosters
from kesheng.courses.catalogue import find_course
from kesheng.courses.directory import Miss, directory_of
from kesheng.courses.roster_files import Enrolment, Listing, read_enrolments
from kesheng.courses.roster_matching import Matcher
from kesheng.courses.terms import parse_term
from kesheng.errors import BadInput, Message
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.roster_schema import RosterRow
from kesheng.store.schema import CourseRow, TaskRow
from kesheng.tables.account import Account
from kesheng.tables.notes import spans

IMPORT = jobs.Kind("import_rosters")

Enrolments = Mapping[Listing, Enrolment]


class _Misses:
    """These are the rows that no course got, by the class that they name and the reason."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str], tuple[Message, list[int]]] = {}

    def add(self, listing: Listing, enrolment: Enrolment, reason: Message) -> None:
        name = " · ".join(filter(None, (*listing[:3], listing.teacher, listing.staff_number)))
        self._found.setdefault((name, str(reason)), (reason, []))[1].extend(enrolment.rows)

    def stored(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "rows": spans(set(rows)), "reason": asdict(reason)}
            for (name, _), (reason, rows) in self._found.items()
        ]


def start_one(database: Database, staff: Staff, course_id: str, file_name: str, file: bytes) -> str:
    """Return the task's id. Its outcome has `students`, `kept_on`, `misses` and `account`."""
    with database.reading() as session:
        rosters.for_change(session, staff, course_id)
    return tasks.start(database, staff, IMPORT, file, file_name=file_name, course_id=course_id)


def start_many(database: Database, staff: Staff, term: str, file_name: str, file: bytes) -> str:
    """`term` is for rows that name none. The outcome has `courses`, `misses` and `account`."""
    staff.require(*OFFICE)
    return tasks.start(database, staff, IMPORT, file, file_name=file_name, term=parse_term(term))


def misses_of(task: TaskRow) -> list[dict[str, Any]]:
    misses = (task.outcome or {})["misses"]
    return [miss | {"reason": Message.from_dict(miss["reason"])} for miss in misses]


def import_rosters(task: tasks.Task, settings: Settings) -> None:
    enrolments, account = read_enrolments(*task.file, sheet=task.options.get("sheet"))
    task.report(0.5)
    work = _import_one if "course_id" in task.options else _import_many
    work(task, enrolments, account, settings.min_group)


def _import_one(task: tasks.Task, enrolments: Enrolments, account: Account, min_group: int) -> None:
    """A file of one class is taken at its sender's word. Of several, the course must be one."""
    course = find_course(task.database, task.staff, task.options["course_id"])
    is_one_class = len({listing._replace(group="") for listing in enrolments}) == 1
    matcher, numbers, misses = _matcher(task, enrolments, course.term), set(), _Misses()
    for listing, enrolment in enrolments.items():
        if is_one_class or matcher.may_mean(listing, course):
            numbers |= enrolment.numbers
        else:
            misses.add(listing, enrolment, Message.of("This is another course or class."))
    if not numbers:
        raise BadInput("The file lists several classes, and {title} is none.", title=course.title)
    with _finishing(task, account, misses) as session:
        size = len(rosters.enter(session, task.staff, course.id, numbers, min_group).students)
        row = session.get_one(TaskRow, task.id)
        row.outcome = {**(row.outcome or {}), "students": size, "kept_on": size - len(numbers)}


def _import_many(
    task: tasks.Task, enrolments: Enrolments, account: Account, min_group: int
) -> None:
    if not any(listing.code or listing.course for listing in enrolments):
        raise BadInput("The table needs the heading 课程代码 or 课程名称, beside 学号.")
    drafts, misses = [], _Misses()
    for course_id, own in _by_course(task, enrolments, misses).items():
        numbers = set().union(*(enrolments[listing].numbers for listing in own))
        try:
            rosters.check_size(len(numbers), min_group)
        except BadInput as error:
            for listing in own:
                misses.add(listing, enrolments[listing], error.message)
        else:
            drafts.append(rosters.draft(course_id, numbers))
    task.report(0.9)
    with _finishing(task, account, misses, courses=len(drafts)) as session:
        if drafts:
            _replace(session, drafts)
            subject = f"{task.options['file_name']}: {len(drafts)}"
            audit.record(session, task.staff, audit.Action.IMPORT_ROSTERS, subject)


def _by_course(
    task: tasks.Task, enrolments: Enrolments, misses: _Misses
) -> dict[str, list[Listing]]:
    matcher, listings = _matcher(task, enrolments, task.options["term"]), defaultdict(list)
    for listing, enrolment in enrolments.items():
        if isinstance(found := matcher.courses_of(listing), Message):
            misses.add(listing, enrolment, found)
            continue
        for course in found:
            if task.staff.may_review(course):
                listings[course.id].append(listing)
            else:
                miss = Miss.OWN_COURSE if task.staff.teaches(course) else Miss.NOT_OVERSEEN
                misses.add(listing, enrolment, Message(miss.value))
    return listings


def _matcher(task: tasks.Task, enrolments: Enrolments, usual_term: str) -> Matcher:
    with task.database.reading() as session:
        return Matcher(directory_of(session), enrolments, usual_term)


def _replace(session: Session, drafts: list[RosterRow]) -> None:
    ids = [each.course_id for each in drafts]
    courses = select(CourseRow.id).where(CourseRow.id.in_(ids)).order_by(CourseRow.id)
    if len(session.scalars(courses.with_for_update(key_share=True)).all()) < len(ids):
        raise tasks.Outdated
    session.execute(delete(RosterRow).where(RosterRow.course_id.in_(ids)))
    names = "course_id", "secret_key", "students"
    rows = [{name: getattr(each, name) for name in names} for each in drafts]
    session.execute(insert(RosterRow), [row | {"is_official": True} for row in rows])
    sizes = [{"id": each.course_id, "class_size": len(each.students)} for each in drafts]
    session.execute(update(CourseRow), [size | {"size_is_official": True} for size in sizes])


def _finishing(
    task: tasks.Task, account: Account, misses: _Misses, **outcome: Any
) -> AbstractContextManager[Session]:
    read = TypeAdapter(Account).dump_python(account, mode="json")
    return task.finishing(account=read, misses=misses.stored(), **outcome)
