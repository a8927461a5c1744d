"""Run Whisper on a processor, doing no sum twice."""

from collections.abc import Iterable, Sequence
from itertools import count
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kesheng.networks.graph import HEAD_WIDTH
from kesheng.networks.weights import Floats, StoredWeights
from kesheng.speech import whisper_graphs
from kesheng.speech.whisper_runtime import WINDOW_STEPS, Found, Ids, Specials
from kesheng.speech.whisper_search import Search

# Whisper was trained on 30 s, and errs more in a shorter window. But the steps after the sound
# differ only in their position, so a few can stand for them all.
_MARGIN_STEPS = 25
_LEAST_STAND_INS, _STAND_INS_PER_LAYER = 80, 6
_LAST_STEPS = 10  # turbo keeps its notes there, and without them repeats itself
_SILENCE_DEPTH = 2  # below the loudest of the features
_ROOM_TOKENS = 32  # by which the decoder's memory grows
_MOST_WATCHED_HEADS = 24  # a converter that does not know the best ones lists hundreds
_SMOOTHED_STEPS = 7


class CpuRuntime:
    def __init__(
        self, folder: Path, config: dict[str, Any], specials: Specials, threads: int
    ) -> None:
        weights = StoredWeights(folder / "model.bin")
        self.mel_bands: int = weights["encoder/conv1/weight"].shape[1]
        self.specials = specials
        self.unwanted_ids = [
            each for each in config.get("suppress_ids") or () if each < specials.end
        ]
        self.language_ids = config["lang_ids"]
        self.embeddings = weights.matrix("decoder/embeddings/weight")
        self.token_positions = weights["decoder/position_encodings/encodings"]
        self._step_positions = weights["encoder/position_encodings/encodings"]
        depth = len(whisper_graphs.layers(weights, "encoder"))
        self._stand_ins = max(_LEAST_STAND_INS, _STAND_INS_PER_LAYER * depth)
        self._encoder = whisper_graphs.encoder(weights, threads)
        watched = config.get("alignment_heads") or [(0, 0)]  # a graph's output cannot be empty
        watched = watched[:: ceil(len(watched) / _MOST_WATCHED_HEADS)]
        self.decoder = whisper_graphs.decoder(weights, watched, threads)
        self.predictor = whisper_graphs.predictor(weights, threads)

    def encode(self, features: Floats, *, exactly: bool) -> "_Encoded":
        own_steps = min(WINDOW_STEPS, features.shape[1] // 2 + _MARGIN_STEPS)
        stand_ins = WINDOW_STEPS if exactly else self._stand_ins
        last_steps = np.arange(max(own_steps, WINDOW_STEPS - _LAST_STEPS), WINDOW_STEPS + 1)
        between = np.linspace(own_steps, last_steps[0], stand_ins + 1).round().astype(int)
        edges = np.unique([*range(own_steps), *between, *last_steps])
        steps, log_counts = (edges[:-1] + edges[1:]) // 2, np.log(np.diff(edges), dtype=np.float32)
        padded = np.full((1, self.mel_bands, 2 * own_steps + 4), features.max() - _SILENCE_DEPTH)
        padded[0, :, : features.shape[1]] = features
        kept, positions = steps.clip(max=own_steps), self._step_positions[steps]
        memory = self._encoder(padded, kept, positions, log_counts)
        return _Encoded(self, memory, log_counts, features.shape[1] // 2)


class _Tree:
    """The beginnings of texts that the decoder has read. One that several share is read once."""

    def __init__(self, runtime: CpuRuntime, memory: list[Floats], log_counts: Floats) -> None:
        self._runtime, self._memory, self._log_counts = runtime, memory, log_counts
        self._past = np.zeros((len(memory), len(memory[0]), 0, HEAD_WIDTH), np.float32)
        self._slots: dict[Ids, list[int]] = {(): []}  # where its tokens are in the past
        self.states: dict[Ids, Floats] = {}
        self.listening: dict[Ids, Floats] = {}

    def read(self, texts: Iterable[Ids]) -> None:
        new = list(dict.fromkeys(each for text in texts for each in self._unread(text)))
        if not new:
            return
        taken = {slots[-1] for slots in self._slots.values() if slots}
        free = [slot for slot in range(len(taken) + len(new)) if slot not in taken][: len(new)]
        past_size = self._past.shape[2]
        mask = np.full((len(new), past_size + len(taken) + len(new)), -np.inf, np.float32)
        for row, (text, slot) in enumerate(zip(new, free, strict=True)):
            self._slots[text] = [*self._slots[text[:-1]], slot]
            mask[row, self._slots[text]] = 0
        own_mask = mask[:, free]
        mask[:, free] = -np.inf
        tokens = self._runtime.embeddings.rows([text[-1] for text in new])
        tokens += self._runtime.token_positions[[len(text) - 1 for text in new]]
        states, listening, remembered = self._runtime.decoder(
            tokens, mask[:, :past_size], own_mask, self._log_counts, *self._memory, *self._past
        )
        if free[-1] >= past_size:
            room = free[-1] - past_size + _ROOM_TOKENS
            self._past = np.pad(self._past, ((0, 0), (0, 0), (0, room), (0, 0)))
        self._past[:, :, free] = remembered.reshape(*self._past.shape[:2], len(new), HEAD_WIDTH)
        self.states.update(zip(new, states, strict=True))
        self.listening.update(zip(new, listening.swapaxes(0, 1), strict=True))

    def keep_only(self, texts: Sequence[Ids]) -> None:
        """Forget what begins none of these, since every token in the past slows the next."""
        needed = {slot for text in texts for slot in self._slots.get(text[:-1], ())}
        for text, slots in list(self._slots.items()):
            if slots and slots[-1] not in needed:
                del self._slots[text], self.states[text], self.listening[text]

    def _unread(self, text: Ids) -> list[Ids]:
        known = next(size for size in count(len(text), -1) if text[:size] in self._slots)
        return [text[: size + 1] for size in range(known, len(text))]


class _Encoded:
    def __init__(
        self, runtime: CpuRuntime, memory: list[Floats], log_counts: Floats, sound_steps: int
    ) -> None:
        self._runtime, self._memory, self._log_counts = runtime, memory, log_counts
        self._specials, self._sound_steps = runtime.specials, sound_steps
        self._forced = _Tree(runtime, memory, log_counts)
        self._last_scores: dict[Ids, float] = {}  # of the last token of each beginning

    def search(self, start_ids: Ids, max_tokens: int, repetition_penalty: float) -> Found:
        tree = _Tree(self._runtime, self._memory, self._log_counts)
        tree.read([(*start_ids, self._specials.first_timestamp)])
        no_speech = self._predict(tree, [start_ids[:1]])[0, self._specials.no_speech]

        def predict(beginnings: Sequence[Ids]) -> Floats:
            texts = [start_ids + each for each in beginnings]
            tree.read(texts)
            scores = self._predict(tree, texts)
            tree.keep_only([(*text, 0) for text in texts])
            return scores

        search = Search(
            self._specials, self._runtime.unwanted_ids, repetition_penalty, self._sound_steps
        )
        best = search.best(predict, max_tokens)
        return Found(best.ids, best.log_probability, float(np.exp(no_speech)))

    def english_probabilities(self, windows: Sequence[range]) -> list[float]:
        runtime = self._runtime
        heard = np.full((len(windows), len(self._log_counts)), -np.inf, np.float32)
        for row, window in zip(heard, windows, strict=True):
            row[window.start : window.stop] = self._log_counts[window.start : window.stop]
        tokens = runtime.embeddings.rows([self._specials.start] * len(windows))
        alone = np.where(np.eye(len(windows)), 0, -np.inf).astype(np.float32)
        no_past = [self._memory[0][:, :0]] * len(self._memory)
        states, *_ = runtime.decoder(
            tokens + runtime.token_positions[0], alone[:, :0], alone, heard, *self._memory, *no_past
        )
        [scores] = runtime.predictor(states)
        any_language = np.logaddexp.reduce(scores[:, runtime.language_ids], axis=1)
        return list(np.exp(scores[:, self._specials.english] - any_language).tolist())

    def log_likelihoods(self, start_ids: Ids, texts: Sequence[Ids]) -> list[Floats]:
        start_ids = (*start_ids, self._specials.first_timestamp - 1)
        beginnings = [[start_ids + ids[: at + 1] for at in range(len(ids))] for ids in texts]
        if new := list({each for text in beginnings for each in text} - self._last_scores.keys()):
            befores = {
                before: row for row, before in enumerate(sorted({each[:-1] for each in new}))
            }
            self._forced.read(befores)
            scores = self._predict(self._forced, list(befores))
            self._last_scores |= {each: scores[befores[each[:-1]], each[-1]] for each in new}
        return [np.array([self._last_scores[each] for each in text]) for text in beginnings]

    def first_steps(self, start_ids: Ids, ids: Ids, step_count: int) -> list[int]:
        whole = (*start_ids, self._specials.first_timestamp - 1, *ids)
        self._forced.read([whole])
        rows = [self._forced.listening[whole[: size + 1]] for size in range(len(whole))]
        shares = np.array(rows)[..., :step_count]  # by token, head and step
        shares /= shares.sum(axis=-1, keepdims=True) + 1e-12
        shares = (shares - shares.mean(axis=0)) / (shares.std(axis=0) + 1e-12)
        padded = np.pad(shares, ((0, 0), (0, 0), (_SMOOTHED_STEPS // 2,) * 2), mode="reflect")
        smooth = np.sort(sliding_window_view(padded, _SMOOTHED_STEPS, axis=-1))[
            ..., _SMOOTHED_STEPS // 2
        ]
        return _warp(-smooth.mean(axis=1)[len(start_ids) :])

    def _predict(self, tree: _Tree, texts: Sequence[Ids]) -> Floats:
        return self._runtime.predictor(np.array([tree.states[text] for text in texts]))[0]


def _warp(costs: Floats) -> list[int]:
    """Find the cheapest path through all tokens and steps, and where it enters each token."""
    totals = np.full(costs.shape[1] + 1, np.inf)  # to each step of the token before, from -1 on
    totals[0], entries = 0, []
    for row in costs.astype(float):
        sums = row.cumsum()
        is_diagonal = totals[:-1] < totals[1:]
        entering = np.minimum(totals[:-1], totals[1:]) - (sums - row)
        entries.append((entering, is_diagonal))
        totals = np.append(np.inf, np.minimum.accumulate(entering) + sums)
    last, firsts = costs.shape[1] - 1, []
    for entering, is_diagonal in reversed(entries):
        firsts.append(int(entering[: last + 1].argmin()))
        last = firsts[-1] - int(is_diagonal[firsts[-1]])
    return firsts[::-1]
