"""Ask BERT, as it was published, which Chinese characters would fit in a text's gaps."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from safetensors import safe_open

from kesheng.networks.graph import HEAD_WIDTH, Graph, Network, Value
from kesheng.networks.weights import Floats, Matrix
from kesheng.text.mishearing import MOST_SLIP, Alphabet, slip
from kesheng.text.sounds import syllables_of

_CONTEXT_CHARACTERS = 12  # on each side of a gap
_WINDOW_CHARACTERS = 2 * _CONTEXT_CHARACTERS + 2
_MOST_GUESSES, _GUESS_SHORTFALL = 3, 2.0
_UNKNOWN_SCORE = -16.0
_LAYERS = 12
_EPSILON = 1e-12

Ids = tuple[int, ...]


class MaskedModel:
    """Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self._ids = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
        self.characters = "".join(each for each in self._ids if _is_simplified(each))
        self.alphabet = Alphabet(self.characters)
        tensor = partial(_read, folder / "model.safetensors")
        words, positions, kinds = (
            tensor(f"bert.embeddings.{name}_embeddings.weight")
            for name in ("word", "position", "token_type")
        )
        self._words, self._positions = Matrix.rounded(words), positions + kinds[0]
        guessed = [self._ids[each] for each in self.characters]
        self._network = _Bert(tensor).network(words[guessed], guessed)

    def masked(self, text: str, gap: Sequence[int]) -> Ids:
        """Hide some places of a text, and cut it down to their context."""
        tokens = ["[MASK]" if at in gap else each.lower() for at, each in enumerate(text)]
        # BERT was trained on whole sentences, and expects a mark after the last.
        tokens += "。" * text[-1].isalnum()
        first = max(0, min(gap[0] - _CONTEXT_CHARACTERS, len(tokens) - _WINDOW_CHARACTERS))
        window = ["[CLS]", *tokens[first : first + _WINDOW_CHARACTERS], "[SEP]"]
        return tuple(self._ids.get(each, self._ids["[UNK]"]) for each in window)

    def guess(self, masked: Sequence[Ids]) -> Floats:
        """Give the log-probability of each of `characters` at each text's first hidden place."""
        ids = np.array(masked)
        places = np.column_stack([range(len(ids)), (ids == self._ids["[MASK]"]).argmax(axis=1)])
        return self._network(self._words.rows(ids) + self._positions[: ids.shape[1]], places)[0]


class Guesses:
    """Asks the model about readings of one text, and never twice about the same."""

    def __init__(self, model: MaskedModel) -> None:
        self._model = model
        self._known: dict[Ids, Floats] = {}

    def sounding_like(
        self, heard: str, text: str, places: Iterable[int]
    ) -> Iterator[tuple[int, str]]:
        """Yield places, with characters that suit the text and the sound about as well."""
        gaps = [(text, [at]) for at in sorted(places) if syllables_of(heard[at])]
        for (_, [at]), scores in zip(gaps, self._scores(gaps), strict=True):
            slips = self._model.alphabet.slips(heard[at])
            totals = np.where(slips <= MOST_SLIP, scores - slips, -np.inf)
            least = self._of(text[at], scores) - slip(heard[at], text[at]) - _GUESS_SHORTFALL
            for place in totals.argpartition(-_MOST_GUESSES)[-_MOST_GUESSES:]:
                if totals[place] > least and self._model.characters[place] != text[at]:
                    yield at, self._model.characters[place]

    def fits(self, readings: Sequence[tuple[str, list[int]]]) -> list[float]:
        """Give the log-probability of some places' characters, each guessed before the next."""
        gaps = [(text, at[n : n + 2]) for text, at in readings for n in range(len(at))]
        each = (
            self._of(text[gap[0]], scores)
            for (text, gap), scores in zip(gaps, self._scores(gaps), strict=True)
        )
        return [sum(islice(each, len(places))) for _, places in readings]

    def _scores(self, gaps: Sequence[tuple[str, list[int]]]) -> list[Floats]:
        masked = [self._model.masked(*each) for each in gaps]
        if new := [each for each in dict.fromkeys(masked) if each not in self._known]:
            self._known.update(zip(new, self._model.guess(new), strict=True))
        return [self._known[each] for each in masked]

    def _of(self, character: str, scores: Floats) -> float:
        place = self._model.alphabet.places.get(character)
        return _UNKNOWN_SCORE if place is None else float(scores[place])


def _read(path: Path, name: str) -> Floats:
    """Open the file for each tensor, since what has been read stays in memory while it is open."""
    with safe_open(path, "numpy") as file:
        return np.asarray(file.get_tensor(name))


def _is_simplified(token: str) -> bool:
    return "一" <= token <= "鿿" and bool(token.encode("gb2312", "ignore"))


class _Bert:
    def __init__(self, tensor: Callable[[str], Floats]) -> None:
        self._graph, self._tensor = Graph(), tensor

    def network(self, embeddings: Floats, guessed: Sequence[int]) -> Network:
        graph, heads = self._graph, embeddings.shape[1] // HEAD_WIDTH
        state, places = self._norm(graph.input(), "bert.embeddings"), graph.input(np.int64)
        for index in range(_LAYERS):
            layer = f"bert.encoder.layer.{index}"
            parts = (
                self._linear(state, f"{layer}.attention.self.{part}")
                for part in ("query", "key", "value")
            )
            mixed = graph.apply("MultiHeadAttention", *parts, num_heads=heads)
            if index == _LAYERS - 1:
                state, mixed = (graph.apply("GatherND", each, places) for each in (state, mixed))
            state = self._add(state, mixed, f"{layer}.attention.output")
            wide = graph.apply("Gelu", self._linear(state, f"{layer}.intermediate.dense"))
            state = self._add(state, wide, f"{layer}.output")
        head = "cls.predictions"
        state = graph.apply("Gelu", self._linear(state, f"{head}.transform.dense"))
        state = self._norm(state, f"{head}.transform")
        bias = self._tensor(f"{head}.bias")[guessed]
        logits = graph.linear(state, Matrix.rounded(embeddings), bias)
        return graph.finish([graph.apply("LogSoftmax", logits)], threads=1)

    def _add(self, state: Value, news: Value, name: str) -> Value:
        news = self._graph.uneven_linear(news, *self._parameters(f"{name}.dense"))
        return self._norm(self._graph.apply("Add", state, news), name)

    def _norm(self, state: Value, name: str) -> Value:
        gamma, beta = (self._tensor(f"{name}.LayerNorm.{part}") for part in ("gamma", "beta"))
        return self._graph.apply("LayerNormalization", state, gamma, beta, epsilon=_EPSILON)

    def _linear(self, state: Value, name: str) -> Value:
        return self._graph.linear(state, *self._parameters(name))

    def _parameters(self, name: str) -> tuple[Matrix, Floats]:
        return Matrix.rounded(self._tensor(f"{name}.weight")), self._tensor(f"{name}.bias")
