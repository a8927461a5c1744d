"""Run BERT, with one of Kesheng's adapters merged in, over many texts."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import ctranslate2
import numpy as np
from numpy.typing import NDArray

from kesheng.opinion.adapter import Adapter
from kesheng.opinion.tokens import Passage, Tokens

BATCH_TOKENS = 384
MAX_LANES = 8

Array = NDArray[np.float32]
Result = TypeVar("Result")


class Bert:
    """The adapter's network, as merged into `folder`. Threads may share it."""

    def __init__(self, folder: Path, adapter: Adapter) -> None:
        # A comment is too short to share among cores, so each core takes comments of its own.
        self._lanes = min(os.cpu_count() or 1, MAX_LANES)
        self._network = ctranslate2.Encoder(
            str(folder), compute_type="int8", inter_threads=self._lanes, intra_threads=1
        )
        self._tokens = Tokens(folder / "tokenizer.json", adapter.names["sounds"])

    def run(
        self, texts: Sequence[str], head: Callable[[Array], Result]
    ) -> Iterator[tuple[int, Passage, Result]]:
        """Yield each passage, after its text's number, with what `head` makes of its tokens."""

        def run_batch(batch: Sequence[tuple[int, Passage]]) -> list[tuple[int, Passage, Result]]:
            ids, sounds = [each.ids for _, each in batch], [each.sounds for _, each in batch]
            output = self._network.forward_batch(ids, token_type_ids=sounds)
            results = map(head, np.asarray(output.last_hidden_state))
            return [(*each, result) for each, result in zip(batch, results, strict=True)]

        passages = [
            (n, each) for n, text in enumerate(texts) for each in self._tokens.passages(text)
        ]
        with ThreadPoolExecutor(self._lanes) as lanes:
            for results in lanes.map(run_batch, _batches(passages)):
                yield from results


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
