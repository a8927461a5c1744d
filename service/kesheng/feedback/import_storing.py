"""An imported lesson is stored a little at a time, and is hidden until its import is whole."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from kesheng.accounts import tasks
from kesheng.accounts.tokens import digest
from kesheng.cases.from_files import is_about
from kesheng.cases.history import Subject
from kesheng.classroom.comment_files import WrittenComment
from kesheng.courses.catalogue import course_for
from kesheng.feedback import lessons, snapshots
from kesheng.feedback.closing import file_flagged
from kesheng.feedback.import_plan import Part
from kesheng.feedback.imports import COMMENTS_AT_A_TIME
from kesheng.feedback.readings import review_of
from kesheng.feedback.referrals import review_for_teacher
from kesheng.feedback.standings import forget_standings
from kesheng.opinion.comment import Comment
from kesheng.school_model import pins
from kesheng.school_model.readers import Choice
from kesheng.settings import Settings
from kesheng.store.case_schema import CaseEntryRow, CaseKind, CaseRow, Event
from kesheng.store.locks import get_row
from kesheng.store.schema import (
    CommentRow,
    LessonRow,
    LessonState,
    Review,
    Status,
    random_id,
    utc_now,
)

# No job runs for longer, so the one that was storing a lesson which is still hidden has died.
ABANDONED_AFTER = timedelta(hours=1)


class Stored(NamedTuple):
    lesson_id: str
    part: Part
    comment_ids: dict[str, list[str]]  # by their text
    has_flags: bool
    choice: Choice  # of the model that read it
    may_pin: bool


def store_hidden(
    task: tasks.Task,
    settings: Settings,
    part: Part,
    said: Sequence[WrittenComment],
    readings: Sequence[Comment],
    checksums: Sequence[str],
    choice: Choice,
) -> Stored:
    comments = _comments(said, readings)
    tally, sizes = snapshots.count(comments), [each.class_size or 0 for each in part.classes]
    comment_ids = defaultdict(list)
    with task.database.writing_in_bulk() as session:
        course = course_for(session, task.staff, part.course.id)
        lesson = lessons.add_lesson(session, settings, course, task.options["title"])
        lesson.imported, lesson.self_reported = True, task.staff.teaches(course)
        lesson.importer_id = task.staff.user_id
        lesson.state, lesson.read_by = LessonState.CLOSED, readings[0].model_version
        lesson.received, lesson.tally = len(comments), tally
        lesson.class_size = sum(sizes) if all(sizes) else None
        lesson.is_hidden, lesson.closes_at = True, utc_now() + ABANDONED_AFTER
        lesson.request_digest = " ".join(checksums)
        lesson.import_id = None if task.options["course_id"] else task.id
        snapshots.sum_up(lesson)
    for comment in comments:
        comment.lesson_id = lesson.id
        comment_ids[(comment.reading or {})["text"]].append(comment.receipt_digest)
    for at in range(0, len(comments), COMMENTS_AT_A_TIME):
        with task.database.writing_in_bulk() as session:
            current = get_row(session, LessonRow, lesson.id)
            if current is None or current.closes_at <= utc_now():
                raise tasks.Outdated
            session.add_all(comments[at : at + COMMENTS_AT_A_TIME])
    has_flags = any(each.review for each in comments)
    return Stored(lesson.id, part, comment_ids, has_flags, choice, pins.may_pin(lesson))


def reveal(session: Session, stored: Sequence[Stored]) -> None:
    """Only a lesson with a case costs statements of its own, as there may be thousands."""
    is_stored = LessonRow.id.in_([each.lesson_id for each in stored])
    unexpired = update(LessonRow).where(is_stored, LessonRow.closes_at > utc_now())
    shown = unexpired.values(is_hidden=False, closes_at=utc_now()).returning(LessonRow.course_id)
    course_ids = session.scalars(shown).all()
    if len(course_ids) < len(stored):
        raise tasks.Outdated
    by_choice = {(it.choice.term, it.choice.model.reader.version, it.may_pin): it for it in stored}
    for each in by_choice.values():
        if not each.choice.stands(session):
            raise tasks.Outdated
        if each.may_pin:
            pins.pin(session, each.choice.term, each.choice.model)
    loose = _loose_statements(session, {each.part.course.term for each in stored})
    for each in stored:
        for text in each.comment_ids.keys() & loose.keys():
            _take_over_cases(session, each.part, each.comment_ids[text], loose[text])
        if each.has_flags:
            file_flagged(session, session.get_one(LessonRow, each.lesson_id))
    forget_standings(session, course_ids)


def _comments(said: Sequence[WrittenComment], readings: Sequence[Comment]) -> list[CommentRow]:
    # Sorted by their random ids, so that the order of the file is lost.
    ids = [digest(random_id()) for _ in readings]
    sizes = Counter(each.respondent for each in said)
    shared = {respondent: random_id() for respondent, size in sizes.items() if size > 1}
    return [
        CommentRow(
            receipt_digest=key,
            respondent=shared.get(written.respondent),
            status=Status.DONE,
            held=False,
            released=True,
            reading=reading.model_dump(mode="json"),
            review=review_of(reading),
            asks=written.asks,
        )
        for key, written, reading in sorted(zip(ids, said, readings, strict=True))
    ]


def _loose_statements(session: Session, terms: set[str]) -> dict[str, list[CaseEntryRow]]:
    """Find those of rows that were left out, and of imports that were replaced or undone."""
    is_in_a_lesson = exists().where(
        CommentRow.receipt_digest == CaseEntryRow.comment_id,
        CommentRow.lesson.has(is_hidden=False),
    )
    stated = select(CaseEntryRow).filter_by(event=Event.STATEMENT).join(CaseRow)
    by_text = defaultdict(list)
    for entry in session.scalars(stated.where(CaseRow.term.in_(terms), ~is_in_a_lesson)):
        by_text[entry.text].append(entry)
    return by_text


def _take_over_cases(
    session: Session, part: Part, comment_ids: Sequence[str], entries: list[CaseEntryRow]
) -> None:
    """Put comments in the cases that their words have already, and take those off `entries`."""
    subject = Subject.of(part.course, "")
    cases = {entry: session.get_one(CaseRow, entry.case_id) for entry in entries}
    own = [
        entry
        for entry, case in cases.items()
        if any(is_about(case, group.rated, subject) for group in part.groups)
    ]
    for comment_id, entry in zip(comment_ids, own, strict=False):
        comment, case = session.get_one(CommentRow, comment_id), cases[entry]
        with snapshots.recounting(session, comment.lesson, [comment]):
            # Staff may have decided on it.
            if earlier := entry.comment_id and session.get(CommentRow, entry.comment_id):
                comment.review, comment.is_raised = earlier.review, earlier.is_raised
            elif case.kind is not CaseKind.REPORT and comment.review is not Review.REFERRED:
                comment.is_raised = case.kind is CaseKind.RAISED
                comment.review = review_for_teacher(comment, case)
            comment.case_id, entry.comment_id = case.id, comment_id
        snapshots.sum_up(comment.lesson)
        entries.remove(entry)
