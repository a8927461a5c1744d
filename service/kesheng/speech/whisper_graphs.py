"""Put Whisper together for a processor, from the weights in a CTranslate2 model."""

from collections.abc import Sequence
from itertools import count, takewhile

import numpy as np

from kesheng.networks.graph import HEAD_WIDTH, Graph, Network, Value
from kesheng.networks.weights import Floats, Matrix, StoredWeights

_SCALE = HEAD_WIDTH**-0.5


def encoder(weights: StoredWeights, threads: int) -> Network:
    """Build the network that turns sound into each decoder layer's keys and values.

    It takes the features, which of their steps to keep, the position of each, and the logarithm of
    how many steps of the 30 s window each stands for.
    """
    whisper = _Whisper(weights)
    graph = whisper.graph
    sound, kept, positions, log_counts = (
        graph.input(),
        graph.input(np.int64),
        graph.input(),
        graph.input(),
    )
    for name, stride in (("encoder/conv1", 1), ("encoder/conv2", 2)):
        kernel, bias = weights[f"{name}/weight"], weights[f"{name}/bias"]
        sound = graph.apply("Conv", sound, kernel, bias, pads=[1, 1], strides=[stride])
        sound = graph.apply("Gelu", sound)
    steps = graph.apply("Transpose", graph.apply("Squeeze", sound, [0]), perm=[1, 0])
    state = graph.apply("Add", graph.apply("Gather", steps, kept), positions)
    for layer in layers(weights, "encoder"):
        name = f"{layer}/self_attention"
        queries, keys, values = whisper.heads(whisper.norm(state, name), f"{name}/linear_0", 3)
        shares = graph.apply("Softmax", whisper.scores(queries, keys, log_counts))
        state = whisper.add_heads(state, graph.apply("MatMul", shares, values), f"{name}/linear_1")
        state = whisper.feed_forward(state, layer)
    state = whisper.norm(state, "encoder")
    memory = []
    for layer in layers(weights, "decoder"):
        keys, values = whisper.heads(state, f"{layer}/attention/linear_1", 2)
        memory += [keys, whisper.turned(values)]
    return graph.finish(memory, threads)


def decoder(weights: StoredWeights, watched: Sequence[Sequence[int]], threads: int) -> Network:
    """Build the network that reads a few more tokens, of one text or of several.

    It takes their embeddings, a mask of the earlier and the new tokens that each may see, the
    encoder's counts and memory, and each layer's keys and values for the earlier tokens. It
    returns their states, where the `watched` heads of each layer listened, and their own keys and
    values.
    """
    whisper = _Whisper(weights)
    graph, names = whisper.graph, layers(weights, "decoder")
    state, earlier_mask, own_mask, log_counts = (graph.input() for _ in range(4))
    memory = [(graph.input(), graph.input()) for _ in names]
    past = [(graph.input(), graph.input()) for _ in names]
    sizes = graph.apply(
        "Concat",
        *(graph.apply("Shape", mask, start=1) for mask in (earlier_mask, own_mask)),
        axis=0,
    )
    listening, remembered = [], []
    for index, layer in enumerate(names):
        name = f"{layer}/self_attention"
        queries, keys, values = whisper.heads(whisper.norm(state, name), f"{name}/linear_0", 3)
        remembered += [keys, values]
        # Joining the scores, and not the keys, saves copying the past at each step.
        scores = (
            whisper.scores(queries, past[index][0], earlier_mask),
            whisper.scores(queries, keys, own_mask),
        )
        shares = graph.apply("Softmax", graph.apply("Concat", *scores, axis=-1))
        earlier, own = graph.split(shares, 2, -1, sizes)
        mixed = graph.apply(
            "Add",
            graph.apply("MatMul", earlier, past[index][1]),
            graph.apply("MatMul", own, values),
        )
        state = whisper.add_heads(state, mixed, f"{name}/linear_1")

        name = f"{layer}/attention"
        [queries] = whisper.heads(whisper.norm(state, name), f"{name}/linear_0", 1)
        # The sound comes first in both products, since a second operand is copied before use.
        by_step = graph.apply("FusedMatMul", memory[index][0], queries, alpha=_SCALE, transB=1)
        shares = graph.apply("Softmax", graph.apply("Add", whisper.turned(by_step), log_counts))
        if heads := [head for at, head in watched if at == index]:
            listening.append(graph.apply("Gather", shares, heads))
        mixed = whisper.turned(graph.apply("FusedMatMul", memory[index][1], shares, transB=1))
        state = whisper.feed_forward(whisper.add_heads(state, mixed, f"{name}/linear_2"), layer)
    return graph.finish(
        [
            whisper.norm(state, "decoder"),
            graph.apply("Concat", *listening, axis=0),
            graph.apply("Concat", *remembered, axis=0),
        ],
        threads,
    )


def predictor(weights: StoredWeights, threads: int) -> Network:
    """Build the network from the decoder's states to log-probabilities of the next token."""
    graph = Graph()
    logits = graph.linear(graph.input(), weights.matrix("decoder/projection/weight"))
    return graph.finish([graph.apply("LogSoftmax", logits)], threads)


def layers(weights: StoredWeights, stack: str) -> list[str]:
    names = (f"{stack}/layer_{index}" for index in count())
    return list(takewhile(lambda name: f"{name}/ffn/linear_0/weight" in weights, names))


class _Whisper:
    """Holds the parts that the encoder and the decoder both have."""

    def __init__(self, weights: StoredWeights) -> None:
        self.graph, self._weights = Graph(), weights
        self._width = len(weights["decoder/layer_norm/gamma"])

    def norm(self, state: Value, name: str) -> Value:
        gamma, beta = (self._weights[f"{name}/layer_norm/{part}"] for part in ("gamma", "beta"))
        return self.graph.apply("LayerNormalization", state, gamma, beta)

    def heads(self, state: Value, name: str, parts: int) -> list[Value]:
        """Project a state to queries, keys or values, each with a matrix for every head."""
        shape = [0, parts * self._width // HEAD_WIDTH, HEAD_WIDTH]
        by_token = self.graph.apply("Reshape", self._linear(state, name), shape)
        by_head = self.graph.apply("Transpose", by_token, perm=[1, 0, 2])
        return self.graph.split(by_head, parts, 0)

    def scores(self, queries: Value, keys: Value, bias: Value) -> Value:
        products = self.graph.apply("FusedMatMul", queries, keys, alpha=_SCALE, transB=1)
        return self.graph.apply("Add", products, bias)

    def turned(self, by_head: Value) -> Value:
        return self.graph.apply("Transpose", by_head, perm=[0, 2, 1])

    def add_heads(self, state: Value, by_head: Value, name: str) -> Value:
        by_token = self.graph.apply("Transpose", by_head, perm=[1, 0, 2])
        joined = self.graph.apply("Reshape", by_token, [0, self._width])
        return self.graph.apply("Add", state, self._linear(joined, name))

    def feed_forward(self, state: Value, layer: str) -> Value:
        wide = self._linear(self.norm(state, f"{layer}/ffn"), f"{layer}/ffn/linear_0")
        narrowing = self._parameters(f"{layer}/ffn/linear_1")
        narrow = self.graph.uneven_linear(self.graph.apply("Gelu", wide), *narrowing)
        return self.graph.apply("Add", state, narrow)

    def _linear(self, state: Value, name: str) -> Value:
        return self.graph.linear(state, *self._parameters(name))

    def _parameters(self, name: str) -> tuple[Matrix, Floats]:
        return self._weights.matrix(f"{name}/weight"), self._weights[f"{name}/bias"]
