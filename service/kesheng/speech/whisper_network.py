"""Run Whisper's encoder and decoder on CTranslate2, with a lane for each core."""

import json
import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

from kesheng.audio.pcm import Samples
from kesheng.errors import BadInput
from kesheng.speech.lanes import lane_count, share_freed_memory
from kesheng.speech.recognizer import Rival, Word
from kesheng.speech.writing import tidy

Encoded = NDArray[np.floating[Any]]
_view = ctranslate2.StorageView.from_array

# No earlier text is given, so a slip in one segment cannot spread to the next. Timestamps stay on:
# they mark clauses, and without them a short window makes Whisper say one sentence in 20 twice.
_START = "<|startoftranscript|><|{language}|><|transcribe|>"
_BEAM_SIZE = 5  # 8 is no more accurate
# Above the fastest speech. Without a cap, each loop would run to Whisper's limit.
_MAX_TOKENS_PER_S = 15
_SPARE_TOKENS = 14
_MAX_TOKENS = 224
_MAX_PROMPT_TOKENS = 100
# Whisper's own test for a window with no speech, and a floor under it for babble and music.
_NO_SPEECH_PROBABILITY = 0.6
_UNSURE_LOG_PROBABILITY = -1.0
_GUESSING_LOG_PROBABILITY = -1.5
_MAX_ALIGNED_TOKENS = 440  # the decoder has 448 positions
_ALIGNED_MARGIN_S = 1
_AS_WHISPER_PUNCTUATES = str.maketrans("，？！；：", ",?!;:")
_STEP_S = 0.02  # of the encoder's output, and so of Whisper's timestamps
_CLAUSE_OPENING = re.compile(r"\b\w\w")
_LONGEST_OPENING_S = 0.4
_LANGUAGE_STEPS = 75  # 1.5 s tells English from Chinese


class Hypothesis(NamedTuple):
    """Holds the text that one decoding gave, and the signs of whether to trust it."""

    text: str
    until_s: float | None  # where it says that the last clause ends
    timestamps_s: tuple[float, ...]
    cut_off: bool
    mean_log_probability: float
    no_speech_probability: float
    rivals: tuple[Rival, ...]

    @property
    def invented(self) -> bool:
        doubts_speech = self.no_speech_probability > _NO_SPEECH_PROBABILITY
        floor = _UNSURE_LOG_PROBABILITY if doubts_speech else _GUESSING_LOG_PROBABILITY
        return self.mean_log_probability < floor

    @property
    def is_sure(self) -> bool:
        return (
            self.no_speech_probability <= _NO_SPEECH_PROBABILITY
            and self.mean_log_probability >= _UNSURE_LOG_PROBABILITY
        )


class WhisperNetwork:
    def __init__(self, folder: Path, cores: int, device: str) -> None:
        share_freed_memory()
        lanes = lane_count(cores)
        try:
            self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
            self._model = ctranslate2.models.Whisper(
                str(folder),
                device,
                compute_type="int8" if device == "cpu" else "auto",
                inter_threads=lanes,
                intra_threads=cores // lanes,
            )
            config = json.loads((folder / "config.json").read_bytes())
        except (RuntimeError, ValueError, IndexError, MemoryError) as error:
            raise BadInput(f"The Whisper model in {folder} cannot be loaded: {error}") from None
        if not self._model.is_multilingual:
            raise BadInput(f"The Whisper model in {folder} knows only English.")
        threadpool_limits(1, "blas")  # numpy's idle threads would spin on the lanes' cores
        self.log_mel = FeatureExtractor(feature_size=self._model.n_mels)
        self._can_align = bool(config.get("alignment_heads"))
        self._first_timestamp_id = self._ids("<|notimestamps|>")[0] + 1

    def encode(self, samples: Samples, window_s: float) -> Encoded:
        features = np.zeros((1, self._model.n_mels, 2 * round(window_s / _STEP_S)), np.float32)
        # Padding the features is more accurate than padding the sound.
        heard = self.log_mel(samples)[:, : features.shape[-1]]
        features[0, :, : heard.shape[-1]] = heard
        return np.array(self._model.encode(_view(features), to_cpu=True))

    def decode(
        self,
        encoded: Encoded,
        seconds: float,
        prompt: str,
        repetition_penalty: float,
        language: str,
    ) -> Hypothesis:
        start_ids = self._ids(f"<|startofprev|>{prompt}" if prompt else "")[:_MAX_PROMPT_TOKENS]
        start_ids += self._start_ids(language)
        max_tokens = min(_MAX_TOKENS, _SPARE_TOKENS + round(seconds * _MAX_TOKENS_PER_S))
        [result] = self._model.generate(
            _view(encoded),
            [start_ids],
            beam_size=_BEAM_SIZE,
            num_hypotheses=_BEAM_SIZE,
            # CTranslate2 writes half of this at most, and counts the prompt against the rest.
            max_length=2 * max(max_tokens, len(start_ids)),
            repetition_penalty=repetition_penalty,
            length_penalty=0,  # the search can then stop as soon as its best readings end
            return_scores=True,
            return_no_speech_prob=True,
        )
        (ids, score), *others = zip(result.sequences_ids, result.scores, strict=True)
        steps = [token_id - self._first_timestamp_id for token_id in ids]
        last_step = steps[-1] if steps else 0
        return Hypothesis(
            text=self._text(ids),
            until_s=last_step * _STEP_S if last_step > 0 else None,
            timestamps_s=tuple(step * _STEP_S for step in steps if step >= 0),
            cut_off=len(ids) >= max_tokens,
            mean_log_probability=score / (len(ids) + 1),
            no_speech_probability=result.no_speech_prob,
            rivals=tuple(Rival(self._text(other), score - lower) for other, lower in others),
        )

    def english_probabilities(self, encoded: Encoded, times_s: Sequence[float]) -> list[float]:
        """Judge the language around each time, at the cost of one step of the decoder for all."""
        if not times_s:
            return []
        firsts = [max(0, round(at_s / _STEP_S) - _LANGUAGE_STEPS // 2) for at_s in times_s]
        steps = np.add.outer(firsts, np.arange(_LANGUAGE_STEPS))
        windows = encoded[0].take(steps, axis=0, mode="clip")
        return [dict(each)["<|en|>"] for each in self._model.detect_language(_view(windows))]

    def likelihoods(
        self, encoded: Encoded, before: str, text: str, seconds: float, language: str
    ) -> list[float]:
        """Return how likely each token of `text` is to follow `before`, or 0 if that is unknown."""
        known_ids, ids = (self._ids(it.translate(_AS_WHISPER_PUNCTUATES)) for it in (before, text))
        result = self._force(encoded, known_ids + ids, seconds, language)
        return list(result.text_token_probs[len(known_ids) :]) if result else [0]

    def align(self, encoded: Encoded, text: str, seconds: float, language: str) -> tuple[Word, ...]:
        """Time each character of `text`, or return () if the model has no alignment heads."""
        written = text.translate(_AS_WHISPER_PUNCTUATES)
        tokens = self._tokenizer.encode(written, add_special_tokens=False)
        result = self._force(encoded, tokens.ids, seconds, language)
        return _timed_characters(text, tokens.offsets, result.alignments) if result else ()

    def _force(self, encoded: Encoded, ids: list[int], seconds: float, language: str) -> Any:
        """Have the decoder read these tokens, and return what it made of them, or None."""
        if not self._can_align or len(ids) > _MAX_ALIGNED_TOKENS:
            return None
        step_count = round((seconds + _ALIGNED_MARGIN_S) / _STEP_S)
        # CTranslate2 takes an array with a row for each mel band for sound, and encodes it again.
        step_count += step_count == self._model.n_mels
        spoken, frame_count = encoded[:, :step_count].copy(), 2 * int(seconds / _STEP_S)
        return self._model.align(_view(spoken), self._start_ids(language), [ids], frame_count)[0]

    def _start_ids(self, language: str) -> list[int]:
        return self._ids(_START.format(language=language))

    def _text(self, ids: list[int]) -> str:
        runs = groupby(ids, key=lambda token_id: token_id >= self._first_timestamp_id)
        clauses = (self._tokenizer.decode(list(run)) for is_time, run in runs if not is_time)
        return tidy(" ".join(clauses), space_between_han="，")

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)


def _timed_characters(
    text: str, token_offsets: Sequence[tuple[int, int]], path: Sequence[tuple[int, int]]
) -> tuple[Word, ...]:
    """Time each character of a finished text by where Whisper listens as it reads it.

    `path` pairs each token's index with the steps of sound that it takes.
    """
    if not path:
        return ()
    token_indices, steps = np.array(path).T
    first_visits = np.searchsorted(token_indices, np.arange(len(token_offsets) + 1))
    edges_s = steps[first_visits.clip(max=len(steps) - 1)] * _STEP_S
    # A token may hold several characters, or a part of one.
    starts_s: dict[int, float] = {}
    ends_s: dict[int, float] = {}
    for index, (first, last) in enumerate(token_offsets):
        shares_s = np.linspace(edges_s[index], edges_s[index + 1], last - first + 1).tolist()
        for share, position in enumerate(range(first, last)):
            starts_s.setdefault(position, shares_s[share])
            ends_s[position] = shares_s[share + 1]
    # Speech that Whisper left unwritten is counted into the first character after it.
    for opening in _CLAUSE_OPENING.finditer(text):
        if (at := opening.start()) in starts_s:
            starts_s[at] = max(starts_s[at], ends_s[at] - _LONGEST_OPENING_S)
    return tuple(Word(text[at], start_s, ends_s[at]) for at, start_s in starts_s.items())
