"""Turn a whole recording into text."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from kesheng.audio.decode import decode
from kesheng.audio.segmenter import SpeechSegment, find_speech
from kesheng.audio.timeline import Timeline
from kesheng.audio.tracks import track_with_speech
from kesheng.speech.lanes import in_lanes
from kesheng.speech.recognizer import Recognizer
from kesheng.speech.writing import CLAUSE_MARKS

_CLAUSE_ENDS = (*CLAUSE_MARKS, *",.!?;:")
_CLOSING_QUOTES = '”’」』）)"'


@dataclass(frozen=True, slots=True)
class TranscriptSegment:
    start_s: float
    end_s: float
    text: str


@dataclass(frozen=True, slots=True)
class Transcript:
    segments: tuple[TranscriptSegment, ...]

    @property
    def text(self) -> str:
        return join_texts(segment.text for segment in self.segments)


def join_texts(texts: Iterable[str]) -> str:
    """Join the segments of one comment. The pause between two of them ends a clause."""
    parts: list[str] = []
    for text in filter(None, map(str.strip, texts)):
        if parts and not parts[-1].rstrip(_CLOSING_QUOTES).endswith(_CLAUSE_ENDS):
            parts.append("，")
        elif parts and parts[-1][-1].isascii():
            parts.append(" ")
        parts.append(text)
    return "".join(parts)


def transcribe_file(path: Path, recognizer: Recognizer) -> Transcript:
    """Decode, find the speech and recognise it. Segments with nothing said are left out."""

    def hear(speech: SpeechSegment) -> TranscriptSegment:
        text = recognizer.transcribe(speech.samples).text
        return TranscriptSegment(speech.start_s, speech.end_s, text)

    timeline = Timeline()
    blocks = decode(path, track=track_with_speech(path), timeline=timeline)
    segments = in_lanes(hear, map(timeline.place, find_speech(blocks)))
    return Transcript(tuple(segment for segment in segments if segment.text))
