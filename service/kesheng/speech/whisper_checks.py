"""Go back to the sound where Whisper is known to write what was not said."""

import re
from dataclasses import dataclass
from math import prod
from string import digits

import cn2an
import numpy as np

from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.speech.hallucinations import remove_credits, remove_loops
from kesheng.speech.timing import voiced_stretches
from kesheng.speech.whisper_network import WhisperNetwork
from kesheng.speech.whisper_runtime import Encoded
from kesheng.speech.writing import in_both_scripts

_SHORTEST_SYLLABLE_S = 0.09
# Over noise, the first token of a credit has 0.002 at most, and its tokens average under 0.1.
_SAID_OPENING_PROBABILITY = 0.02
_SAID_MEAN_PROBABILITY = 0.25
_UNSPOKEN_S = 0.03  # what alignment leaves to a character that has no sound of its own
_MEL_STEP_S = 0.01
_RHYTHMIC_CORRELATION = 0.35
_NEARLY_AS_ALIKE = 0.75  # a rhythm also fits at twice its period

_NUMERALS = "零一二三四五六七八九"
_WHOLE_PERCENT = re.compile(rf"(?<![\d.,])([0-9]{{1,3}})%(?:点[\d{_NUMERALS}]*)?")
_MAX_DECIMALS = 3


@dataclass(frozen=True, slots=True, eq=False)
class Checker:
    """Holds one stretch of sound, against which a reading of it can be checked."""

    network: WhisperNetwork
    encoded: Encoded
    samples: Samples
    language: str

    def mend(self, text: str) -> str:
        text = remove_credits(remove_loops(text, self._times_said), self._was_said)
        return _WHOLE_PERCENT.sub(self._with_decimals, text)

    def _was_said(self, clause: re.Match[str]) -> bool:
        """Tell whether a clause has a voice of its own, which sounds like it."""
        before = clause.string[: clause.start()]
        spans = self._spans(clause)
        voiced_s = self._voiced_s(spans[0][0], spans[-1][1]) if spans else 0
        if voiced_s < _syllables(clause[0]) * _SHORTEST_SYLLABLE_S:
            return False
        return any(
            each[0] > _SAID_OPENING_PROBABILITY and prod(each) > _SAID_MEAN_PROBABILITY ** len(each)
            for each in (self._likelihoods(before, text) for text in in_both_scripts(clause[1]))
        )

    def _times_said(self, loop: re.Match[str]) -> int | None:
        """Count a loop's real repeats: Whisper loses count, and writes six or nine for five."""
        if not (spans := self._spans(loop)):
            return None
        written = loop[0].count(loop[1])
        spoken = sum(end_s - start_s > _UNSPOKEN_S for start_s, end_s in spans)
        if spoken == len(spans):
            return written
        start_s, end_s = spans[0][0], spans[-1][1]
        voiced = [at for at in voiced_stretches(self.samples) if at[1] > start_s and at[0] < end_s]
        if not voiced:
            return 1
        start_s, end_s = max(start_s, voiced[0][0]), min(end_s, voiced[-1][1])
        shortest_s = max(1, _syllables(loop[1])) * _SHORTEST_SYLLABLE_S
        if period_s := self._period_s(start_s, end_s, shortest_s):
            said = (end_s - start_s) / period_s + 0.1  # no pause follows the last one
        else:
            said = min(written * spoken / len(spans), self._voiced_s(start_s, end_s) / shortest_s)
        return min(written, max(1, round(said)))

    def _period_s(self, start_s: float, end_s: float, shortest_s: float) -> float | None:
        """Find how often the sound comes round again, if it does."""
        sound = self.samples[round(start_s * SAMPLE_RATE_HZ) : round(end_s * SAMPLE_RATE_HZ)]
        lags = range(round(shortest_s / _MEL_STEP_S), round((end_s - start_s) / _MEL_STEP_S * 0.6))
        if len(lags) < 3:
            return None
        mel = self.network.log_mel(sound)
        mel = mel - mel.mean(axis=1, keepdims=True)
        alike = np.array([(mel[:, lag:] * mel[:, :-lag]).mean() for lag in lags]) / mel.var()
        inner = alike[1:-1]
        peaks = np.flatnonzero((inner > alike[:-2]) & (inner >= alike[2:]))
        best = inner[peaks].max(initial=0)
        if best < _RHYTHMIC_CORRELATION:
            return None
        return lags[1 + int(peaks[inner[peaks] >= best * _NEARLY_AS_ALIKE][0])] * _MEL_STEP_S

    def _with_decimals(self, percent: re.Match[str]) -> str:
        """Ask again in the spoken order: 百分之五点二 can become 5% before 点二 is reached."""
        before = percent.string[: percent.start()]
        number, spelled = f"{percent[1]}.", f"{before}百分之{cn2an.an2cn(percent[1])}"
        if sum(self._probability(spelled, point) for point in "点點") < 0.5:
            return percent[0]
        spelled += "点"
        if sum(self._probability(spelled, rough) for rough in "多几") > 0.5:
            return f"{spelled[len(before) :]}多" if percent[0].endswith("%") else percent[0]
        for _ in range(_MAX_DECIMALS):
            _, digit, numeral = max(
                (self._probability(before + number, a) * self._probability(spelled, b), a, b)
                for a, b in zip(digits, _NUMERALS, strict=True)
            )
            number, spelled = number + digit, spelled + numeral
            if self._probability(before + number, "%") > 0.5:
                break
        return f"{number}%"

    def _spans(self, found: re.Match[str]) -> list[tuple[float, float]]:
        """Time the spoken characters of a part of a text, or none if the model cannot."""
        words = self.network.align(self.encoded, found.string, self._seconds, self.language)
        part = words[found.start() : found.end()]
        return [(word.start_s, word.end_s) for word in part if word.text.isalnum()]

    def _voiced_s(self, start_s: float, end_s: float) -> float:
        stretches = voiced_stretches(self.samples)
        return sum(max(0, min(end_s, last) - max(start_s, first)) for first, last in stretches)

    def _probability(self, before: str, text: str) -> float:
        return prod(self._likelihoods(before, text))

    def _likelihoods(self, before: str, text: str) -> list[float]:
        return self.network.likelihoods(self.encoded, before, text, self.language)

    @property
    def _seconds(self) -> float:
        return len(self.samples) / SAMPLE_RATE_HZ


def _syllables(text: str) -> int:
    return len(re.findall(r"(?i)[aeiouy]+|[^\W_a-z]", text))
