"""Recognise with Whisper, and check what it writes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from kesheng.audio.echo import remove_echo
from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.speech.hallucinations import is_runaway, says_it_twice
from kesheng.speech.lanes import usable_cores
from kesheng.speech.recognizer import Piece, Utterance
from kesheng.speech.timing import Span
from kesheng.speech.transcript import join_texts
from kesheng.speech.whisper_checks import Checker
from kesheng.speech.whisper_english import english_spans, may_be_english
from kesheng.speech.whisper_network import Hypothesis, WhisperNetwork
from kesheng.speech.whisper_runtime import STEP_S, WINDOW_STEPS, Encoded
from kesheng.speech.writing import has_han

_FULL_WINDOW_S = WINDOW_STEPS * STEP_S
_TARGET_PEAK = 0.95
_FAINTEST_PEAK = 1e-4
_LOOP_PENALTY = 1.3
# A segment ends with its speech. If a reading ends this much sooner, it left some out.
_UNREAD_S = 2.0
_OVERRUN_S = 1.5  # and one that ends this much later made something up


@dataclass(frozen=True, slots=True)
class _Request:
    timed: bool = False
    language: str | None = None  # None for Chinese that may have English sentences in it


class WhisperRecognizer:
    def __init__(self, folder: Path, *, threads: int | None = None, device: str = "cpu") -> None:
        self._network = WhisperNetwork(folder, threads or usable_cores(), device)

    def transcribe(self, samples: Samples) -> Utterance:
        return self._transcribe(remove_echo(samples), _Request())

    def transcribe_with_times(self, samples: Samples) -> Utterance:
        return self._transcribe(remove_echo(samples), _Request(timed=True))

    def _transcribe(self, samples: Samples, request: _Request) -> Utterance:
        if _seconds(samples) > _FULL_WINDOW_S:
            raise ValueError("Whisper hears 30 s at most. Cut with find_speech first.")
        peak = float(np.abs(samples).max(initial=0))
        if peak < _FAINTEST_PEAK:
            return Utterance("")
        levelled, language = samples * np.float32(_TARGET_PEAK / peak), request.language or "zh"
        encoded, heard = self._hear(levelled, language)
        if language == "en" and not (heard.is_sure_sentence and may_be_english(encoded)):
            return Utterance("")
        if request.language is None:
            timed = partial(self._network.align, encoded, heard.text, _seconds(samples), language)
            for spans in english_spans(encoded, levelled, heard.timestamps_s, timed):
                if mixed := self._transcribe_mixed(samples, spans, request):
                    return mixed
        checker = Checker(self._network, encoded, levelled, language)
        text = "" if heard.invented else checker.mend(heard.text)
        if not text:
            return Utterance("")
        read_s = heard.until_s or _seconds(samples)
        if read_s > _seconds(samples) - _UNREAD_S:
            read_s = _seconds(samples)
        words = self._network.align(encoded, text, read_s, language) if request.timed else ()
        piece = Piece(text, partial(self._network.character_costs, encoded))
        read = Utterance(text, words, (piece,) if has_han(text) and self._network.can_score else ())
        return _joined(read, self._transcribe(_cut(samples, read_s), request), read_s)

    def _transcribe_mixed(
        self, samples: Samples, spans: Sequence[Span], request: _Request
    ) -> Utterance | None:
        """Hear each language on its own. Return None if no span turns out to be English."""
        in_english, in_chinese = _Request(request.timed, "en"), replace(request, language="zh")
        whole, read_s = Utterance(""), 0.0
        for start_s, end_s in spans:
            english = self._transcribe(_cut(samples, start_s, end_s), in_english)
            if english.text and not has_han(english.text):
                chinese = self._transcribe(_cut(samples, read_s, start_s), in_chinese)
                whole, read_s = _joined(_joined(whole, chinese, read_s), english, start_s), end_s
        if not whole.text:
            return None
        return _joined(whole, self._transcribe(_cut(samples, read_s), in_chinese), read_s)

    def _hear(self, samples: Samples, language: str) -> tuple[Encoded, Hypothesis]:
        """Decode in a thinned window and, if that goes wrong, in the whole one."""
        seconds = _seconds(samples)
        encoded = self._network.encode(samples)
        heard = self._network.decode(encoded, seconds, 1, language)
        overran = (heard.until_s or 0) > seconds + _OVERRUN_S
        if _ran_on(heard) or overran or says_it_twice(heard.text):
            whole = self._network.encode(samples, exactly=True)
            # A loop hides whatever was said after it began, but a penalty garbles real repeats.
            for penalty in (1, _LOOP_PENALTY) if is_runaway(heard.text) else (1,):
                retry = self._network.decode(whole, seconds, penalty, language)
                if not (_ran_on(retry) or retry.invented):
                    return whole, retry
        return encoded, heard


def _joined(first: Utterance, second: Utterance, second_start_s: float) -> Utterance:
    return Utterance(
        join_texts([first.text, second.text]),
        first.words + tuple(word.later_by(second_start_s) for word in second.words),
        first.pieces + second.pieces,
    )


def _cut(samples: Samples, start_s: float, end_s: float = _FULL_WINDOW_S) -> Samples:
    return samples[round(start_s * SAMPLE_RATE_HZ) : round(end_s * SAMPLE_RATE_HZ)]


def _ran_on(heard: Hypothesis) -> bool:
    return heard.cut_off or is_runaway(heard.text)


def _seconds(samples: Samples) -> float:
    return len(samples) / SAMPLE_RATE_HZ
