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
_START = "<|startoftranscript|><|zh|><|transcribe|>"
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


class Hypothesis(NamedTuple):
    """Holds the text that one decoding gave, and the signs of whether to trust it."""

    text: str
    until_s: float | None  # where it says that the last clause ends
    cut_off: bool
    mean_log_probability: float
    no_speech_probability: float
    rivals: tuple[Rival, ...]

    @property
    def invented(self) -> bool:
        doubts_speech = self.no_speech_probability > _NO_SPEECH_PROBABILITY
        floor = _UNSURE_LOG_PROBABILITY if doubts_speech else _GUESSING_LOG_PROBABILITY
        return self.mean_log_probability < floor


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
        self._log_mel = FeatureExtractor(feature_size=self._model.n_mels)
        self._can_align = bool(config.get("alignment_heads"))
        self._first_timestamp_id = self._ids("<|notimestamps|>")[0] + 1

    def encode(self, samples: Samples, window_s: float) -> Encoded:
        features = np.zeros((1, self._model.n_mels, 2 * round(window_s / _STEP_S)), np.float32)
        # Padding the features is more accurate than padding the sound.
        heard = self._log_mel(samples)[:, : features.shape[-1]]
        features[0, :, : heard.shape[-1]] = heard
        return np.array(self._model.encode(_view(features), to_cpu=True))

    def decode(
        self, encoded: Encoded, seconds: float, prompt: str, repetition_penalty: float
    ) -> Hypothesis:
        start_ids = self._ids(f"<|startofprev|>{prompt}" if prompt else "")[:_MAX_PROMPT_TOKENS]
        start_ids += self._ids(_START)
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
        last_step = ids[-1] - self._first_timestamp_id if ids else 0
        return Hypothesis(
            text=self._text(ids),
            until_s=last_step * _STEP_S if last_step > 0 else None,
            cut_off=len(ids) >= max_tokens,
            mean_log_probability=score / (len(ids) + 1),
            no_speech_probability=result.no_speech_prob,
            rivals=tuple(Rival(self._text(other), score - lower) for other, lower in others),
        )

    def align(self, encoded: Encoded, text: str, seconds: float) -> tuple[Word, ...]:
        """Time each character of `text`, or return () if the model has no alignment heads."""
        written = text.translate(_AS_WHISPER_PUNCTUATES)
        tokens = self._tokenizer.encode(written, add_special_tokens=False)
        if not self._can_align or len(tokens) > _MAX_ALIGNED_TOKENS:
            return ()
        spoken = encoded[:, : round((seconds + _ALIGNED_MARGIN_S) / _STEP_S)].copy()
        frame_count = 2 * int(seconds / _STEP_S)
        [result] = self._model.align(_view(spoken), self._ids(_START), [tokens.ids], frame_count)
        return _timed_characters(text, tokens.offsets, result.alignments)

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
