"""Which comments are the officers' to read. They are found without loading any."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import and_, func, or_, select
from sqlalchemy.orm import Session, aliased, joinedload

from kesheng.store.lesson_queries import is_settled
from kesheng.store.schema import REFERRALS, CommentRow, CourseRow, LessonRow, Mark, Review

_FLAGS = (*REFERRALS, Review.SUSPECT)


class CaseHead(NamedTuple):
    comment_id: str
    standing: Review | Mark
    course_id: str
    teacher_id: str | None
    department: str


def case_heads(session: Session, comment_id: str | None = None) -> list[CaseHead]:
    """Of every term, in random order, or else only that comment's."""
    is_case = or_(CommentRow.review.in_(_FLAGS), CommentRow.mark == Mark.PROPOSED)
    if comment_id is not None:
        is_case &= CommentRow.receipt_digest == comment_id
    has_a_case = LessonRow.id.in_(select(CommentRow.lesson_id).where(is_case))
    peer = aliased(CommentRow)
    # A lesson's comments lie all over the disk, so no more are read than can make a group.
    enough = (
        select(peer.receipt_digest)
        .where(peer.lesson_id == LessonRow.id, peer.stands_for_respondent)
        .where(peer.released, is_settled(peer))
        .correlate(LessonRow)
        .limit(session.scalar(select(func.max(LessonRow.min_group)).where(has_a_case)) or 0)
    )
    respondents = select(func.count()).select_from(enough.subquery()).scalar_subquery()
    is_readable = and_(
        CommentRow.released, is_settled(CommentRow), respondents >= LessonRow.min_group
    )
    query = (
        select(CommentRow.receipt_digest, CommentRow.review)
        .add_columns(CourseRow.id, CourseRow.teacher_id, CourseRow.department)
        .join_from(CommentRow, LessonRow)
        .join(CourseRow)
        .where(is_case)
        # The one exception to the release rule: a student in danger cannot wait for a group.
        .where(~CommentRow.held, or_(CommentRow.review.in_(REFERRALS), is_readable))
    )
    return sorted(
        CaseHead(key, review if review in _FLAGS else Mark.PROPOSED, *course)
        for key, review, *course in session.execute(query)
    )


def comments_of(session: Session, heads: Collection[CaseHead]) -> dict[str, CommentRow]:
    wanted = CommentRow.receipt_digest.in_([head.comment_id for head in heads])
    query = select(CommentRow).where(wanted).options(joinedload(CommentRow.lesson))
    return {row.receipt_digest: row for row in session.scalars(query)}
