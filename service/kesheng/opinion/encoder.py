"""Run the language encoder, which scores a comment and each of its characters in one pass."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import ctranslate2
import numpy as np
from numpy.typing import NDArray

from kesheng.opinion.adapter import Adapter
from kesheng.opinion.tokens import Passage, Tokens
from kesheng.opinion.topics import KINDS, TOPICS

BATCH_TOKENS = 384
MAX_LANES = 8

Array = NDArray[np.float32]


class Scores(NamedTuple):
    """Holds the log-odds that a comment has praise, a complaint or a report, and where."""

    praise: float
    complaint: float
    report: float
    by_character: Array  # a column for each of KINDS and then of TOPICS, and zeros at a space


class Encoder:
    """The adapter's encoder, as merged into `folder`. Threads may share it."""

    def __init__(self, folder: Path, adapter: Adapter) -> None:
        self.digest = adapter.digest
        # A comment is too short to share among cores, so each core takes comments of its own.
        self._lanes = min(os.cpu_count() or 1, MAX_LANES)
        self._network = ctranslate2.Encoder(
            str(folder), compute_type="int8", inter_threads=self._lanes, intra_threads=1
        )
        self._tokens = Tokens(folder / "tokenizer.json", adapter.names["sounds"])
        self._verdict_head = adapter["verdict_head.weight"], adapter["verdict_head.bias"]
        self._token_head = adapter["token_head.weight"], adapter["token_head.bias"]

    def score(self, texts: Sequence[str]) -> list[Scores]:
        verdicts = np.full((len(texts), 3), -np.inf)
        by_character = [np.zeros((len(text), len(KINDS + TOPICS)), np.float32) for text in texts]
        passages = [
            (n, each) for n, text in enumerate(texts) for each in self._tokens.passages(text)
        ]
        batches = list(_batches(passages))
        with ThreadPoolExecutor(self._lanes) as lanes:
            for batch, results in zip(batches, lanes.map(self._run, batches), strict=True):
                for (number, passage), (verdict, by_token) in zip(batch, results, strict=True):
                    # A report is not thinned out by the rest of a long comment.
                    verdicts[number] = np.maximum(verdicts[number], verdict)
                    for (start, end), scores in zip(passage.spans, by_token, strict=True):
                        by_character[number][start:end] = scores
        return [
            Scores(praise, complaint, report, scores)
            for (praise, complaint, report), scores in zip(
                verdicts.tolist(), by_character, strict=True
            )
        ]

    def _run(self, batch: Sequence[tuple[int, Passage]]) -> list[tuple[Array, Array]]:
        ids, sounds = [each.ids for _, each in batch], [each.sounds for _, each in batch]
        output = self._network.forward_batch(ids, token_type_ids=sounds)
        results = []
        for states in np.asarray(output.last_hidden_state):
            pooled = np.concatenate([states.mean(axis=0), states.max(axis=0)])
            results.append((_apply(self._verdict_head, pooled), _apply(self._token_head, states)))
        return results


def _apply(head: tuple[Array, Array], states: Array) -> Array:
    weight, bias = head
    # With `@`, the BLAS library's threads would wake and spin on every other core.
    return np.asarray(np.einsum("...i,oi->...o", states, weight) + bias)


def _batches(passages: Sequence[tuple[int, Passage]]) -> Iterator[list[tuple[int, Passage]]]:
    """Put only passages of one length together.

    Padding changes sums in their last digit, and rounding to 8 bits can make much of that. A
    comment would then be read otherwise in bulk than alone.
    """
    by_length = defaultdict(list)
    for number, passage in passages:
        by_length[len(passage.ids)].append((number, passage))
    for length, alike in by_length.items():
        size = BATCH_TOKENS // length
        yield from (alike[at : at + size] for at in range(0, len(alike), size))
