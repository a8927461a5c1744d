"""A stored lecture's words: to read, search and download."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from kesheng.accounts.staff import Staff
from kesheng.errors import Conflict, NotFound
from kesheng.lectures.export import REPORT_FORMATS
from kesheng.lectures.library import lecture_for, lectures_of, recorded_course
from kesheng.lectures.report import LectureReport, recent_report_on
from kesheng.speech.export import FORMATS
from kesheng.speech.timing import TimedSegment, TimedTranscript
from kesheng.store.database import Database
from kesheng.store.schema import Status
from kesheng.store.speech_schema import LectureRow, PassageRow
from kesheng.text.normalize import normalize

DOWNLOADS = FORMATS | REPORT_FORMATS
GAP_TEXT = "（此处未能识别）"
MAX_HITS = 200


class Passage(NamedTuple):
    start_s: float
    end_s: float
    text: str | None  # None where the recogniser failed


@dataclass(frozen=True)
class Transcript:
    passages: list[Passage]  # those heard so far
    report: LectureReport | None  # once all are

    def passage_at(self, at_s: float) -> Passage:
        # The report rounds its times to tenths.
        after = bisect_right(self.passages, at_s + 0.05, key=lambda passage: passage.start_s)
        return self.passages[max(0, after - 1)]


class Hit(BaseModel):
    lecture_id: str
    title: str
    start: float
    end: float
    text: str


class Found(BaseModel):
    hits: list[Hit] = Field(description="The newest lecture's first.")
    more: bool = Field(description=f"Whether hits past the first {MAX_HITS} were left out.")


def read_transcript(database: Database, staff: Staff, lecture_id: str) -> Transcript:
    with database.reading() as session:
        lecture = lecture_for(session, staff, lecture_id)
        rows = session.scalars(_passages(lecture.id)).all()
    passages = [Passage(row.start_s, row.end_s, row.text) for row in rows]
    if lecture.status is not Status.DONE:
        return Transcript(passages, None)
    return Transcript(passages, recent_report_on(_timed(lecture, rows)))


def render(database: Database, staff: Staff, lecture_id: str, extension: str) -> tuple[str, str]:
    """Return the lecture's title, and the text of its file with this extension."""
    with database.reading() as session:
        lecture = lecture_for(session, staff, lecture_id)
        rows = session.scalars(_passages(lecture.id)).all()
    if extension not in DOWNLOADS:
        raise NotFound("The formats are {formats}.", formats=", ".join(DOWNLOADS))
    if lecture.status is Status.PENDING:
        raise Conflict("This lecture is still being transcribed.")
    if lecture.status is Status.FAILED:
        raise Conflict("This lecture has no transcript. {cause}", cause=lecture.failure)
    timed = _timed(lecture, rows, gap_text=GAP_TEXT if extension in FORMATS else "")
    return lecture.title, DOWNLOADS[extension](timed)


def timed_for_report(session: Session, lecture: LectureRow) -> TimedTranscript:
    return _timed(lecture, session.scalars(_passages(lecture.id)))


def search_course(database: Database, staff: Staff, course_id: str, words: str) -> Found:
    with database.reading() as session:
        course = recorded_course(session, staff, course_id)
        return _search(session, lectures_of(session, staff, course.id), words)


def search_lecture(database: Database, staff: Staff, lecture_id: str, words: str) -> Found:
    with database.reading() as session:
        return _search(session, [lecture_for(session, staff, lecture_id)], words)


def marked(text: str, words: str) -> Iterator[tuple[str, bool]]:
    """Yield the text in pieces, each with whether it is one of the words that were searched for."""
    position = 0
    if wanted := sorted(_wanted(words), key=len, reverse=True):
        for match in re.finditer("|".join(map(re.escape, wanted)), normalize(text)):
            yield text[position : match.start()], False
            yield text[match.start() : match.end()], True
            position = match.end()
    yield text[position:], False


def _search(session: Session, lectures: Iterable[LectureRow], words: str) -> Found:
    wanted = _wanted(words)
    texts = PassageRow.start_s, PassageRow.end_s, PassageRow.text  # characters' times load slowly
    every_hit = (
        Hit(
            lecture_id=each.id,
            title=each.title,
            start=round(start, 3),
            end=round(end, 3),
            text=text,
        )
        for each in (lectures if wanted else ())
        for start, end, text in session.execute(_passages(each.id).with_only_columns(*texts)).all()
        if text and all(map(normalize(text).__contains__, wanted))
    )
    hits = list(islice(every_hit, MAX_HITS + 1))
    return Found(hits=hits[:MAX_HITS], more=len(hits) > MAX_HITS)


def _passages(lecture_id: str) -> Select[PassageRow]:
    return select(PassageRow).filter_by(lecture_id=lecture_id).order_by(PassageRow.start_s)


def _wanted(words: str) -> set[str]:
    return set(normalize(words).split())


def _timed(lecture: LectureRow, rows: Iterable[PassageRow], gap_text: str = "") -> TimedTranscript:
    segments = (_segment(row, gap_text) for row in rows if row.text != "")
    return TimedTranscript(tuple(segments), lecture.duration_s)


def _segment(row: PassageRow, gap_text: str) -> TimedSegment:
    if row.text is None:
        spans = ((row.start_s, row.end_s),) * len(gap_text)
        return TimedSegment(row.start_s, row.end_s, gap_text, spans)
    spans = tuple((start_s, end_s) for start_s, end_s in row.spans)
    return TimedSegment(row.start_s, row.end_s, row.text, spans)
