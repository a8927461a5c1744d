"""How a lecture was spoken: its pace, its questions and its pauses. Times are in seconds."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from math import ceil
from statistics import median

from pydantic import BaseModel, Field

from kesheng.lectures.asking import Kind, find_questions, written_out
from kesheng.speech.timing import Span, TimedSegment, TimedTranscript

LONG_WAIT_S = 3  # also the pause that breaks a stretch of talk
_SILENCE_S = 1  # a shorter pause is part of speaking
_CLAUSE_PAUSE_S = 0.5
_MAX_PACE_STEPS = 30
_SPEECH_FOR_A_PACE_S = 5


class Pace(BaseModel):
    start_s: float
    end_s: float
    speaking_s: float
    characters_per_minute: int | None  # of speaking; None if there was too little


class Question(BaseModel):
    at_s: float
    text: str
    kind: Kind
    wait_s: float | None  # until anyone is next heard; None if that is not known


class Stretch(BaseModel):
    start_s: float
    end_s: float
    length_s: float


class Measures(BaseModel):
    """These are the figures by which lectures are compared."""

    duration_s: float
    speaking_s: float
    silent_s: float
    characters_per_minute: int | None = Field(description="Of speaking. Null if there is little.")
    question_count: int
    open_question_count: int
    median_wait_s: float | None = Field(description="From a question until anyone is next heard.")
    long_wait_count: int = Field(description=f"Waits of {LONG_WAIT_S} s or more.")
    longest_talk: Stretch | None = Field(description=f"With no pause of {LONG_WAIT_S} s.")


class Talk:
    """A segment with no text stands for speech that could not be recognised."""

    def __init__(self, transcript: TimedTranscript) -> None:
        spoken = [span for segment in transcript.segments for span in _spoken(segment)]
        self._duration_s = transcript.duration_s
        self._character_starts_s = sorted(start_s for start_s, _ in spoken)
        self._speaking = _join(spoken, _SILENCE_S)
        self.questions = list(_questions(transcript.segments))

    def measures(self) -> Measures:
        whole = self._pace(0, self._duration_s)
        waits_s = [each.wait_s for each in self.questions if each.wait_s is not None]
        stretches = (
            Stretch(start_s=round(first, 1), end_s=round(last, 1), length_s=round(last - first, 1))
            for first, last in _join(self._speaking, LONG_WAIT_S)
        )
        return Measures(
            duration_s=whole.end_s,
            speaking_s=whole.speaking_s,
            silent_s=round(whole.end_s - whole.speaking_s, 1),
            characters_per_minute=whole.characters_per_minute,
            question_count=len(self.questions),
            open_question_count=sum(each.kind == "open" for each in self.questions),
            median_wait_s=round(median(waits_s), 1) if waits_s else None,
            long_wait_count=sum(wait_s >= LONG_WAIT_S for wait_s in waits_s),
            longest_talk=max(stretches, key=lambda each: each.length_s, default=None),
        )

    def paces(self) -> list[Pace]:
        end_s = self._duration_s
        step_s = 60 * max(1, ceil(end_s / 60 / _MAX_PACE_STEPS))
        return [self._pace(at, min(at + step_s, end_s)) for at in range(0, ceil(end_s), step_s)]

    def _pace(self, start_s: float, end_s: float) -> Pace:
        speaking_s = sum(
            max(0, min(last, end_s) - max(first, start_s)) for first, last in self._speaking
        )
        starts_s = self._character_starts_s
        count = bisect_left(starts_s, end_s) - bisect_left(starts_s, start_s)
        rate = round(60 * count / speaking_s) if speaking_s >= _SPEECH_FOR_A_PACE_S else None
        return Pace(
            start_s=start_s,
            end_s=round(end_s, 1),
            speaking_s=round(speaking_s, 1),
            characters_per_minute=rate,
        )


def _spoken(segment: TimedSegment, start: int = 0) -> Iterator[Span]:
    timed = zip(segment.text[start:], segment.spans[start:], strict=True)
    return (span for character, span in timed if character.isalnum())


def _join(spans: list[Span], pause_s: float) -> list[Span]:
    stretches: list[Span] = []
    for start_s, end_s in spans:
        if stretches and start_s - stretches[-1][1] < pause_s:
            stretches[-1] = stretches[-1][0], end_s
        else:
            stretches.append((start_s, end_s))
    return stretches


def _questions(segments: Sequence[TimedSegment]) -> Iterator[Question]:
    for index, segment in enumerate(segments):
        for start, end, kind in find_questions(segment.text, _pauses(segment)):
            reply = next(_spoken(segment, end), None)
            if reply is None and index + 1 < len(segments):
                reply = next(_spoken(segments[index + 1]), None)
            yield Question(
                at_s=round(segment.spans[start][0], 1),
                text=written_out(segment.text[start:end]),
                kind=kind,
                wait_s=reply and round(max(0, reply[0] - segment.spans[end - 1][1]), 1),
            )


def _pauses(segment: TimedSegment) -> list[int]:
    """List the characters that follow a pause, which ends a clause where no comma was written."""
    spans = segment.spans
    return [at for at in range(1, len(spans)) if spans[at][0] - spans[at - 1][1] >= _CLAUSE_PAUSE_S]
