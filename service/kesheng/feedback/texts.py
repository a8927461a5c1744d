"""Which of students' words staff may read: released ones, after closing, from a whole group."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, select, update
from sqlalchemy.orm import Session

from kesheng.feedback.answers import released_answers
from kesheng.feedback.pool import pooled_comments
from kesheng.feedback.readings import IS_SETTLED, as_counted, by_respondent
from kesheng.feedback.snapshots import released_comments
from kesheng.opinion.aspect_list import Aspect
from kesheng.opinion.digest import Digest, digest
from kesheng.store.question_schema import QuestionRow
from kesheng.store.schema import CommentRow, LessonRow, Pool, Review


class LessonName(NamedTuple):
    id: str
    title: str
    opened_at: datetime
    is_imported: bool


class Found(NamedTuple):
    row: CommentRow
    course_id: str
    lesson: LessonName | None  # a pool names none


def lessons_comments(session: Session, lesson: LessonRow) -> Sequence[CommentRow]:
    """List them in random order."""
    return _readable(session.scalars(released_comments(lesson.id))) if lesson.shows_comments else []


def questions_answers(session: Session, question: QuestionRow) -> Sequence[CommentRow]:
    """List an open question's, in random order."""
    is_shown = question.is_open and question.shows_answers
    return _readable(session.scalars(released_answers(question.id))) if is_shown else []


def pools_comments(session: Session, course_id: str) -> Sequence[CommentRow]:
    return _readable(pooled_comments(session, course_id))


def comments_across(
    session: Session, lessons: ColumnElement[bool], wanted: ColumnElement[bool]
) -> Iterator[Found]:
    """Yield what these lessons' own pages list, the latest lesson first."""
    is_shown = LessonRow.shows_comments & ~LessonRow.is_hidden & CommentRow.released & IS_SETTLED
    is_shown &= CommentRow.question_id.is_(None)
    name = LessonRow.id, LessonRow.title, LessonRow.opened_at, LessonRow.imported
    named = _across(lessons & is_shown & wanted).add_columns(*name)
    in_order = LessonRow.opened_at.desc(), LessonRow.id, CommentRow.receipt_digest
    for row, course_id, *its_name in session.execute(named.order_by(*in_order)).all():
        if _is_readable(row):
            yield Found(row, course_id, LessonName(*its_name))


def pools_across(
    session: Session, courses: ColumnElement[bool], wanted: ColumnElement[bool]
) -> Iterator[Found]:
    """Yield what these courses' pools list, in an order that says nothing of the lessons.

    Leave out none of a course's lessons, or what is missing would be known as that lesson's.
    """
    pooled = _across(courses & (CommentRow.pool == Pool.RELEASED) & wanted)
    for row, course_id in session.execute(pooled.order_by(CommentRow.receipt_digest)).all():
        if _is_readable(row):
            yield Found(row, course_id, None)


def is_on_show(session: Session, comment: CommentRow) -> bool:
    if comment.pool:
        return comment in pools_comments(session, comment.lesson.course_id)
    is_shown = (
        session.get_one(QuestionRow, comment.question_id).shows_answers
        if comment.question_id
        else comment.lesson.shows_comments
    )
    is_visible = is_shown and not comment.lesson.is_hidden
    return is_visible and comment.released and _is_readable(comment)


def digest_of(comments: Iterable[CommentRow], aspects: Mapping[str, Aspect]) -> Digest:
    return digest(
        (list(map(as_counted, said)) for said in by_respondent(comments).values()), aspects
    )


def keep_digest(session: Session, as_read: LessonRow, made: Digest) -> None:
    """Store it for the next reader, unless a comment changed while it was being made."""
    same = update(LessonRow).filter_by(
        id=as_read.id, revision=as_read.revision, shows_comments=True
    )
    session.execute(same.values(digest=made.model_dump(mode="json")))


def _across(where: ColumnElement[bool]) -> Select[CommentRow, str]:
    return select(CommentRow, LessonRow.course_id).join(CommentRow.lesson).where(where)


def _readable(comments: Iterable[CommentRow]) -> list[CommentRow]:
    return list(filter(_is_readable, comments))


def _is_readable(comment: CommentRow) -> bool:
    """Empty answers are never listed, so a report is not missed among them."""
    return comment.review is not Review.HIDDEN and bool(as_counted(comment).text)
