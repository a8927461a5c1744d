"""Whisper, on CTranslate2 in int8, with its window cut down to the segment."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from math import ceil, exp
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]
from tokenizers import Tokenizer

from kesheng.audio.echo import remove_echo
from kesheng.audio.pcm import SAMPLE_RATE_HZ, Samples
from kesheng.errors import BadInput
from kesheng.speech.hallucinations import is_runaway, remove_credits, remove_loops, says_it_twice
from kesheng.speech.lanes import lane_count, usable_cores
from kesheng.speech.recognizer import Utterance, Word
from kesheng.speech.transcript import join_texts
from kesheng.speech.whisper_alignment import STEP_S, timed_characters
from kesheng.speech.writing import tidy

# No earlier text is given, so a slip in one segment cannot spread to the next. Timestamps stay on:
# they mark clauses, and without them a short window makes Whisper say a sentence twice.
_START = "<|startoftranscript|><|zh|><|transcribe|>"

# The encoder costs a quarter as much at 10 s as at 30 s. Below that, errors climb.
_FULL_WINDOW_S, _SHORTEST_WINDOW_S, _WINDOW_MARGIN_S = 30, 10, 2
_FRAMES_PER_S = 100
_BEAM_SIZE = 3
_TARGET_PEAK = 0.5
_FAINTEST_PEAK = 1e-4
# Above the fastest speech. Without a cap, each loop would run to Whisper's limit.
_MAX_TOKENS_PER_S = 15
_SPARE_TOKENS = 14
_MAX_TOKENS = 224
_LOOP_PENALTY = 1.3
# Whisper's own test for a window with no speech, and a floor under it for babble and music.
_NO_SPEECH_PROBABILITY = 0.6
_UNSURE_LOG_PROBABILITY = -1.0
_GUESSING_LOG_PROBABILITY = -1.5
# A segment ends with its speech. If a reading ends this much sooner, it left some out.
_UNREAD_S = 2.0
_OVERRUN_S = 1.5  # and one that ends this much later made something up

_MAX_ALIGNED_TOKENS = 440  # the decoder has 448 positions
_AS_WHISPER_PUNCTUATES = str.maketrans("，？！；：", ",?!;:")


@dataclass(frozen=True, slots=True)
class _Reading:
    encoded: ctranslate2.StorageView
    text: str
    until_s: float | None  # where it says that its last clause ends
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
        cores = threads or usable_cores()
        threadpool_limits(1, "blas")  # numpy's idle threads would spin on the lanes' cores
        try:
            self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
            self._model = ctranslate2.models.Whisper(
                str(folder),
                device,
                compute_type="int8" if device == "cpu" else "auto",
                inter_threads=lane_count(cores),
                intra_threads=cores // lane_count(cores),
            )
            config = json.loads((folder / "config.json").read_bytes())
        except (RuntimeError, ValueError, IndexError, MemoryError) as error:
            raise BadInput(f"The Whisper model in {folder} cannot be loaded: {error}") from None
        if not self._model.is_multilingual:
            raise BadInput(f"The Whisper model in {folder} knows only English.")
        self._log_mel = FeatureExtractor(feature_size=self._model.n_mels)
        self._can_align = bool(config.get("alignment_heads"))
        self._first_timestamp_id = self._ids("<|notimestamps|>")[0] + 1

    def transcribe(self, samples: Samples) -> Utterance:
        return self._transcribe(remove_echo(samples))

    def transcribe_with_times(self, samples: Samples) -> Utterance:
        return self._transcribe(remove_echo(samples), timed=self._can_align)

    def transcribe_expecting(self, samples: Samples, terms: Sequence[str]) -> Utterance:
        prompt = f"<|startofprev|>{'，'.join(terms)}。"
        return self._transcribe(remove_echo(samples), prompt=prompt)

    def _transcribe(self, samples: Samples, *, timed: bool = False, prompt: str = "") -> Utterance:
        if _seconds(samples) > _FULL_WINDOW_S:
            raise ValueError("Whisper hears 30 s at most. Cut with find_speech first.")
        peak = float(np.abs(samples).max(initial=0))
        if peak < _FAINTEST_PEAK:
            return Utterance("")
        reading = self._hear(samples * np.float32(_TARGET_PEAK / peak), prompt)
        text = "" if reading.invented else remove_credits(remove_loops(reading.text))
        if not text:
            return Utterance("")
        read_count = round((reading.until_s or _seconds(samples)) * SAMPLE_RATE_HZ)
        if _seconds(samples[read_count:]) < _UNREAD_S:
            read_count = len(samples)
        words = self._align(reading.encoded, text, samples[:read_count]) if timed else ()
        doubt = 1 - exp(reading.mean_log_probability)
        rest = self._transcribe(samples[read_count:], timed=timed, prompt=prompt)
        words += tuple(word.later_by(read_count / SAMPLE_RATE_HZ) for word in rest.words)
        return Utterance(join_texts([text, rest.text]), words, doubt)

    def _hear(self, samples: Samples, prompt: str) -> _Reading:
        """In a short window and, if that goes wrong, in the one that Whisper was trained on."""
        seconds = _seconds(samples)
        window_s = min(max(_SHORTEST_WINDOW_S, seconds + _WINDOW_MARGIN_S), _FULL_WINDOW_S)
        max_tokens = min(_MAX_TOKENS, _SPARE_TOKENS + round(seconds * _MAX_TOKENS_PER_S))
        reading = self._read(self._encode(samples, window_s), prompt, max_tokens)
        overran = (reading.until_s or 0) > seconds + _OVERRUN_S
        if reading.ran_on or overran or says_it_twice(reading.text):
            encoded = self._encode(samples, _FULL_WINDOW_S)
            # A loop hides whatever was said after it began.
            penalty = _LOOP_PENALTY if is_runaway(reading.text) else 1
            retry = self._read(encoded, prompt, max_tokens, repetition_penalty=penalty)
            if not (retry.ran_on or retry.invented):
                return retry
        return reading

    def _encode(self, samples: Samples, window_s: float) -> ctranslate2.StorageView:
        features = np.zeros((1, self._model.n_mels, 2 * ceil(window_s / STEP_S)), np.float32)
        # Padding the features is more accurate than padding the sound.
        heard = self._log_mel(samples)[:, : features.shape[-1]]
        features[0, :, : heard.shape[-1]] = heard
        return self._model.encode(ctranslate2.StorageView.from_array(features))

    def _read(
        self,
        encoded: ctranslate2.StorageView,
        prompt: str,
        max_tokens: int,
        *,
        repetition_penalty: float = 1,
    ) -> _Reading:
        start_ids = self._ids(prompt + _START)
        [result] = self._model.generate(
            encoded,
            [start_ids],
            beam_size=_BEAM_SIZE,
            # CTranslate2 writes half of this at most, and counts the prompt against the rest.
            max_length=2 * min(max(max_tokens, len(start_ids)), _MAX_TOKENS),
            repetition_penalty=repetition_penalty,
            return_scores=True,
            return_no_speech_prob=True,
        )
        ids = result.sequences_ids[0]
        runs = groupby(ids, key=lambda token_id: token_id >= self._first_timestamp_id)
        clauses = (self._tokenizer.decode(list(run)) for is_time, run in runs if not is_time)
        text = tidy(" ".join(clauses), space_between_han="，")
        last_step = ids[-1] - self._first_timestamp_id if ids else -1
        return _Reading(
            encoded,
            text,
            until_s=last_step * STEP_S if last_step > 0 else None,
            ran_on=len(ids) >= max_tokens or is_runaway(text),
            mean_log_probability=result.scores[0],
            no_speech_probability=result.no_speech_prob,
        )

    def _align(
        self, encoded: ctranslate2.StorageView, text: str, samples: Samples
    ) -> tuple[Word, ...]:
        written = text.translate(_AS_WHISPER_PUNCTUATES)
        tokens = self._tokenizer.encode(written, add_special_tokens=False)
        if len(tokens) > _MAX_ALIGNED_TOKENS:
            return ()
        frame_count = int(_seconds(samples) * _FRAMES_PER_S)
        [result] = self._model.align(encoded, self._ids(_START), [tokens.ids], frame_count)
        return timed_characters(text, tokens.offsets, result.alignments)

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)


def _seconds(samples: Samples) -> float:
    return len(samples) / SAMPLE_RATE_HZ
