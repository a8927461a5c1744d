"""Comments that their own lesson cannot show wait here, for more students of the same course.

They are those of a lesson in which too few spoke, and those that came after it closed. Released
together, they name no lesson and enter no score.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, contains_eager

from kesheng.feedback.readings import FOLLOWS_UNSETTLED, as_counted
from kesheng.feedback.release import is_group
from kesheng.feedback.snapshots import released_comments
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, CourseRow, LessonRow, LessonState, Pool, random_id


def take_in(session: Session, lesson: LessonRow) -> None:
    """Take the comments of a closed lesson that has too few to show them itself."""
    follow_change(session, lesson, session.scalars(released_comments(lesson.id)).all())


def follow_change(session: Session, lesson: LessonRow, comments: Iterable[CommentRow]) -> None:
    """Put these comments in or out, as they now are, and release a group if there is one."""
    # Whoever imported a file knows what it says, so that would hide nobody.
    has_too_few = lesson.state is LessonState.CLOSED and not lesson.shows_comments
    unshown = (each for each in comments if each.is_aside or (has_too_few and not lesson.imported))
    own = [each for each in unshown if not each.question_id]
    for comment in own:
        has_words = not comment.held and as_counted(comment).text
        comment.pool = (comment.pool or Pool.WAITING) if has_words else None
    if own:
        _release(session, lesson.course_id)


def give_back(session: Session, lesson: LessonRow) -> None:
    """Return to a reopened lesson what nobody has read. The rest must never name it."""
    get_row(session, CourseRow, lesson.course_id)
    own = select(CommentRow).filter_by(lesson_id=lesson.id, is_aside=False)
    for comment in session.scalars(own.where(CommentRow.pool.is_not(None))).all():
        comment.released = comment.is_sealed = False
        if comment.pool is Pool.WAITING and comment.speaker:
            comment.pool = None
        else:
            comment.is_aside, comment.respondent = True, None


def pooled_comments(session: Session, course_id: str) -> Sequence[CommentRow]:
    """List the released ones, in random order."""
    return session.scalars(_in_pool(course_id, Pool.RELEASED)).all()


def _release(session: Session, course_id: str) -> None:
    get_row(session, CourseRow, course_id)  # or two lessons that close together would each wait
    if not _make_a_group(pooled_comments(session, course_id)):
        for comment in _free(session, course_id, Pool.RELEASED):
            comment.pool, comment.speaker = Pool.WAITING, None
    if _make_a_group(waiting := _free(session, course_id, Pool.WAITING)):
        labels: dict[str, str] = defaultdict(random_id)  # which lead to no phone
        for comment in waiting:
            comment.pool, comment.speaker = (
                Pool.RELEASED,
                comment.speaker and labels[comment.speaker],
            )


def _free(session: Session, course_id: str, stage: Pool) -> Sequence[CommentRow]:
    """No other lesson is locked, so a comment that is being changed just now is passed over."""
    free = _in_pool(course_id, stage).with_for_update(of=CommentRow, skip_locked=True)
    return session.scalars(free.where(~FOLLOWS_UNSETTLED)).all()


def _make_a_group(comments: Sequence[CommentRow]) -> bool:
    """One hides nobody if it was on show before, came in as a report, or may be a try-out.

    A phone has another label in each of the courses that were merged, so those never add up.
    """
    speakers = defaultdict(set)
    for comment in comments:
        if comment.speaker and not comment.lesson.is_trial:
            speakers[comment.lesson.first_course_id].add(comment.speaker)
    most = max(map(len, speakers.values()), default=0)
    return bool(comments) and is_group(most, max(c.lesson.min_group for c in comments))


def _in_pool(course_id: str, stage: Pool) -> Select[CommentRow]:
    query = select(CommentRow).join(CommentRow.lesson).options(contains_eager(CommentRow.lesson))
    query = query.where(LessonRow.course_id == course_id, CommentRow.pool == stage)
    return query.order_by(CommentRow.receipt_digest)
