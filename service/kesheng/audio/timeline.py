"""Follow a player's clock through a late start, gaps and drift, however long they are."""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import itemgetter

import av

from kesheng.audio.segmenter import SpeechSegment

_JITTER_S = 0.1
# This much silence ends a segment and leads the next one in. The rest of a gap is only counted.
_LONGEST_FILL_S = 2.0
_CONFIRMING_FRAMES = 16  # damage gives a frame or two a wild time
_RESTART_S = 1.0  # a clock that falls this far back has begun again, as in joined recordings
_DRIFT_STEP_EVERY_S = 10


class Timeline:
    """Maps times in the decoded sound to a player's. Decoding fills it in, for one recording."""

    def __init__(self) -> None:
        self._leads = [(0.0, 0.0)]  # from this time in the sound, the player is this far ahead

    def player_s(self, sound_s: float) -> float:
        return sound_s + self._leads[bisect_right(self._leads, sound_s, key=itemgetter(0)) - 1][1]

    def place(self, speech: SpeechSegment) -> SpeechSegment:
        """Give a segment of the decoded sound the times at which a player plays it."""
        lead_s = self.player_s(speech.start_s) - speech.start_s
        return replace(speech, start_s=speech.start_s + lead_s, end_s=speech.end_s + lead_s)

    def follow(self, frames: Iterable[av.AudioFrame], origin_s: float) -> Iterator[av.AudioFrame]:
        """Pass frames on, with silence for each gap. `origin_s` is the file's time for 0:00."""
        sound_s, explained_s = 0.0, origin_s
        for frame, offsets_s in _with_offsets(frames):
            since_s, lead_s = self._leads[-1]
            gap_s = min(offsets_s, default=explained_s) - explained_s
            overlap_s = explained_s - max(offsets_s, default=explained_s)
            if gap_s > _JITTER_S:
                fill_s = min(gap_s, _LONGEST_FILL_S)
                if gap_s > fill_s:
                    self._leads.append((sound_s + fill_s / 2, lead_s + gap_s - fill_s))
                yield _silence_like(frame, fill_s)
                sound_s, explained_s = sound_s + fill_s, explained_s + gap_s
            elif overlap_s > _RESTART_S:
                explained_s -= overlap_s
            elif overlap_s > _JITTER_S and sound_s > since_s + _DRIFT_STEP_EVERY_S:
                self._leads.append((sound_s, lead_s - _JITTER_S))  # the sound card ran fast
                explained_s -= _JITTER_S
            yield frame
            sound_s += frame.samples / frame.sample_rate


def _with_offsets(frames: Iterable[av.AudioFrame]) -> Iterator[tuple[av.AudioFrame, list[float]]]:
    """Yield each frame, with how far the clock is ahead of the samples there and just after."""
    waiting = deque[tuple[av.AudioFrame, float | None]]()

    def oldest() -> tuple[av.AudioFrame, list[float]]:
        offsets_s = [offset_s for _, offset_s in waiting if offset_s is not None]
        frame, own_s = waiting.popleft()
        return frame, [] if own_s is None else offsets_s

    counted_s = 0.0
    for frame in frames:
        waiting.append((frame, None if frame.time is None else frame.time - counted_s))
        counted_s += frame.samples / frame.sample_rate
        if len(waiting) == _CONFIRMING_FRAMES:
            yield oldest()
    while waiting:
        yield oldest()


def _silence_like(frame: av.AudioFrame, seconds: float) -> av.AudioFrame:
    silence = av.AudioFrame(frame.format, frame.layout, round(seconds * frame.sample_rate))
    silence.sample_rate = frame.sample_rate
    zero = b"\x80" if frame.format.name.startswith("u8") else b"\0"
    for plane in silence.planes:
        plane.update(zero * plane.buffer_size)
    return silence
