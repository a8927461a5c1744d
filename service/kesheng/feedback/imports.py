"""Comments from a file, as a lesson of their own: among live ones, they would unmask the rest.

The lesson is stored a little at a time, and is hidden until all of it is there.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from pathlib import Path

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.accounts import audit, tasks
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import Staff
from kesheng.accounts.tokens import digest
from kesheng.caps import tighter_caps
from kesheng.classroom.comment_files import CommentFile, WrittenComment, comments_in
from kesheng.courses.catalogue import course_for, find_course
from kesheng.errors import Conflict, TooLarge
from kesheng.feedback import lessons, snapshots
from kesheng.feedback.closing import file_flagged
from kesheng.feedback.limits import MAX_COMMENTS_PER_LESSON, MAX_TEXT_CHARACTERS
from kesheng.feedback.readings import TEXT, review_of
from kesheng.feedback.standings import keep_standing
from kesheng.opinion.answers import read_answers
from kesheng.opinion.comment import Comment
from kesheng.opinion.reader import OpinionReader
from kesheng.processes import at_low_priority
from kesheng.school_model.files import reader_in_use
from kesheng.settings import Settings
from kesheng.store.case_schema import CaseEntryRow, Event
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import (
    CommentRow,
    LessonRow,
    LessonState,
    Status,
    TaskRow,
    random_id,
    utc_now,
)
from kesheng.tables.account import Use

IMPORT = jobs.Kind("import_comments")

MAX_IMPORT_CHARACTERS = 1_000_000  # a full lesson of long comments, and some minutes of reading
MAX_FILE_MEMORY_MB, MAX_FILE_CPU_S = 512, 120  # to find the comments; the model needs more
COMMENTS_AT_A_TIME = 100  # in one transaction of about 20 ms
READING_SHARE = 0.9  # of the whole work, roughly
# If it is still hidden by then, the job that was storing the lesson must have died.
ABANDONED_AFTER = timedelta(minutes=10)


def start(
    database: Database,
    staff: Staff,
    course_id: str,
    file_name: str,
    file: bytes,
    title: str = "",
    column: str | None = None,
) -> str:
    """Return the task's id. Its outcome has the `lesson_id` and the `account`."""
    staff.require_charge_of(find_course(database, staff, course_id))
    title = checked_name(title, required=False) or checked_name(Path(file_name).stem)
    options = {"course_id": course_id, "file_name": file_name, "title": title, "column": column}
    return tasks.start(database, staff, IMPORT, file, **options)


def import_comments(task: tasks.Task, settings: Settings) -> None:
    with tighter_caps(MAX_FILE_MEMORY_MB, MAX_FILE_CPU_S):
        database, (said, account) = task.database, _read_file(task)
    reader = at_low_priority(partial(reader_in_use, settings))  # for the threads that it starts
    readings = _read_comments(task, reader, said)
    with database.writing() as session:
        course = course_for(session, task.staff, task.options["course_id"])
        lesson = lessons.add_lesson(session, settings, course, task.options["title"])
        lesson.imported, lesson.self_reported = True, task.staff.teaches(course)
        lesson.state, lesson.read_by = LessonState.CLOSED, reader.version
        lesson.received = len(readings)
        lesson.is_hidden, lesson.closes_at = True, utc_now() + ABANDONED_AFTER
    # Sorted by their random ids, so that the order of the file is lost.
    ids = [digest(random_id()) for _ in readings]
    sizes = Counter(each.respondent for each in said)
    shared = {respondent: random_id() for respondent, size in sizes.items() if size > 1}
    comments = [
        CommentRow(
            receipt_digest=key,
            lesson_id=lesson.id,
            respondent=shared.get(written.respondent),
            status=Status.DONE,
            held=False,
            released=True,
            reading=reading.model_dump(mode="json"),
            review=review_of(reading),
        )
        for key, written, reading in sorted(zip(ids, said, readings, strict=True))
    ]
    tally = snapshots.count(comments)
    for at in range(0, len(comments), COMMENTS_AT_A_TIME):
        with database.writing_in_bulk() as session:
            _unexpired(session, lesson.id).closes_at = utc_now() + ABANDONED_AFTER
            session.add_all(comments[at : at + COMMENTS_AT_A_TIME])
    earlier = task.options.get("earlier", {})  # the outcome of an import that this one replaces
    replaced = earlier.get("lesson_id")
    with database.reading() as session:
        case_ids = [*earlier.get("case_ids", ()), *_cases_of(session, replaced)]
    outcome = {"lesson_id": lesson.id, "account": asdict(account), "case_ids": case_ids}
    with task.finishing(b"", is_changeable=bool(account.columns), **outcome) as session:
        if replaced:
            _take_down(session, task.staff, replaced)
        lesson = _unexpired(session, lesson.id)
        lesson.is_hidden, lesson.closes_at, lesson.tally = False, utc_now(), tally
        _take_over_cases(session, lesson, {*case_ids, *_cases_of(session, replaced)})
        snapshots.sum_up(lesson)
        file_flagged(session, lesson)
        keep_standing(session, lesson.course_id)
        audit.record(session, task.staff, audit.Action.IMPORT_COMMENTS, lesson)
    if replaced:
        erase_hidden_lesson(database, replaced)
        database.scrub()


def may_undo(staff: Staff, lesson: LessonRow) -> bool:
    return lesson.imported and (lesson.self_reported or not staff.teaches(lesson.course))


def undo_import(database: Database, staff: Staff, lesson_id: str) -> str:
    """Return the course's id. Its cases stay, and no teacher can undo the office's import."""
    with database.writing() as session:
        lesson = _take_down(session, staff, lesson_id)
        keep_standing(session, lesson.course_id)
    erase_hidden_lesson(database, lesson_id)
    database.scrub()
    return lesson.course_id


def erase_hidden_lesson(database: Database, lesson_id: str) -> None:
    some = select(CommentRow.receipt_digest).filter_by(lesson_id=lesson_id)
    while True:
        with database.writing_in_bulk() as session:
            lesson = get_row(session, LessonRow, lesson_id)
            if lesson is None or not lesson.is_hidden:
                return
            lesson.closes_at = min(lesson.closes_at, utc_now())  # so that no job goes on with it
            if ids := session.scalars(some.limit(COMMENTS_AT_A_TIME)).all():
                session.execute(delete(CommentRow).where(CommentRow.receipt_digest.in_(ids)))
            else:
                session.delete(lesson)


def _take_down(session: Session, staff: Staff, lesson_id: str) -> LessonRow:
    """Hide an imported lesson, which is then erased, and erase its file if that is still kept."""
    made, changes = TaskRow.outcome["lesson_id"], TaskRow.options["earlier", "lesson_id"]
    is_its = (made.as_string() == lesson_id) | (
        (changes.as_string() == lesson_id) & (TaskRow.status == Status.FAILED)
    )
    tasks.erase_changeable(session, is_its)
    lesson = lessons.lesson_for(session, staff, lesson_id)
    if not lesson.imported:
        raise Conflict("Only an imported lesson can be deleted.")
    if not may_undo(staff, lesson):
        raise Conflict("The quality office entered this, and only it can change it.")
    audit.record(session, staff, audit.Action.DELETE, lesson)
    lesson.is_hidden, lesson.closes_at, lesson.snapshot = True, utc_now(), None
    return lesson


def _cases_of(session: Session, lesson_id: str | None) -> list[str]:
    case_ids = session.scalars(select(CommentRow.case_id).filter_by(lesson_id=lesson_id).distinct())
    return list(filter(None, case_ids))


def _take_over_cases(session: Session, lesson: LessonRow, case_ids: Collection[str]) -> None:
    """Put each comment in the case that an earlier reading of the file had for the same words."""
    stated = select(CaseEntryRow).filter_by(event=Event.STATEMENT)
    for entry in session.scalars(stated.where(CaseEntryRow.case_id.in_(case_ids))).all():
        same = select(CommentRow).filter_by(lesson_id=lesson.id, case_id=None)
        if comment := session.scalar(same.where(entry.text == TEXT).limit(1)):
            with snapshots.recounting(session, lesson, [comment]):
                if earlier := session.get(CommentRow, entry.comment_id):
                    # Staff may have decided on it.
                    comment.review, comment.is_raised = earlier.review, earlier.is_raised
                comment.case_id, entry.comment_id = entry.case_id, comment.receipt_digest


def _unexpired(session: Session, lesson_id: str) -> LessonRow:
    lesson = get_row(session, LessonRow, lesson_id)
    if lesson is None or lesson.closes_at <= utc_now():
        raise tasks.Outdated
    return lesson


def _read_file(task: tasks.Task) -> CommentFile:
    options = task.options
    uses = {int(number): Use(use) for number, use in options.get("uses", {}).items()}
    read = comments_in(
        *task.file,
        column=options["column"],
        uses=uses,
        sheet=options.get("sheet"),
        hidden_rows=options.get("hidden_rows", False),
    )
    _check_size([comment.text for comment in read.comments])
    return read


def _read_comments(
    task: tasks.Task, reader: OpinionReader, said: Sequence[WrittenComment]
) -> list[Comment]:
    readings: list[Comment] = []
    for at in range(0, len(said), COMMENTS_AT_A_TIME):
        some = said[at : at + COMMENTS_AT_A_TIME]
        read = read_answers(reader, [each.text for each in some], [each.asks for each in some])
        at_low_priority(partial(readings.extend, read))
        task.report(READING_SHARE * len(readings) / len(said))
    return readings


def _check_size(texts: Sequence[str]) -> None:
    if len(texts) > MAX_COMMENTS_PER_LESSON:
        raise TooLarge("A lesson holds at most {limit:,} comments.", limit=MAX_COMMENTS_PER_LESSON)
    if len(longest := max(texts, key=len)) > MAX_TEXT_CHARACTERS:
        raise TooLarge(
            "The comment “{start}…” is over {limit:,} characters.",
            start=longest[:12],
            limit=MAX_TEXT_CHARACTERS,
        )
    if sum(map(len, texts)) > MAX_IMPORT_CHARACTERS:
        raise TooLarge(
            "An import holds at most {limit:,} characters. Split the file.",
            limit=MAX_IMPORT_CHARACTERS,
        )
