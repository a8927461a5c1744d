"""Recognise with Whisper, in a window cut down to the segment, and check what it writes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, exp
from pathlib import Path

import numpy as np

from kesheng.audio.echo import remove_echo
from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.speech.hallucinations import is_runaway, says_it_twice
from kesheng.speech.lanes import usable_cores
from kesheng.speech.recognizer import Rival, Utterance
from kesheng.speech.timing import Span
from kesheng.speech.transcript import join_texts
from kesheng.speech.whisper_checks import Checker
from kesheng.speech.whisper_english import english_spans
from kesheng.speech.whisper_network import Encoded, Hypothesis, WhisperNetwork
from kesheng.speech.writing import has_han

# The encoder costs a fifth as much at 10 s as at 30 s. Below that, errors climb.
_FULL_WINDOW_S, _SHORTEST_WINDOW_S, _MARGIN_S = 30, 10, 1.5
_TARGET_PEAK = 0.95
_FAINTEST_PEAK = 1e-4
_LOOP_PENALTY = 1.3
# A segment ends with its speech. If a reading ends this much sooner, it left some out.
_UNREAD_S = 2.0
_OVERRUN_S = 1.5  # and one that ends this much later made something up


@dataclass(frozen=True, slots=True)
class _Request:
    timed: bool = False
    prompt: str = ""
    language: str | None = None  # None for Chinese that may have English sentences in it


class WhisperRecognizer:
    def __init__(self, folder: Path, *, threads: int | None = None, device: str = "cpu") -> None:
        self._network = WhisperNetwork(folder, threads or usable_cores(), device)

    def transcribe(self, samples: Samples) -> Utterance:
        return self._transcribe(remove_echo(samples), _Request())

    def transcribe_with_times(self, samples: Samples) -> Utterance:
        return self._transcribe(remove_echo(samples), _Request(timed=True))

    def transcribe_expecting(self, samples: Samples, terms: Sequence[str]) -> Utterance:
        return self._transcribe(remove_echo(samples), _Request(prompt=f"{'，'.join(terms)}。"))

    def _transcribe(self, samples: Samples, request: _Request) -> Utterance:
        if _seconds(samples) > _FULL_WINDOW_S:
            raise ValueError("Whisper hears 30 s at most. Cut with find_speech first.")
        peak = float(np.abs(samples).max(initial=0))
        if peak < _FAINTEST_PEAK:
            return Utterance("")
        levelled, language = samples * np.float32(_TARGET_PEAK / peak), request.language or "zh"
        encoded, heard = self._hear(levelled, request.prompt, language)
        if language == "en" and not heard.is_sure:
            return Utterance("")
        if request.language is None:
            spans = english_spans(self._network, encoded, levelled, heard.timestamps_s)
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
        # The other readings share the faults of one that had to be mended.
        rivals = heard.rivals if text == heard.text else ()
        read = Utterance(text, words, 1 - exp(heard.mean_log_probability), rivals)
        return _joined(read, self._transcribe(_cut(samples, read_s), request), read_s)

    def _transcribe_mixed(
        self, samples: Samples, spans: Sequence[Span], request: _Request
    ) -> Utterance | None:
        """Hear each language on its own. Return None if no span turns out to be English."""
        in_english, in_chinese = _Request(request.timed, "", "en"), replace(request, language="zh")
        whole, read_s = Utterance(""), 0.0
        for start_s, end_s in spans:
            english = self._transcribe(_cut(samples, start_s, end_s), in_english)
            if english.text and not has_han(english.text):
                chinese = self._transcribe(_cut(samples, read_s, start_s), in_chinese)
                whole, read_s = _joined(_joined(whole, chinese, read_s), english, start_s), end_s
        if not whole.text:
            return None
        return _joined(whole, self._transcribe(_cut(samples, read_s), in_chinese), read_s)

    def _hear(self, samples: Samples, prompt: str, language: str) -> tuple[Encoded, Hypothesis]:
        """Decode in a short window and, if that goes wrong, in the one Whisper was trained on."""
        seconds = _seconds(samples)
        window_s = min(max(_SHORTEST_WINDOW_S, ceil(seconds + _MARGIN_S)), _FULL_WINDOW_S)
        encoded = self._network.encode(samples, window_s)
        heard = self._network.decode(encoded, seconds, prompt, 1, language)
        overran = (heard.until_s or 0) > seconds + _OVERRUN_S
        if _ran_on(heard) or overran or says_it_twice(heard.text):
            whole = self._network.encode(samples, _FULL_WINDOW_S)
            # A loop hides whatever was said after it began, but a penalty garbles real repeats.
            for penalty in (1, _LOOP_PENALTY) if is_runaway(heard.text) else (1,):
                retry = self._network.decode(whole, seconds, prompt, penalty, language)
                if not (_ran_on(retry) or retry.invented):
                    return whole, retry
        return encoded, heard


def _joined(first: Utterance, second: Utterance, second_start_s: float) -> Utterance:
    return Utterance(
        join_texts([first.text, second.text]),
        first.words + tuple(word.later_by(second_start_s) for word in second.words),
        first.doubt or second.doubt,
        (
            *(Rival(join_texts([own, second.text]), cost) for own, cost in first.rivals),
            *(Rival(join_texts([first.text, own]), cost) for own, cost in second.rivals),
        ),
    )


def _cut(samples: Samples, start_s: float, end_s: float = _FULL_WINDOW_S) -> Samples:
    return samples[round(start_s * SAMPLE_RATE_HZ) : round(end_s * SAMPLE_RATE_HZ)]


def _ran_on(heard: Hypothesis) -> bool:
    return heard.cut_off or is_runaway(heard.text)


def _seconds(samples: Samples) -> float:
    return len(samples) / SAMPLE_RATE_HZ
