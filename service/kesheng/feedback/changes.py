"""All that follows from a change to a comment: for its case, the figures, and what staff read."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.errors import NotFound
from kesheng.feedback import pool, referrals, snapshots, stuffing, texts
from kesheng.feedback.readings import as_counted
from kesheng.feedback.standings import keep_standing
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, LessonRow, LessonState, Review


def locked_comment(session: Session, comment_id: str) -> CommentRow | None:
    """Lock the comment's lesson, and then return the comment as it is by then."""
    lesson_id = session.scalar(select(CommentRow.lesson_id).filter_by(receipt_digest=comment_id))
    if lesson_id and get_row(session, LessonRow, lesson_id):
        return get_row(session, CommentRow, comment_id)
    return None


def locked_on_show(session: Session, comment_id: str) -> CommentRow:
    """Lock a comment that staff can read. Of any other, they are not told that it exists."""
    comment = locked_comment(session, comment_id)
    if comment is None or not texts.is_on_show(session, comment):
        raise NotFound("This comment is not there. It may have been withdrawn.")
    return comment


@contextmanager
def changing(session: Session, lesson: LessonRow, *comments: CommentRow) -> Iterator[None]:
    """Wrap every change to comments in this, with their lesson locked."""
    is_closed = lesson.state is LessonState.CLOSED
    on_show = [each for each in comments if lesson.shows_comments and not each.is_aside]
    released = [each for each in comments if each.released or each.is_sealed]
    counted = on_show if is_closed else released
    before = snapshots.tally(session, lesson) if on_show else None
    with snapshots.recounting(session, lesson, counted):
        yield
    followers = referrals.followers_of(session, comments)
    with snapshots.recounting(session, lesson, [each for each in followers if each.released]):
        for follower in followers:
            follower.review = Review.REFERRED
    for comment in (*comments, *followers):
        _describe(comment)
        referrals.file_in_case(session, comment)
    lesson.revision += 1
    if on_show:
        lesson.digest = None
        if lesson.tally != before:
            _restate(session, lesson)
    # A score comes from one model version, so a lesson that two have read waits to be reread.
    elif not is_closed and lesson.read_by is not None:
        _advance(session, lesson)
    pool.follow_change(session, lesson, (*comments, *followers))


def _describe(comment: CommentRow) -> None:
    """Note beside a comment's reading what the queries over a whole lesson need of it."""
    counted = as_counted(comment)
    comment.has_vote = counted.teaching != "neutral"
    comment.fingerprint = (
        None if comment.is_final else stuffing.fingerprint(comment.lesson, counted.text)
    )


def _advance(session: Session, lesson: LessonRow) -> None:
    released = snapshots.advance(session, lesson)
    if released and stuffing.notice(session, lesson, released):
        keep_standing(session, lesson.course_id)


def _restate(session: Session, lesson: LessonRow) -> None:
    snapshots.sum_up(lesson)
    snapshots.sum_up_second(session, lesson)
    keep_standing(session, lesson.course_id)
    if not lesson.shows_comments:
        pool.take_in(session, lesson)
