"""Which of a lesson's words staff may read: released ones, after closing, from a whole group."""

from collections.abc import Callable, Sequence

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from kesheng.feedback.readings import IS_SETTLED, TEXT
from kesheng.feedback.snapshots import released_comments
from kesheng.opinion.digest import Digest, Point
from kesheng.store.schema import CommentRow, LessonRow, Review
from kesheng.text.masking import mask


def teachers_comments(
    session: Session, lesson: LessonRow, comment_id: str | None = None
) -> Sequence[CommentRow]:
    """List them all in random order, or just one. Those that await an officer are left out."""
    is_cleared = CommentRow.review.is_(None) | (CommentRow.review == Review.CLEARED)
    shown = released_comments(lesson.id).where(is_cleared)
    if comment_id is not None:
        shown = shown.filter_by(receipt_digest=comment_id)
    return session.scalars(shown).all() if is_readable(session, lesson) else []


def is_readable(session: Session, lesson: LessonRow) -> bool:
    readable = select(LessonRow.id).filter_by(id=lesson.id).where(has_a_group(lesson.min_group))
    return session.scalar(readable) is not None


def has_a_group(enough: int) -> ColumnElement[bool]:
    """Withdrawals have left a closed lesson a group. `enough` is its `min_group`, or more."""
    # A lesson's comments lie all over the disk, so no more are read than can make a group.
    some = (
        select(CommentRow.receipt_digest)
        .where(CommentRow.lesson_id == LessonRow.id, CommentRow.stands_for_respondent)
        .where(CommentRow.released, IS_SETTLED)
        .correlate(LessonRow)
        .limit(enough)
    )
    respondents = select(func.count()).select_from(some.subquery()).scalar_subquery()
    return respondents >= LessonRow.min_group


def drop_stale_quotes(session: Session, lesson: LessonRow) -> None:
    """Call it after a withdrawal. The counts stay, as their change would tell what one said."""
    if not lesson.digest:
        return
    remaining = session.scalars(released_comments(lesson.id).with_only_columns(TEXT)).all()

    def stays(quote: str) -> bool:
        words = quote.removesuffix("…")  # which ends a long one
        unmasked = max(words.split("*"), key=len)  # since masking every text would be slow
        return any(words in mask(text) for text in remaining if unmasked in text)

    kept = _quoting_only(stays, Digest.model_validate(lesson.digest))
    lesson.digest = kept.model_dump(mode="json") if is_readable(session, lesson) else None


def _quoting_only(stays: Callable[[str], bool], digest: Digest) -> Digest:
    def cleaned(point: Point) -> Point:
        return point.model_copy(update={"quotes": tuple(filter(stays, point.quotes))})

    sections = {
        name: tuple(point for point in map(cleaned, points) if point.quotes)
        for name, points in digest
        if isinstance(points, tuple)
    }
    return digest.model_copy(update=sections)
