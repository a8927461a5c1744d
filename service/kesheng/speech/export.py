"""Render a transcript as JSON, plain text or subtitles."""

import html
import json
from collections.abc import Callable

from kesheng.speech.subtitles import Cue, cues
from kesheng.speech.timing import TimedTranscript

Renderer = Callable[[TimedTranscript], str]

# SubRip has no escapes, and players take these for styling.
_SRT_LOOKALIKES = str.maketrans("<>{}", "＜＞｛｝")


def _as_json(transcript: TimedTranscript) -> str:
    segments = [
        {"start": round(segment.start_s, 3), "end": round(segment.end_s, 3), "text": segment.text}
        for segment in transcript.segments
    ]
    return json.dumps({"segments": segments}, ensure_ascii=False, indent=2) + "\n"


def _as_text(transcript: TimedTranscript) -> str:
    return "".join(f"{segment.text}\n" for segment in transcript.segments)


def _as_srt(transcript: TimedTranscript) -> str:
    return "".join(
        f"{number}\n{_times(cue, ',')}\n{cue.text.translate(_SRT_LOOKALIKES)}\n\n"
        for number, cue in enumerate(cues(transcript.segments), 1)
    )


def _as_vtt(transcript: TimedTranscript) -> str:
    return "WEBVTT\n\n" + "".join(
        f"{_times(cue, '.')}\n{html.escape(cue.text, quote=False)}\n\n"
        for cue in cues(transcript.segments)
    )


def _times(cue: Cue, decimal_mark: str) -> str:
    stamps = (divmod(round(at_s * 1000), 1000) for at_s in (cue.start_s, cue.end_s))
    return " --> ".join(f"{clock(whole_s)}{decimal_mark}{ms:03}" for whole_s, ms in stamps)


def clock(seconds: float) -> str:
    """Write a number of seconds as HH:MM:SS."""
    whole_s = int(seconds)
    return f"{whole_s // 3600:02}:{whole_s // 60 % 60:02}:{whole_s % 60:02}"


FORMATS: dict[str, Renderer] = {"json": _as_json, "txt": _as_text, "srt": _as_srt, "vtt": _as_vtt}
