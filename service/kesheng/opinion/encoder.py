"""Run the language encoder, which scores a comment and each of its characters in one pass."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kesheng.opinion.adapter import Adapter, meaning_adapter
from kesheng.opinion.bert import Array, Bert
from kesheng.opinion.topics import KINDS, TOPICS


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
        self._folder, self._bert = folder, Bert(folder, adapter)
        self._verdict_head = adapter["verdict_head.weight"], adapter["verdict_head.bias"]
        self._token_head = adapter["token_head.weight"], adapter["token_head.bias"]

    def score(self, texts: Sequence[str]) -> list[Scores]:
        verdicts = np.full((len(texts), 3), -np.inf)
        by_character = [np.zeros((len(text), len(KINDS + TOPICS)), np.float32) for text in texts]
        for number, passage, (verdict, by_token) in self._bert.run(texts, self._heads):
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

    def embed(self, texts: Sequence[str]) -> Array:
        """Return a vector for each text, such that those of one meaning point the same way."""
        bert, centre, whitening = self._meaning
        sums = np.zeros((len(texts), len(centre)), np.float32)
        for number, _, total in bert.run(texts, lambda states: states.sum(axis=0)):
            sums[number] += total
        return np.asarray((sums / np.linalg.norm(sums, axis=1, keepdims=True) - centre) @ whitening)

    @cached_property
    def _meaning(self) -> tuple[Bert, Array, Array]:
        """Load the second network only in a process that groups answers."""
        adapter = meaning_adapter()
        return Bert(meaning_in(self._folder), adapter), adapter["centre"], adapter["whitening"]

    def _heads(self, states: Array) -> tuple[Array, Array]:
        pooled = np.concatenate([states.mean(axis=0), states.max(axis=0)])
        return _apply(self._verdict_head, pooled), _apply(self._token_head, states)


def meaning_in(merged: Path) -> Path:
    """Return where the merge of the adapter for meaning lies, inside the reader's."""
    return merged / meaning_adapter().digest[:12]


def _apply(head: tuple[Array, Array], states: Array) -> Array:
    weight, bias = head
    # With `@`, the BLAS library's threads would wake and spin on every other core.
    return np.asarray(np.einsum("...i,oi->...o", states, weight) + bias)
