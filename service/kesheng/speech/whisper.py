"""Whisper, on CTranslate2 in int8."""

from dataclasses import dataclass
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from tokenizers import Tokenizer

from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.errors import BadInput
from kesheng.speech.hallucinations import echoes, is_runaway, remove_credits, remove_loops
from kesheng.speech.recognizer import Utterance
from kesheng.speech.writing import tidy

# Whisper copies its prompt's style: simplified characters, with punctuation. The prompt holds no
# opinion that could colour a comment, and it is the only context, so a slip cannot spread.
PROMPT = "以下是普通话的句子，使用简体中文。"

_PLAIN_START = "<|startoftranscript|><|zh|><|transcribe|><|notimestamps|>"
_PROMPTED_START = f"<|startofprev|> {PROMPT}{_PLAIN_START}"

_WINDOW_S = 30
_WINDOW_FRAMES = 3000
_BEAM_SIZE = 5
_TARGET_PEAK = 0.5
_FAINTEST_PEAK = 1e-4
# Above the fastest speech. Without a cap, each loop would run to Whisper's limit.
_MAX_TOKENS_PER_S = 15
_SPARE_TOKENS = 12
_MAX_TOKENS = 224
# Whisper's own test for a window with no speech.
_NO_SPEECH_PROBABILITY = 0.6
_UNSURE_LOG_PROBABILITY = -1.0


@dataclass(frozen=True, slots=True)
class _Reading:
    text: str
    ran_on: bool


class WhisperRecognizer:
    def __init__(self, folder: Path, *, threads: int | None = None) -> None:
        try:
            self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
            self._model = ctranslate2.models.Whisper(
                str(folder), compute_type="int8", intra_threads=threads or 0
            )
        except (RuntimeError, ValueError, IndexError, MemoryError) as error:
            raise BadInput(f"The Whisper model in {folder} cannot be loaded: {error}") from None
        if not self._model.is_multilingual:
            raise BadInput(f"The Whisper model in {folder} knows only English.")
        self._log_mel = FeatureExtractor(feature_size=self._model.n_mels)

    def transcribe(self, samples: Samples) -> Utterance:
        seconds = len(samples) / SAMPLE_RATE_HZ
        if seconds > _WINDOW_S:
            raise ValueError(f"Whisper hears {_WINDOW_S} s at most. Cut with find_speech first.")
        peak = float(np.abs(samples).max(initial=0))
        if peak < _FAINTEST_PEAK:
            return Utterance("")
        encoded = self._encode(samples * np.float32(_TARGET_PEAK / peak))
        max_tokens = min(_MAX_TOKENS, _SPARE_TOKENS + round(seconds * _MAX_TOKENS_PER_S))
        reading = self._read(encoded, _PROMPTED_START, max_tokens)
        if echoes(reading.text, PROMPT):
            # Deleting the phrase would be wrong if it was really said.
            reading = self._read(encoded, _PLAIN_START, max_tokens)
        if reading.ran_on:
            # A loop hides whatever was said after it began.
            retry = self._read(encoded, _PLAIN_START, max_tokens, repetition_penalty=1.3)
            if remove_loops(reading.text) and not retry.ran_on:
                reading = retry
        return Utterance(remove_credits(remove_loops(reading.text)))

    def _encode(self, samples: Samples) -> ctranslate2.StorageView:
        window = np.pad(samples, (0, _WINDOW_S * SAMPLE_RATE_HZ - len(samples)))
        features = self._log_mel(window)[np.newaxis, :, :_WINDOW_FRAMES]
        return self._model.encode(
            ctranslate2.StorageView.from_array(np.ascontiguousarray(features))
        )

    def _read(
        self,
        encoded: ctranslate2.StorageView,
        start: str,
        max_tokens: int,
        repetition_penalty: float = 1,
    ) -> _Reading:
        start_ids = self._tokenizer.encode(start, add_special_tokens=False).ids
        [result] = self._model.generate(
            encoded,
            [start_ids],
            beam_size=_BEAM_SIZE,
            # CTranslate2 writes half of this at most, and counts the prompt against the rest.
            max_length=2 * max(max_tokens, len(start_ids)),
            repetition_penalty=repetition_penalty,
            return_scores=True,
            return_no_speech_prob=True,
        )
        if (
            result.no_speech_prob > _NO_SPEECH_PROBABILITY
            and result.scores[0] < _UNSURE_LOG_PROBABILITY
        ):
            return _Reading("", ran_on=False)
        token_ids = result.sequences_ids[0]
        text = tidy(self._tokenizer.decode(token_ids), space_between_han="，")
        return _Reading(text, ran_on=len(token_ids) >= max_tokens or is_runaway(text))
