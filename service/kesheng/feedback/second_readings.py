"""A closed lesson's second reading: made beside its own, and then put in its place or erased."""

from collections.abc import Mapping, Sequence
from functools import partial

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from kesheng.feedback import snapshots
from kesheng.feedback.changes import changing
from kesheng.feedback.readings import flag_anew, has_vote
from kesheng.feedback.rereading import COMMENTS_AT_ONCE
from kesheng.feedback.standings import keep_standing
from kesheng.opinion.answers import read_answers
from kesheng.opinion.comment import Comment
from kesheng.opinion.questions import Asks
from kesheng.opinion.reader import OpinionReader
from kesheng.processes import at_low_priority
from kesheng.school_model import pins
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, LessonRow, LessonState

_SECOND_BY = CommentRow.second_reading["model_version"].as_string()


def read_some(database: Database, reader: OpinionReader, lesson_id: str) -> bool:
    """Store a few more second readings, and say whether the lesson needs more."""
    unread = _unread(lesson_id, reader.version)
    with database.reading() as session:
        rows = session.scalars(unread.limit(COMMENTS_AT_ONCE)).all()
    readings = at_low_priority(partial(_read, reader, rows))
    with database.writing_in_bulk() as session:
        lesson = get_row(session, LessonRow, lesson_id)
        term = pins.held(session, lesson.course.term) if lesson else None
        if not (lesson and lesson.can_be_reread and term and term.next_version == reader.version):
            return False
        if lesson.read_by == reader.version:  # another job has read it and switched it
            return False
        lesson.reread_by, lesson.second_snapshot = "", None
        _store(session, lesson, unread, readings)
        if session.scalar(unread.limit(1)):
            return True
        lesson.reread_by = reader.version
        snapshots.sum_up_second(session, lesson)
        keep_standing(session, lesson.course_id)
        return False


def switch(database: Database, version: str, lesson_id: str) -> None:
    """Exchange the two readings. The earlier stands in its term's totals until all are switched."""
    second = select(CommentRow).filter_by(lesson_id=lesson_id).where(version == _SECOND_BY)
    with database.writing_in_bulk() as session:
        lesson = get_row(session, LessonRow, lesson_id)
        if not (lesson and lesson.state is LessonState.CLOSED):
            return
        if lesson.reread_by != version or lesson.read_by == version:
            return
        for comment in session.scalars(second):
            comment.reading, comment.second_reading = comment.second_reading, comment.reading
            comment.has_vote = has_vote(comment)
        lesson.snapshot, lesson.second_snapshot = lesson.second_snapshot, lesson.snapshot
        lesson.read_by, lesson.tally, lesson.digest = version, None, None
        lesson.revision += 1
        if lesson.shows_comments:
            snapshots.tally(session, lesson)
        keep_standing(session, lesson.course_id)


def erase(database: Database, lesson_id: str) -> None:
    with database.writing_in_bulk() as session:
        lesson = get_row(session, LessonRow, lesson_id)
        term = pins.held(session, lesson.course.term) if lesson else None
        if lesson and not (term and term.next_version):  # or the office has started anew
            own = update(CommentRow).filter_by(lesson_id=lesson_id)
            session.execute(own.values(second_reading=None))
            lesson.reread_by, lesson.second_snapshot = None, None
            keep_standing(session, lesson.course_id)


def _unread(lesson_id: str, version: str) -> Select[CommentRow]:
    own = select(CommentRow).filter_by(lesson_id=lesson_id).where(CommentRow.reading.is_not(None))
    return own.where(_SECOND_BY.is_distinct_from(version))


def _read(reader: OpinionReader, rows: Sequence[CommentRow]) -> dict[str, Comment]:
    texts = [(row.reading or {})["text"] for row in rows]
    readings = read_answers(reader, texts, [Asks(row.asks) if row.asks else None for row in rows])
    return dict(zip((row.receipt_digest for row in rows), readings, strict=True))


def _store(
    session: Session, lesson: LessonRow, unread: Select[CommentRow], readings: Mapping[str, Comment]
) -> None:
    """What only this model flags is filed now: it must not depend on the office's decision.

    Were it to leave with the switch, too, its teacher would know that it was not withdrawn.
    """
    for comment in session.scalars(unread.where(CommentRow.receipt_digest.in_(readings))).all():
        first, second = Comment.model_validate(comment.reading), readings[comment.receipt_digest]
        if first.text != second.text:  # its author has corrected it
            continue
        # A case reads the flags of whichever reading is in use.
        flags = {"concerns": tuple(dict.fromkeys((*first.concerns, *second.concerns)))}
        if flags["concerns"] != first.concerns:
            with changing(session, lesson, comment):
                comment.reading = first.model_copy(update=flags).model_dump(mode="json")
                flag_anew(comment, second)
        comment.second_reading = second.model_copy(update=flags).model_dump(mode="json")
