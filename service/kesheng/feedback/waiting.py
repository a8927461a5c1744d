"""Finds whom the release rule releases, among a lesson's comments or one question's answers."""

from collections.abc import Collection
from random import SystemRandom

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session

from kesheng.feedback.readings import FOLLOWS_UNSETTLED, IS_SETTLED, by_respondent
from kesheng.feedback.release import draw, draw_size
from kesheng.store.schema import RESPONDENT, CommentRow, LessonRow


def draw_group(session: Session, lesson: LessonRow, question_id: str | None) -> list[CommentRow]:
    """Return all that one group said, or nothing if too few are waiting."""
    is_waiting = _is_waiting(lesson, question_id)
    voters = select(func.count(RESPONDENT.distinct())).where(is_waiting, CommentRow.has_vote)
    if not draw_size(session.scalars(voters).one(), lesson.min_group):
        return []
    waiting = by_respondent(
        session.scalars(select(CommentRow).where(is_waiting, ~FOLLOWS_UNSETTLED))
    )
    has_vote = {key: any(each.has_vote for each in said) for key, said in waiting.items()}
    drawn = draw(has_vote, lesson.min_group, SystemRandom())
    return [comment for respondent in drawn for comment in waiting[respondent]]


def the_rest(session: Session, lesson: LessonRow, question_id: str | None) -> list[CommentRow]:
    return list(session.scalars(select(CommentRow).where(_is_waiting(lesson, question_id))))


def counted_with(session: Session, comments: Collection[CommentRow]) -> Select[CommentRow]:
    """Select what is released of these and of their respondents, whose votes take in all of it."""
    ids = {comment.receipt_digest for comment in comments}
    if respondents := {comment.respondent for comment in comments} - {None}:
        theirs = CommentRow.respondent.in_(respondents)
        ids.update(session.scalars(select(CommentRow.receipt_digest).where(theirs)))
    return select(CommentRow).where(
        CommentRow.receipt_digest.in_(ids), CommentRow.released, IS_SETTLED
    )


def _is_waiting(lesson: LessonRow, question_id: str | None) -> ColumnElement[bool]:
    is_own = (CommentRow.lesson_id == lesson.id) & (CommentRow.question_id == question_id)
    return is_own & ~CommentRow.is_aside & ~CommentRow.is_sealed & ~CommentRow.released & IS_SETTLED
