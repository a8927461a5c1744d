"""All that follows from a change to a comment: for its case, the figures, and what staff read."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.errors import NotFound
from kesheng.feedback import answers, pool, referrals, snapshots, stuffing, texts
from kesheng.feedback.readings import as_counted, has_vote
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
    own = [each for each in comments if not each.question_id]
    on_show = [each for each in own if lesson.shows_comments and not each.is_aside]
    counted = on_show if is_closed else [each for each in own if each.released or each.is_sealed]
    before = snapshots.tally(session, lesson) if on_show else None
    with snapshots.recounting(session, lesson, counted), answers.recounting(session, comments):
        yield
    followers = referrals.followers_of(session, comments)
    counted = [each for each in followers if each.released and not each.question_id]
    with snapshots.recounting(session, lesson, counted), answers.recounting(session, followers):
        for follower in followers:
            follower.review = Review.REFERRED
    changed = (*comments, *followers)
    for comment in changed:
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
    answers.follow_change(session, lesson, changed)
    pool.follow_change(session, lesson, changed)


def _describe(comment: CommentRow) -> None:
    """Note beside a comment's reading what the queries over a whole lesson need of it."""
    comment.has_vote = has_vote(comment)
    # Many may well give one answer, and it must not take their lesson out of the totals.
    is_exempt = comment.is_final or comment.question_id
    text = as_counted(comment).text
    comment.fingerprint = None if is_exempt else stuffing.fingerprint(comment.lesson, text)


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
