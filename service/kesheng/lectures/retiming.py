"""Give corrected text the times of the text that was heard, so that subtitles stay in step."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from math import ceil

from kesheng.speech.timing import Span, TimedSegment

_QUICKEST_CHARACTER_S = 0.1
_PAUSE_S = 0.2


def retimed(heard: TimedSegment, text: str) -> list[Span]:
    """Return a span for each character of `text`. Punctuation takes no time."""
    if list(map(str.isalnum, text)) == list(map(str.isalnum, heard.text)):
        return list(heard.spans)  # most corrections only choose another character for a sound
    spoken = _spoken_spans(heard, [each for each in text if each.isalnum()])
    clock_s, left, spans = spoken[0][0] if spoken else heard.start_s, iter(spoken), []
    for character in text:
        start_s, clock_s = next(left) if character.isalnum() else (clock_s, clock_s)
        spans.append((round(start_s, 3), round(clock_s, 3)))
    return spans


def _spoken_spans(heard: TimedSegment, characters: list[str]) -> list[Span]:
    old = [pair for pair in zip(heard.text, heard.spans, strict=True) if pair[0].isalnum()]
    old_spans = [span for _, span in old]
    spans: list[Span] = []
    grown = []
    matcher = SequenceMatcher(None, [each for each, _ in old], characters, autojunk=False)
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        pause = (
            old_spans[start - 1][1] if start else heard.start_s,
            old_spans[start][0] if start < len(old) else heard.end_s,
        )
        spans += _shared(old_spans[start:end] or [pause], new_end - new_start)
        if new_end - new_start > end - start:
            grown.append((new_start, new_end))
    for start, end in grown:
        _make_room(spans, start, end)
    return spans


def _make_room(spans: list[Span], start: int, end: int) -> None:
    """Let added words, for which no time was heard, share their neighbours' up to a pause."""

    def is_joined(at: int) -> bool:
        return 0 < at < len(spans) and spans[at][0] - spans[at - 1][1] < _PAUSE_S

    while is_joined(start) or is_joined(end):
        if spans[end - 1][1] - spans[start][0] >= _QUICKEST_CHARACTER_S * (end - start):
            return
        start, end = start - is_joined(start), end + is_joined(end)
        spans[start:end] = _shared([(spans[start][0], spans[end - 1][1])], end - start)


def _shared(spans: Sequence[Span], count: int) -> list[Span]:
    """Divide the spans among this many characters, keeping the pauses between them."""

    def time_s(index: int, position: float) -> float:
        start_s, end_s = spans[index]
        return start_s + (end_s - start_s) * (position - index)

    if count in (0, len(spans)):
        return list(spans[:count])
    edges = [len(spans) * number / count for number in range(count + 1)]
    return [
        (time_s(int(first), first), time_s(ceil(last) - 1, last)) for first, last in pairwise(edges)
    ]
