"""A lecture in figures: speaking time, pace, questions and key terms. Times are in seconds."""

import re
from collections.abc import Iterator
from functools import lru_cache
from math import ceil

from pydantic import BaseModel

from kesheng.lectures.keywords import KeyTerm, key_terms
from kesheng.speech.timing import Span, TimedSegment, TimedTranscript

_SILENCE_S = 1  # a shorter pause is part of speaking
_MAX_PACE_STEPS = 30
_SPEECH_FOR_A_PACE_S = 5

_CLAUSE = re.compile(r"([^，。！？；?!]+)([，。！？；?!]*)")
# Vosk writes no question marks and Whisper drops some, so plain wordings count too.
_QUESTION_WORDING = re.compile(
    r"^(?!.*(?:知道|不管|无论|告诉|明白|解释|取决于|[这那]就是))"
    r"(?:.*吗$|(?:那么?)?(?:为什么|谁能|谁来|请问.*[谁哪几什怎多])"
    r"|.*(?:是(?:什么|多少|谁)|对不对|是不是|好不好|怎么办)[呢啊呀]?$"
    r"|.*(?:[在是去到]哪|是第?几(?!乎)|是什么时候)[^都也]{0,4}$"
    r"|还是.*呢$|.*(?:什么|怎么|怎样|如何|哪|多少).*呢$)"
)
_MAX_LEAD_IN_CHARACTERS = 30


class Pace(BaseModel):
    start_s: float
    end_s: float
    speaking_s: float
    characters_per_minute: int | None  # of speaking; None if there was too little


class Question(BaseModel):
    at_s: float
    text: str


class LectureReport(BaseModel):
    duration_s: float
    speaking_s: float
    silent_s: float
    characters_per_minute: int | None
    pace: list[Pace]
    questions: list[Question]
    key_terms: list[KeyTerm]


def report_on(transcript: TimedTranscript) -> LectureReport:
    spoken = [
        span
        for segment in transcript.segments
        for character, span in zip(segment.text, segment.spans, strict=True)
        if character.isalnum()
    ]
    stretches, duration_s = _join_across_pauses(spoken), transcript.duration_s

    def pace(start_s: float, end_s: float) -> Pace:
        speaking_s = sum(
            max(0, min(last, end_s) - max(first, start_s)) for first, last in stretches
        )
        count = sum(start_s <= at_s < end_s for at_s, _ in spoken)
        rate = round(60 * count / speaking_s) if speaking_s >= _SPEECH_FOR_A_PACE_S else None
        return Pace(
            start_s=start_s,
            end_s=round(end_s, 1),
            speaking_s=round(speaking_s, 1),
            characters_per_minute=rate,
        )

    whole = pace(0, duration_s)
    step_s = 60 * max(1, ceil(duration_s / 60 / _MAX_PACE_STEPS))
    return LectureReport(
        duration_s=whole.end_s,
        speaking_s=whole.speaking_s,
        silent_s=round(whole.end_s - whole.speaking_s, 1),
        characters_per_minute=whole.characters_per_minute,
        pace=[pace(at, min(at + step_s, duration_s)) for at in range(0, ceil(duration_s), step_s)],
        questions=[each for segment in transcript.segments for each in _questions(segment)],
        key_terms=key_terms(transcript.segments),
    )


# A long lecture's takes a second or two, and its page and files all show the same one.
recent_report_on = lru_cache(maxsize=2)(report_on)


def _join_across_pauses(spans: list[Span]) -> list[Span]:
    stretches: list[Span] = []
    for start_s, end_s in spans:
        if stretches and start_s - stretches[-1][1] < _SILENCE_S:
            stretches[-1] = stretches[-1][0], end_s
        else:
            stretches.append((start_s, end_s))
    return stretches


def _questions(segment: TimedSegment) -> Iterator[Question]:
    """Yield each with the clauses that lead up to it."""
    starts: list[int] = []
    for clause in _CLAUSE.finditer(segment.text):
        words, marks = clause.groups()
        starts = [at for at in starts if clause.start() - at <= _MAX_LEAD_IN_CHARACTERS]
        starts.append(clause.start())
        if "？" in marks or "?" in marks or _QUESTION_WORDING.match(words):
            text = segment.text[starts[0] : clause.end(1)].strip()
            yield Question(at_s=round(segment.spans[starts[0]][0], 1), text=f"{text}？")
            starts = []
        elif marks != "，":
            starts = []
