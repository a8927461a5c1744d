"""Comments from a file, as a lesson of their own: among live ones, they would unmask the rest.

The lesson is stored a little at a time, and is hidden until all of it is there.
"""

from collections.abc import Sequence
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
from kesheng.classroom.comment_files import comments_in
from kesheng.courses.catalogue import course_for, find_course
from kesheng.errors import Conflict, TooLarge
from kesheng.feedback import lessons, snapshots
from kesheng.feedback.closing import file_flagged
from kesheng.feedback.limits import MAX_COMMENTS_PER_LESSON, MAX_TEXT_CHARACTERS
from kesheng.feedback.readings import review_of
from kesheng.feedback.standings import keep_standing
from kesheng.opinion.comment import Comment
from kesheng.opinion.reader import OpinionReader
from kesheng.processes import at_low_priority
from kesheng.school_model.files import reader_in_use
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, LessonRow, LessonState, Status, random_id, utc_now

IMPORT = jobs.Kind("import_comments")

MAX_IMPORT_CHARACTERS = 1_000_000  # a full lesson of long comments, and some minutes of reading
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
    """Return the task's id. Its outcome has the `lesson_id`."""
    find_course(database, staff, course_id)
    title = checked_name(title, required=False) or checked_name(Path(file_name).stem)
    options = {"course_id": course_id, "file_name": file_name, "title": title, "column": column}
    return tasks.start(database, staff, IMPORT, file, **options)


def import_comments(task: tasks.Task, settings: Settings) -> None:
    reader = at_low_priority(partial(reader_in_use, settings))  # for the threads that it starts
    database, readings = task.database, _read_file(task, reader)
    with database.writing() as session:
        course = course_for(session, task.staff, task.options["course_id"])
        lesson = lessons.add_lesson(session, settings, course, task.options["title"])
        lesson.imported, lesson.self_reported = True, task.staff.teaches(course)
        lesson.state, lesson.read_by = LessonState.CLOSED, reader.version
        lesson.received = len(readings)
        lesson.is_hidden, lesson.closes_at = True, utc_now() + ABANDONED_AFTER
    # Sorted by their random ids, so that the order of the file is lost.
    ids = [digest(random_id()) for _ in readings]
    comments = [
        CommentRow(
            receipt_digest=key,
            lesson_id=lesson.id,
            status=Status.DONE,
            held=False,
            released=True,
            reading=reading.model_dump(mode="json"),
            review=review_of(reading),
        )
        for key, reading in sorted(zip(ids, readings, strict=True))
    ]
    tally = snapshots.count(comments)
    for at in range(0, len(comments), COMMENTS_AT_A_TIME):
        with database.writing_in_bulk() as session:
            _unexpired(session, lesson.id).closes_at = utc_now() + ABANDONED_AFTER
            session.add_all(comments[at : at + COMMENTS_AT_A_TIME])
    with task.finishing(lesson_id=lesson.id) as session:
        lesson = _unexpired(session, lesson.id)
        lesson.is_hidden, lesson.closes_at, lesson.tally = False, utc_now(), tally
        snapshots.sum_up(lesson)
        file_flagged(session, lesson)
        keep_standing(session, lesson.course_id)
        audit.record(session, task.staff, audit.Action.IMPORT_COMMENTS, lesson)


def undo_import(database: Database, staff: Staff, lesson_id: str) -> str:
    """Return the course's id. Its cases stay, and no teacher can undo the office's import."""
    with database.writing() as session:
        lesson = lessons.lesson_for(session, staff, lesson_id)
        if not lesson.imported:
            raise Conflict("Only an imported lesson can be deleted.")
        if staff.teaches(lesson.course) and not lesson.self_reported:
            raise Conflict("The quality office entered this, and only it can change it.")
        audit.record(session, staff, audit.Action.DELETE, lesson)
        lesson.is_hidden, lesson.closes_at, lesson.snapshot = True, utc_now(), None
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


def _unexpired(session: Session, lesson_id: str) -> LessonRow:
    lesson = get_row(session, LessonRow, lesson_id)
    if lesson is None or lesson.closes_at <= utc_now():
        raise tasks.Outdated
    return lesson


def _read_file(task: tasks.Task, reader: OpinionReader) -> list[Comment]:
    texts = [comment.text for comment in comments_in(*task.file, column=task.options["column"])]
    _check_size(texts)
    readings: list[Comment] = []
    for at in range(0, len(texts), COMMENTS_AT_A_TIME):
        some = reader.read_many(texts[at : at + COMMENTS_AT_A_TIME])
        at_low_priority(partial(readings.extend, some))
        task.report(READING_SHARE * len(readings) / len(texts))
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
