"""Which of students' words staff may read: released ones, after closing, from a whole group."""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import update
from sqlalchemy.orm import Session

from kesheng.feedback.pool import pooled_comments
from kesheng.feedback.readings import as_counted, by_respondent
from kesheng.feedback.snapshots import released_comments
from kesheng.opinion.aspect_list import Aspect
from kesheng.opinion.digest import Digest, digest
from kesheng.store.schema import CommentRow, LessonRow, Review


def lessons_comments(session: Session, lesson: LessonRow) -> Sequence[CommentRow]:
    """List them in random order."""
    return _readable(session.scalars(released_comments(lesson.id))) if lesson.shows_comments else []


def pools_comments(session: Session, course_id: str) -> Sequence[CommentRow]:
    return _readable(pooled_comments(session, course_id))


def is_on_show(session: Session, comment: CommentRow) -> bool:
    if comment.pool:
        return comment in pools_comments(session, comment.lesson.course_id)
    is_visible = comment.lesson.shows_comments and not comment.lesson.is_hidden
    return is_visible and comment.released and bool(_readable([comment]))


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


def _readable(comments: Iterable[CommentRow]) -> list[CommentRow]:
    """Empty answers are never listed, so a report is not missed among them."""
    return [each for each in comments if each.review is not Review.HIDDEN and as_counted(each).text]
