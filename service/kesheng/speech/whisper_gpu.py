"""Run Whisper on a GPU, with CTranslate2, in the whole window that it was trained on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from numpy.typing import NDArray

from kesheng.networks.weights import Floats
from kesheng.speech.whisper_runtime import BEAM_SIZE, WINDOW_STEPS, Found, Ids


class GpuRuntime:
    def __init__(self, folder: Path, lanes: int, device: str = "cuda") -> None:
        self.view = ctranslate2.StorageView.from_array
        self.model = ctranslate2.models.Whisper(
            str(folder), device, compute_type="auto", inter_threads=lanes
        )
        self.mel_bands: int = self.model.n_mels

    def encode(self, features: Floats, *, exactly: bool) -> "_Encoded":
        padded = np.zeros((1, self.mel_bands, 2 * WINDOW_STEPS), np.float32)
        padded[0, :, : features.shape[1]] = features
        return _Encoded(self, np.array(self.model.encode(self.view(padded), to_cpu=True)))


class _Encoded:
    def __init__(self, runtime: GpuRuntime, states: NDArray[Any]) -> None:
        self._model, self._view, self._states = runtime.model, runtime.view, states

    def search(self, start_ids: Ids, max_tokens: int, repetition_penalty: float) -> Found:
        [result] = self._model.generate(
            self._view(self._states),
            [start_ids],
            beam_size=BEAM_SIZE,
            max_length=2 * max_tokens,  # CTranslate2 writes half of this at most
            repetition_penalty=repetition_penalty,
            return_scores=True,
            return_no_speech_prob=True,
        )
        ids = tuple(result.sequences_ids[0])
        return Found(ids, result.scores[0] * len(ids), result.no_speech_prob)

    def english_probabilities(self, windows: Sequence[range]) -> list[float]:
        heard = self._states[0].take(np.array(windows), axis=0, mode="clip")
        return [dict(each)["<|en|>"] for each in self._model.detect_language(self._view(heard))]

    def log_likelihoods(self, start_ids: Ids, texts: Sequence[Ids]) -> list[Floats]:
        forced = (self._force(start_ids, ids, WINDOW_STEPS) for ids in texts)
        return [np.log(np.array(each.text_token_probs, np.float32).clip(1e-30)) for each in forced]

    def first_steps(self, start_ids: Ids, ids: Ids, step_count: int) -> list[int]:
        tokens, steps = np.array(self._force(start_ids, ids, step_count).alignments).T
        first_visits = np.searchsorted(tokens, np.arange(len(ids) + 1))
        return list(steps[first_visits.clip(max=len(steps) - 1)].tolist())

    def _force(self, start_ids: Ids, ids: Ids, step_count: int) -> Any:
        return self._model.align(self._view(self._states), start_ids, [ids], 2 * step_count)[0]
