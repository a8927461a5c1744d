"""Cut a transcript into subtitles of one short line each."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise, zip_longest
from math import ceil, inf
from string import ascii_letters

from kesheng.speech.timing import TimedSegment
from kesheng.speech.writing import CLAUSE_MARKS

MAX_LINE_CHARACTERS = 20
_LATIN_WIDTH = MAX_LINE_CHARACTERS / 42  # of a Chinese character's: a line of English holds 42

# A mark inside 3.5 or 8:30 ends nothing, nor does the point of Dr. or e.g.
_LATIN_MARK = r"(?:[,!?;:]|(?<![A-Z])(?<![A-Z][a-z])(?<!\.[a-z])\.)(?= )"
_CLAUSE = re.compile(rf".+?(?:(?:[{CLAUSE_MARKS}]|{_LATIN_MARK})[{CLAUSE_MARKS}”’」』）》 ]*|$)")
_SENTENCE_ENDS = tuple("。！？.!?")
_INSIDE_LATIN_WORD = re.compile(r"[!-~]{2}")
_BETWEEN_LATIN_WORDS = re.compile(r"[A-Za-z] [A-Za-z]")
_OPENING_MARKS = "“‘「『（《("
_PHRASE_ENDS = "的了着们是在和与 "
_TOO_BRIEF_S = 0.8  # to be read before it goes
_CLAUSE_PAUSE_S = 0.3
_LATIN_PAUSE_S = 0.7  # people hesitate around a foreign word
_CHARACTERS_PER_PAUSE_S = 25  # how far from even a cut may move to reach a pause
_CHARACTERS_PER_PHRASE = 3
_CHARACTERS_PER_WORD = 5
_CHARACTERS_PER_LATIN_PHRASE = 10
_LINGER_S = 0.15
_SHORTEST_S = 0.05


@dataclass(frozen=True, slots=True)
class Cue:
    start_s: float
    end_s: float
    text: str


def cues(segments: Iterable[TimedSegment]) -> list[Cue]:
    """Cut timed segments into cues that are in order, never overlap, and hold all of the text."""
    spoken = [
        Cue(segment.spans[line.start][0], segment.spans[line.stop - 1][1], text)
        for segment in segments
        for line in _lines(segment)
        if (text := segment.text[line].strip())
    ]
    shown: list[Cue] = []
    for cue, following in zip_longest(spoken, spoken[1:]):
        start_s = max(cue.start_s, shown[-1].end_s if shown else 0)
        end_s = min(cue.end_s + _LINGER_S, following.start_s if following else inf)
        shown.append(Cue(start_s, max(end_s, start_s + _SHORTEST_S), cue.text))
    return shown


def _lines(segment: TimedSegment) -> list[slice]:
    lines: list[slice] = []
    for start, stop in pairwise([0, *_clause_ends(segment)]):
        if lines and _can_join(segment, lines[-1], stop):
            lines[-1] = slice(lines[-1].start, stop)
        else:
            lines += _wrap(segment, start, stop)
    return lines


def _clause_ends(segment: TimedSegment) -> Iterator[int]:
    """Yield where clauses end: at marks, and at pauses, some of which Whisper leaves unmarked."""
    for clause in _CLAUSE.finditer(segment.text):
        for at in range(clause.start() + 1, clause.end()):
            if _is_break(segment, at) and _can_cut(segment.text, at):
                yield at
        yield clause.end()


def _can_join(segment: TimedSegment, line: slice, stop: int) -> bool:
    start_s, end_s = segment.spans[line.start][0], segment.spans[line.stop - 1][1]
    next_start_s, next_end_s = segment.spans[line.stop][0], segment.spans[stop - 1][1]
    return (
        _fits(segment.text[line.start : stop])
        and min(end_s - start_s, next_end_s - next_start_s) < _TOO_BRIEF_S
        and not _is_break(segment, line.stop)
        and not segment.text[line].rstrip().endswith(_SENTENCE_ENDS)
    )


def _wrap(segment: TimedSegment, start: int, stop: int) -> Iterator[slice]:
    """Cut a clause that is too long into even lines, between words and best at a pause."""
    text = segment.text
    while not _fits(text[start:stop]):
        width = _width(text[start:stop])
        even = width / ceil(width / MAX_LINE_CHARACTERS)
        places = [at for at in range(start + 1, stop) if _fits(text[start:at])]
        word_ends = _word_ends(text)
        _, cut = max(
            (_cut_merit(segment, at, word_ends) - abs(_width(text[start:at]) - even), at)
            for at in places
        )
        yield slice(start, cut)
        start = cut
    yield slice(start, stop)


def _fits(text: str) -> bool:
    return _width(text.strip()) <= MAX_LINE_CHARACTERS


def _width(text: str) -> float:
    latin_count = sum(map(str.isascii, text))
    return round(len(text) - latin_count + latin_count * _LATIN_WIDTH, 6)


def _word_ends(text: str) -> set[int]:
    """Find word ends by jieba's HMM alone. Its dictionary is surer, but takes seconds to load."""
    with warnings.catch_warnings(action="ignore"):  # jieba imports pkg_resources
        from jieba import finalseg

    return set(accumulate(map(len, finalseg.cut(text))))


def _cut_merit(segment: TimedSegment, at: int, word_ends: set[int]) -> float:
    """Rate a cut before `at`, in the characters of unevenness that it is worth."""
    if not _can_cut(segment.text, at):
        return -2 * MAX_LINE_CHARACTERS
    merit = _pause_s(segment, at) * _CHARACTERS_PER_PAUSE_S
    if at in word_ends:
        ends_phrase = segment.text[at - 1] in _PHRASE_ENDS
        merit += _CHARACTERS_PER_WORD + ends_phrase * _CHARACTERS_PER_PHRASE
    if _BETWEEN_LATIN_WORDS.fullmatch(segment.text[max(0, at - 2) : at + 1]):
        merit -= _CHARACTERS_PER_LATIN_PHRASE  # better to cut the Chinese around it
    return merit


def _can_cut(text: str, at: int) -> bool:
    before, after = text[at - 1], text[at]
    return (
        (after.isalnum() or after in _OPENING_MARKS)
        and before not in _OPENING_MARKS
        and not _INSIDE_LATIN_WORD.match(before + after)
    )


def _is_break(segment: TimedSegment, at: int) -> bool:
    beside = segment.text[:at].rstrip()[-1:] + segment.text[at]
    is_latin = any(letter in ascii_letters for letter in beside)
    return _pause_s(segment, at) >= (_LATIN_PAUSE_S if is_latin else _CLAUSE_PAUSE_S)


def _pause_s(segment: TimedSegment, at: int) -> float:
    return segment.spans[at][0] - segment.spans[at - 1][1]
