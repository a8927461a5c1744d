"""The lecture report: how it was spoken, what it covered, and what research there is to go by."""

from functools import lru_cache

from pydantic import BaseModel

from kesheng.lectures.keywords import KeyTerm, key_terms, repeated_nouns
from kesheng.lectures.outline import Section, outline_of
from kesheng.lectures.talk import LONG_WAIT_S, Measures, Pace, Question, Talk
from kesheng.speech.timing import TimedTranscript


class Reference(BaseModel):
    at_least: float
    source: str


class References(BaseModel):
    """A measure has a range only where a published source gives one."""

    wait_s: Reference = Reference(
        at_least=LONG_WAIT_S,
        source="Rowe, M. B. (1986). Wait Time: Slowing Down May Be A Way of Speeding Up! "
        "Journal of Teacher Education, 37, 43. doi:10.1177/002248718603700110",
    )
    question_count: None = None
    longest_talk: None = None
    characters_per_minute: None = None


class LectureReport(Measures):
    pace: list[Pace]
    questions: list[Question]
    key_terms: list[KeyTerm]
    outline: list[Section]
    references: References = References()
    tells_speakers_apart: bool = False


def report_on(transcript: TimedTranscript) -> LectureReport:
    heard = [segment for segment in transcript.segments if segment.text]
    talk, nouns = Talk(transcript), repeated_nouns(heard)
    return LectureReport(
        **dict(talk.measures()),
        pace=talk.paces(),
        questions=talk.questions,
        key_terms=key_terms(nouns),
        outline=outline_of(heard, nouns),
    )


# A long lecture's takes a second or two, and its page and files all show the same one.
recent_report_on = lru_cache(maxsize=2)(report_on)
