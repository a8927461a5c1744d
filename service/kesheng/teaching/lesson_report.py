"""All that staff may see of one lesson."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from heapq import nlargest
from math import ceil
from typing import NamedTuple, Self

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.feedback import lessons
from kesheng.feedback.lessons import lesson_for
from kesheng.feedback.texts import teachers_comments
from kesheng.opinion.comment import Comment, Sentiment
from kesheng.opinion.digest import Digest
from kesheng.opinion.grade import AspectCounts
from kesheng.opinion.votes import Vote, is_scored_as_read, vote_of
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.schema import CommentRow, LessonRow, Mark, Status, utc_now
from kesheng.text.masking import mask
from kesheng.transcription.capacity import seconds_to_catch_up, worker_speeds

STANDOUT_COUNT = 3


@dataclass(frozen=True)
class LiveLesson:
    lesson: LessonRow
    score: lessons.LessonScore
    minutes_open: int  # until it closes itself
    is_stalled: bool  # recordings are waiting, and no worker is running
    minutes_to_wait: int  # for the pending comments, at most

    @property
    def strengths(self) -> list[str]:
        return self._standing_out(lambda counts: counts.positive - counts.negative)

    @property
    def problems(self) -> list[str]:
        return self._standing_out(lambda counts: counts.negative - counts.positive)

    def _standing_out(self, margin: Callable[[AspectCounts], int]) -> list[str]:
        ahead = [counts for counts in self.score.aspects if margin(counts) > 0]
        return [counts.aspect for counts in nlargest(STANDOUT_COUNT, ahead, key=margin)]


class Piece(NamedTuple):
    text: str
    lean: float  # of the evidence that it is, or 0


@dataclass(frozen=True)
class ShownComment:
    """It is masked, and has no time or order. Its id is random."""

    id: str
    pieces: tuple[Piece, ...]
    sentiment: Sentiment
    vote: Vote | None  # were it its author's only comment
    is_scored_as_read: bool
    aspects: tuple[str, ...]
    mark: Mark | None
    marked_sentiment: str | None

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    @classmethod
    def of(cls, row: CommentRow) -> Self:
        comment = Comment.model_validate(row.reading)
        return cls(
            id=row.receipt_digest,
            pieces=tuple(_masked_pieces(comment)),
            sentiment=comment.sentiment,
            vote=vote_of([comment]),
            is_scored_as_read=is_scored_as_read(comment),
            aspects=tuple(opinion.aspect for opinion in comment.aspects),
            mark=row.mark,
            marked_sentiment=row.marked_sentiment,
        )


@dataclass(frozen=True)
class LessonTexts:
    digest: Digest | None
    comments: list[ShownComment]

    def search(self, words: str) -> list[ShownComment]:
        """Search the masked text, or a search would find what the mask hides."""
        wanted = words.casefold().split()
        return [each for each in self.comments if all(w in each.text.casefold() for w in wanted)]


def watch(database: Database, settings: Settings, staff: Staff, lesson_id: str) -> LiveLesson:
    with database.reading() as session:
        lesson = lesson_for(session, staff, lesson_id)
        score = lessons.score(session, staff, lesson_id)
        has_workers = bool(worker_speeds(session))
        is_stalled = not has_workers and _has_untranscribed(session, lesson.id)
    is_waiting = score.pending and has_workers
    catch_up_s = _catch_up_s(database, int(time.monotonic())) if is_waiting else 0
    return LiveLesson(
        lesson,
        score,
        minutes_open=max(0, ceil((lesson.closes_at - utc_now()).total_seconds() / 60)),
        is_stalled=is_stalled,
        minutes_to_wait=ceil((catch_up_s + settings.hold_seconds) / 60),
    )


@lru_cache(1)
def _catch_up_s(database: Database, _second: int) -> float:
    """It reads the whole queue, so all dashboards share one answer a second."""
    with database.reading() as session:
        return seconds_to_catch_up(session) or 0


def read_texts(database: Database, staff: Staff, lesson_id: str) -> LessonTexts:
    with database.reading() as session:
        lesson = lesson_for(session, staff, lesson_id)
        texts = texts_of(session, lesson)
    if texts.comments:
        with database.writing() as session:
            audit.record(session, staff, audit.Action.READ_COMMENTS, lesson)
    return texts


def texts_of(session: Session, lesson: LessonRow) -> LessonTexts:
    digest = Digest.model_validate(lesson.digest) if lesson.digest else None
    return LessonTexts(digest, list(map(ShownComment.of, teachers_comments(session, lesson))))


def _has_untranscribed(session: Session, lesson_id: str) -> bool:
    unreleased = select(CommentRow.receipt_digest).filter_by(lesson_id=lesson_id, released=False)
    return session.scalar(unreleased.filter_by(status=Status.PENDING).limit(1)) is not None


def _masked_pieces(comment: Comment) -> Iterator[Piece]:
    text, position = mask(comment.text), 0
    for words in comment.evidence:
        if words.start >= position:
            yield Piece(text[position : words.start], 0)
            yield Piece(text[words.start : words.end], words.weight)
            position = words.end
    yield Piece(text[position:], 0)
