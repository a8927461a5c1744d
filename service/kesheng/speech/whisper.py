"""Recognise with Whisper, in a window cut down to the segment, and check what it writes."""

from collections.abc import Sequence
from math import ceil, exp
from pathlib import Path

import numpy as np

from kesheng.audio.echo import remove_echo
from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.speech.hallucinations import is_runaway, remove_credits, remove_loops, says_it_twice
from kesheng.speech.lanes import usable_cores
from kesheng.speech.recognizer import Rival, Utterance
from kesheng.speech.transcript import join_texts
from kesheng.speech.whisper_network import Encoded, Hypothesis, WhisperNetwork

# The encoder costs a fifth as much at 10 s as at 30 s. Below that, errors climb.
_FULL_WINDOW_S, _SHORTEST_WINDOW_S, _MARGIN_S = 30, 10, 1.5
_TARGET_PEAK = 0.95
_FAINTEST_PEAK = 1e-4
_LOOP_PENALTY = 1.3
# A segment ends with its speech. If a reading ends this much sooner, it left some out.
_UNREAD_S = 2.0
_OVERRUN_S = 1.5  # and one that ends this much later made something up


class WhisperRecognizer:
    def __init__(self, folder: Path, *, threads: int | None = None, device: str = "cpu") -> None:
        self._network = WhisperNetwork(folder, threads or usable_cores(), device)

    def transcribe(self, samples: Samples) -> Utterance:
        return self._transcribe(remove_echo(samples))

    def transcribe_with_times(self, samples: Samples) -> Utterance:
        return self._transcribe(remove_echo(samples), timed=True)

    def transcribe_expecting(self, samples: Samples, terms: Sequence[str]) -> Utterance:
        return self._transcribe(remove_echo(samples), prompt=f"{'，'.join(terms)}。")

    def _transcribe(self, samples: Samples, *, timed: bool = False, prompt: str = "") -> Utterance:
        if _seconds(samples) > _FULL_WINDOW_S:
            raise ValueError("Whisper hears 30 s at most. Cut with find_speech first.")
        peak = float(np.abs(samples).max(initial=0))
        if peak < _FAINTEST_PEAK:
            return Utterance("")
        encoded, heard = self._hear(samples * np.float32(_TARGET_PEAK / peak), prompt)
        text = "" if heard.invented else _cleaned(heard.text)
        if not text:
            return Utterance("")
        read_s = heard.until_s or _seconds(samples)
        if read_s > _seconds(samples) - _UNREAD_S:
            read_s = _seconds(samples)
        words = self._network.align(encoded, text, read_s) if timed else ()
        unread = samples[round(read_s * SAMPLE_RATE_HZ) :]
        rest = self._transcribe(unread, timed=timed, prompt=prompt)
        words += tuple(word.later_by(read_s) for word in rest.words)
        doubt = 1 - exp(heard.mean_log_probability)
        rivals = (
            *(Rival(join_texts([_cleaned(own), rest.text]), cost) for own, cost in heard.rivals),
            *(Rival(join_texts([text, later]), cost) for later, cost in rest.rivals),
        )
        return Utterance(join_texts([text, rest.text]), words, doubt, rivals)

    def _hear(self, samples: Samples, prompt: str) -> tuple[Encoded, Hypothesis]:
        """Decode in a short window and, if that goes wrong, in the one Whisper was trained on."""
        seconds = _seconds(samples)
        window_s = min(max(_SHORTEST_WINDOW_S, ceil(seconds + _MARGIN_S)), _FULL_WINDOW_S)
        encoded = self._network.encode(samples, window_s)
        heard = self._network.decode(encoded, seconds, prompt, repetition_penalty=1)
        overran = (heard.until_s or 0) > seconds + _OVERRUN_S
        if _ran_on(heard) or overran or says_it_twice(heard.text):
            whole = self._network.encode(samples, _FULL_WINDOW_S)
            # A loop hides whatever was said after it began.
            penalty = _LOOP_PENALTY if is_runaway(heard.text) else 1
            retry = self._network.decode(whole, seconds, prompt, penalty)
            if not (_ran_on(retry) or retry.invented):
                return whole, retry
        return encoded, heard


def _cleaned(text: str) -> str:
    return remove_credits(remove_loops(text))


def _ran_on(heard: Hypothesis) -> bool:
    return heard.cut_off or is_runaway(heard.text)


def _seconds(samples: Samples) -> float:
    return len(samples) / SAMPLE_RATE_HZ
