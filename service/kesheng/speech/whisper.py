"""Whisper, on CTranslate2 in int8."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from tokenizers import Tokenizer

from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.errors import BadInput
from kesheng.speech.hallucinations import is_runaway, remove_credits, remove_loops
from kesheng.speech.recognizer import Utterance, Word
from kesheng.speech.writing import CLAUSE_MARKS, borrow_punctuation, tidy

# No earlier text is given, so a slip in one segment cannot spread to the next.
_PLAIN_START = "<|startoftranscript|><|zh|><|transcribe|><|notimestamps|>"
# Whisper often leaves Chinese unpunctuated, and copies the style of a prompt. But a prompt costs
# characters and seeps into unclear sound, so a prompted reading lends only its punctuation.
_PROMPTED_START = f"<|startofprev|> 以下是普通话的句子，使用简体中文。{_PLAIN_START}"
_RUN_ON_CLAUSE = re.compile(f"[^{CLAUSE_MARKS}]{{10}}")

_WINDOW_S = 30
_WINDOW_FRAMES = 3000
_BEAM_SIZE = 5
_TARGET_PEAK = 0.5
_FAINTEST_PEAK = 1e-4
# Above the fastest speech. Without a cap, each loop would run to Whisper's limit.
_MAX_TOKENS_PER_S = 15
_SPARE_TOKENS = 12
_MAX_TOKENS = 224
# Whisper's own test for a window with no speech, and a floor under it for babble and music.
_NO_SPEECH_PROBABILITY = 0.6
_UNSURE_LOG_PROBABILITY = -1.0
_GUESSING_LOG_PROBABILITY = -1.5

_SAMPLES_PER_FRAME = 160
_ALIGNMENT_STEP_S = 0.02
_MAX_ALIGNED_TOKENS = 440  # the decoder has 448 positions
_CLAUSE_OPENING = re.compile(r"\b\w\w")
_LONGEST_OPENING_S = 0.4
_AS_WHISPER_PUNCTUATES = str.maketrans("，？！；：", ",?!;:")


@dataclass(frozen=True, slots=True)
class _Reading:
    text: str
    ran_on: bool
    mean_log_probability: float
    no_speech_probability: float

    @property
    def invented(self) -> bool:
        doubts_speech = self.no_speech_probability > _NO_SPEECH_PROBABILITY
        floor = _UNSURE_LOG_PROBABILITY if doubts_speech else _GUESSING_LOG_PROBABILITY
        return self.mean_log_probability < floor


class WhisperRecognizer:
    def __init__(self, folder: Path, *, threads: int | None = None, device: str = "cpu") -> None:
        try:
            self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
            self._model = ctranslate2.models.Whisper(
                str(folder), device, compute_type="int8", intra_threads=threads or 0
            )
            config = json.loads((folder / "config.json").read_bytes())
        except (RuntimeError, ValueError, IndexError, MemoryError) as error:
            raise BadInput(f"The Whisper model in {folder} cannot be loaded: {error}") from None
        if not self._model.is_multilingual:
            raise BadInput(f"The Whisper model in {folder} knows only English.")
        self._log_mel = FeatureExtractor(feature_size=self._model.n_mels)
        self._can_align = bool(config.get("alignment_heads"))

    def transcribe(self, samples: Samples) -> Utterance:
        return self._transcribe(samples, timed=False)

    def transcribe_with_times(self, samples: Samples) -> Utterance:
        return self._transcribe(samples, timed=self._can_align)

    def _transcribe(self, samples: Samples, *, timed: bool) -> Utterance:
        seconds = len(samples) / SAMPLE_RATE_HZ
        if seconds > _WINDOW_S:
            raise ValueError(f"Whisper hears {_WINDOW_S} s at most. Cut with find_speech first.")
        peak = float(np.abs(samples).max(initial=0))
        if peak < _FAINTEST_PEAK:
            return Utterance("")
        encoded = self._encode(samples * np.float32(_TARGET_PEAK / peak))
        max_tokens = min(_MAX_TOKENS, _SPARE_TOKENS + round(seconds * _MAX_TOKENS_PER_S))
        text = self._hear(encoded, max_tokens)
        if _RUN_ON_CLAUSE.search(text):
            prompted = self._read(encoded, _PROMPTED_START, max_tokens, beam_size=1)
            text = borrow_punctuation(text, prompted.text)
        text = remove_credits(text)
        return Utterance(text, self._align(encoded, text, len(samples)) if timed else ())

    def _align(
        self, encoded: ctranslate2.StorageView, text: str, sample_count: int
    ) -> tuple[Word, ...]:
        """Time each character by where the model listens as it reads the finished text."""
        tokens = self._tokenizer.encode(
            text.translate(_AS_WHISPER_PUNCTUATES), add_special_tokens=False
        )
        if not 0 < len(tokens) <= _MAX_ALIGNED_TOKENS:
            return ()
        # CTranslate2 adds <|notimestamps|> itself.
        start_ids = self._tokenizer.encode(_PLAIN_START, add_special_tokens=False).ids[:-1]
        [result] = self._model.align(
            encoded, start_ids, [tokens.ids], sample_count // _SAMPLES_PER_FRAME
        )
        if not result.alignments:
            return ()
        token_indices, steps = np.array(result.alignments).T
        first_visits = np.searchsorted(token_indices, np.arange(len(tokens) + 1))
        edges_s = steps[first_visits.clip(max=len(steps) - 1)] * _ALIGNMENT_STEP_S
        # A token may hold several characters, or a part of one.
        starts_s: dict[int, float] = {}
        ends_s: dict[int, float] = {}
        for index, (first, last) in enumerate(tokens.offsets):
            shares_s = np.linspace(edges_s[index], edges_s[index + 1], last - first + 1).tolist()
            for share, position in enumerate(range(first, last)):
                starts_s.setdefault(position, shares_s[share])
                ends_s[position] = shares_s[share + 1]
        # Speech that Whisper left unwritten is counted into the first character after it.
        for opening in _CLAUSE_OPENING.finditer(text):
            if (at := opening.start()) in starts_s:
                starts_s[at] = max(starts_s[at], ends_s[at] - _LONGEST_OPENING_S)
        return tuple(Word(text[at], start_s, ends_s[at]) for at, start_s in starts_s.items())

    def _hear(self, encoded: ctranslate2.StorageView, max_tokens: int) -> str:
        reading = self._read(encoded, _PLAIN_START, max_tokens)
        text = "" if reading.invented else remove_loops(reading.text)
        if text and reading.ran_on:
            # A loop hides whatever was said after it began.
            retry = self._read(encoded, _PLAIN_START, max_tokens, repetition_penalty=1.3)
            if not (retry.ran_on or retry.invented):
                return remove_loops(retry.text)
        return text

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
        *,
        beam_size: int = _BEAM_SIZE,
        repetition_penalty: float = 1,
    ) -> _Reading:
        start_ids = self._tokenizer.encode(start, add_special_tokens=False).ids
        [result] = self._model.generate(
            encoded,
            [start_ids],
            beam_size=beam_size,
            # CTranslate2 writes half of this at most, and counts the prompt against the rest.
            max_length=2 * max(max_tokens, len(start_ids)),
            repetition_penalty=repetition_penalty,
            return_scores=True,
            return_no_speech_prob=True,
        )
        token_ids = result.sequences_ids[0]
        text = tidy(self._tokenizer.decode(token_ids), space_between_han="，")
        ran_on = len(token_ids) >= max_tokens or is_runaway(text)
        return _Reading(text, ran_on, result.scores[0], result.no_speech_prob)
