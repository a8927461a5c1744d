"""Applies the release rule to a lesson. Staff read the snapshot, never the comments' rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import SystemRandom

from sqlalchemy.orm import Session

from kesheng.classroom.attendance import LessonSnapshot
from kesheng.classroom.readings import texts_to_reread
from kesheng.classroom.release import choose_release
from kesheng.classroom.standings import keep_standing
from kesheng.opinion.comment import Comment
from kesheng.opinion.digest import Digest, Point, digest
from kesheng.opinion.reader import OpinionReader
from kesheng.store import lesson_queries
from kesheng.store.schema import CommentRow, LessonRow, LessonState
from kesheng.text.masking import mask

# Each snapshot adds up the whole lesson, so a huge one waits until it has grown by this share.
MIN_GROWTH = 0.01


def advance(reader: OpinionReader, session: Session, lesson: LessonRow) -> None:
    """Release what may be released. Call it in the transaction that changed the lesson.

    It reads nothing. A score comes from one version, so while another's readings remain the
    lesson stands still, and `rereading` moves it on.
    """
    if lesson.state is LessonState.CLOSED:
        return
    if lesson.read_by != reader.version and texts_to_reread(session, lesson.id, reader.version):
        return
    lesson.read_by = reader.version
    is_closing = lesson.state is LessonState.CLOSING
    final = is_closing and not lesson_queries.count_pending(session, lesson.id)
    waiting = _by_respondent(lesson_queries.settled_comments(session, lesson.id, released=False))
    if not final and lesson.snapshot and len(waiting) < MIN_GROWTH * lesson.snapshot["count"]:
        return
    has_opinion = {respondent: any(map(_has_opinion, rows)) for respondent, rows in waiting.items()}
    chosen = choose_release(
        has_opinion, min_group=lesson.min_group, final=final, random=SystemRandom()
    )
    if chosen:
        for respondent in chosen:
            for row in waiting[respondent]:
                row.released = True
        _take_snapshot(session, lesson)
    if final:
        _close(reader, session, lesson)


def readable_comments(session: Session, lesson: LessonRow) -> Sequence[CommentRow]:
    """The comments whose text staff may see: released, after closing, and still a whole group."""
    released = lesson_queries.settled_comments(session, lesson.id, released=True)
    is_a_group = sum(row.stands_for_respondent for row in released) >= lesson.min_group
    return released if is_a_group else []


def drop_stale_quotes(session: Session, lesson: LessonRow) -> None:
    """After a withdrawal. The counts stay, since their change would tell what one student said."""
    if lesson.digest:
        texts = [mask(comment.text) for comment in _readings(readable_comments(session, lesson))]
        kept = _quoting_only(texts, Digest.model_validate(lesson.digest))
        lesson.digest = kept.model_dump(mode="json") if texts else None


def _quoting_only(texts: Sequence[str], summed_up: Digest) -> Digest:
    def cleaned(point: Point) -> Point:
        quotes = tuple(quote for quote in point.quotes if any(quote in text for text in texts))
        return point.model_copy(update={"quotes": quotes})

    sections = {
        name: tuple(point for point in map(cleaned, points) if point.quotes)
        for name, points in summed_up
        if isinstance(points, tuple)
    }
    return summed_up.model_copy(update=sections)


def _take_snapshot(session: Session, lesson: LessonRow) -> None:
    released = lesson_queries.settled_comments(session, lesson.id, released=True)
    votes = map(_readings, _by_respondent(released).values())
    snapshot = LessonSnapshot.take(votes, lesson.class_size, lesson.min_group)
    lesson.snapshot = snapshot.model_dump(mode="json")


def _close(reader: OpinionReader, session: Session, lesson: LessonRow) -> None:
    """Do all that needs to tell one voice from several, and then forget which is which."""
    votes = _by_respondent(lesson_queries.settled_comments(session, lesson.id, released=True))
    for rows in votes.values():
        if first_opinion := next(filter(_has_opinion, rows), None):
            first_opinion.stands_for_respondent = True
    if readable_comments(session, lesson):
        unflagged = (_readings(row for row in rows if not row.review) for rows in votes.values())
        lesson.digest = digest(unflagged, reader.aspects).model_dump(mode="json")
    lesson.state = LessonState.CLOSED
    lesson_queries.unlink_respondents(session, lesson.id)
    keep_standing(session, lesson.course)


def _by_respondent(rows: Iterable[CommentRow]) -> dict[str, list[CommentRow]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.respondent or row.receipt_digest].append(row)
    return groups


def _has_opinion(row: CommentRow) -> bool:
    return Comment.model_validate(row.reading).has_opinion


def _readings(rows: Iterable[CommentRow]) -> list[Comment]:
    return [Comment.model_validate(row.reading) for row in rows]
