"""All that staff may see of one lesson."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from heapq import nlargest
from math import ceil
from typing import NamedTuple, Self

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.courses.catalogue import course_for
from kesheng.feedback import lessons, texts
from kesheng.feedback.lessons import lesson_for
from kesheng.opinion.aspect_list import Aspect
from kesheng.opinion.comment import Comment, Sentiment
from kesheng.opinion.digest import Digest
from kesheng.opinion.grade import AspectCounts
from kesheng.opinion.votes import Vote, is_scored_as_read, vote_of
from kesheng.paging import Page, paged
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.schema import CommentRow, LessonRow, Mark, Status, utc_now
from kesheng.teaching.question_results import QuestionResults, figures_of
from kesheng.text.masking import mask
from kesheng.transcription.capacity import seconds_to_catch_up, worker_speeds

STANDOUT_COUNT = 3
COMMENTS_PER_PAGE = 100


@dataclass(frozen=True)
class LiveLesson:
    lesson: LessonRow
    score: lessons.LessonScore
    minutes_open: int  # until it closes itself
    is_stalled: bool  # recordings are waiting, and no worker is running
    minutes_to_wait: int  # for the pending comments, at most
    questions: list[QuestionResults]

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
class Texts:
    """These are the comments on show of a lesson, or of a course's pool."""

    digest: Digest | None
    rows: Sequence[CommentRow]

    @classmethod
    def of(
        cls, rows: Sequence[CommentRow], aspects: Mapping[str, Aspect], kept: object = None
    ) -> Self:
        if not rows:
            return cls(None, [])
        digest = Digest.model_validate(kept) if kept else texts.digest_of(rows, aspects)
        return cls(digest, rows)

    @property
    def comments(self) -> list[ShownComment]:
        return list(map(ShownComment.of, self.rows))

    def search(self, words: str, page_number: int = 1) -> tuple[list[ShownComment], Page]:
        """Search the masked text, or a search would find what the mask hides."""
        wanted = words.casefold().split()
        found = [row for row in self.rows if not wanted or says(row, wanted)]
        rows, page = paged(found, page_number, COMMENTS_PER_PAGE)
        return list(map(ShownComment.of, rows)), page


def watch(database: Database, settings: Settings, staff: Staff, lesson_id: str) -> LiveLesson:
    with database.reading() as session:
        lesson = lesson_for(session, staff, lesson_id)
        score = lessons.score(session, staff, lesson_id)
        questions = figures_of(session, lesson.id)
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
        questions=questions,
    )


@lru_cache(1)
def _catch_up_s(database: Database, _second: int) -> float:
    """It reads the whole queue, so all dashboards share one answer a second."""
    with database.reading() as session:
        return seconds_to_catch_up(session) or 0


def read_texts(
    database: Database, aspects: Mapping[str, Aspect], staff: Staff, lesson_id: str
) -> Texts:
    with database.reading() as session:
        lesson = lesson_for(session, staff, lesson_id)
        shown, was_kept = texts_of(session, aspects, lesson), lesson.digest is not None
    if shown.digest:
        with database.writing() as session:
            if not was_kept:
                texts.keep_digest(session, lesson, shown.digest)
            audit.record(session, staff, audit.Action.READ_COMMENTS, lesson)
    return shown


def read_pool(
    database: Database, aspects: Mapping[str, Aspect], staff: Staff, course_id: str
) -> Texts:
    with database.reading() as session:
        course = course_for(session, staff, course_id)
        shown = Texts.of(texts.pools_comments(session, course.id), aspects)
    if shown.rows:
        with database.writing() as session:
            audit.record(session, staff, audit.Action.READ_COMMENTS, course)
    return shown


def texts_of(session: Session, aspects: Mapping[str, Aspect], lesson: LessonRow) -> Texts:
    return Texts.of(texts.lessons_comments(session, lesson), aspects, lesson.digest)


def _has_untranscribed(session: Session, lesson_id: str) -> bool:
    unreleased = select(CommentRow.receipt_digest).filter_by(lesson_id=lesson_id, released=False)
    return (
        session.scalar(unreleased.filter_by(status=Status.PENDING, is_aside=False).limit(1))
        is not None
    )


def says(row: CommentRow, words: Sequence[str]) -> bool:
    text = mask((row.reading or {})["text"]).casefold()
    return all(word in text for word in words)


def _masked_pieces(comment: Comment) -> Iterator[Piece]:
    text, position = mask(comment.text), 0
    for words in comment.evidence:
        if words.start >= position:
            yield Piece(text[position : words.start], 0)
            yield Piece(text[words.start : words.end], words.weight)
            position = words.end
    yield Piece(text[position:], 0)
