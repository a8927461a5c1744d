"""BERT with a low-rank adapter on each of its frozen matrices, and the reader's heads."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from kesheng.opinion.topics import KINDS, TOPICS

RANK = 32
ADAPTER_SCALE = 2.0
DROPOUT = 0.1
WIDTH, ATTENTION_HEADS = 768, 12
VERDICTS = 3  # whether the comment praises, faults and reports
# `up` starts at zero and gains from long steps. Sounds, norms and biases take them badly.
LEARNING_RATES = {"up": 2.5e-3, "down": 5e-4, "weight": 2e-3}
OTHER_LEARNING_RATE = 3e-4


class Int8Matrix:
    """A product in 8 bits, which about halves the time of training on a CPU."""

    def __init__(self, weight: Tensor) -> None:
        torch.backends.quantized.engine = "onednn"
        # Weights keep to 7 bits, or sums of products overflow on a CPU that has only AVX2.
        scales, zeros = weight.abs().amax(1) / 63, torch.zeros(len(weight), dtype=torch.long)
        rounded = torch.quantize_per_channel(weight.contiguous(), scales, zeros, 0, torch.qint8)
        self._packed = torch.ops.quantized.linear_prepack(rounded, None)

    def __call__(self, rows: Tensor) -> Tensor:
        scale = torch.maximum(rows.amax(1, True), -rows.amin(1, True)).clamp_min_(1e-20)
        return torch.ops.quantized.linear_dynamic(rows / scale, self._packed, False).mul_(scale)


class _Adapted(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, down: Tensor, up: Tensor, bias: Tensor, of: Any) -> Any:
        narrow = ADAPTER_SCALE * (rows @ down.T)
        context.save_for_backward(rows, narrow, down, up)
        context.transposed = of.transposed
        return of.frozen(rows).addmm_(narrow, up.T).add_(bias)

    @staticmethod
    def backward(context: Any, slope: Tensor) -> Any:
        rows, narrow, down, up = context.saved_tensors
        narrow_slope = ADAPTER_SCALE * (slope @ up)
        of_rows = context.transposed(slope).addmm_(narrow_slope, down)
        return of_rows, narrow_slope.T @ rows, slope.T @ narrow, slope.sum(0), None


class Adapted(nn.Module):
    def __init__(self, pretrained: Mapping[str, Tensor], *names: str) -> None:
        super().__init__()
        weight = torch.cat([pretrained[f"{name}.weight"] for name in names])
        self.frozen, self.transposed = Int8Matrix(weight), Int8Matrix(weight.T)
        self.down = nn.Parameter(nn.Linear(weight.shape[1], RANK).weight.detach())
        self.up = nn.Parameter(torch.zeros(len(weight), RANK))
        self.bias = nn.Parameter(torch.cat([pretrained[f"{name}.bias"] for name in names]))

    def forward(self, rows: Tensor) -> Tensor:
        return _Adapted.apply(rows, self.down, self.up, self.bias, self)


class Norm(nn.Module):
    def __init__(self, pretrained: Mapping[str, Tensor], name: str) -> None:
        super().__init__()
        self.gamma = nn.Parameter(pretrained[f"{name}.LayerNorm.gamma"].clone())
        self.beta = nn.Parameter(pretrained[f"{name}.LayerNorm.beta"].clone())

    def forward(self, rows: Tensor) -> Tensor:
        return functional.layer_norm(rows, (WIDTH,), self.gamma, self.beta, 1e-12)


class Layer(nn.Module):
    def __init__(self, pretrained: Mapping[str, Tensor], name: str) -> None:
        super().__init__()
        parts = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        self.attention_in = Adapted(pretrained, *parts)
        self.attention_out = Adapted(pretrained, f"{name}.attention.output.dense")
        self.attention_norm = Norm(pretrained, f"{name}.attention.output")
        self.widen = Adapted(pretrained, f"{name}.intermediate.dense")
        self.narrow = Adapted(pretrained, f"{name}.output.dense")
        self.norm = Norm(pretrained, f"{name}.output")

    def forward(self, rows: Tensor, present: Tensor) -> Tensor:
        heads = self.attention_in(rows).view(*present.shape, 3, ATTENTION_HEADS, -1)
        attended = functional.scaled_dot_product_attention(
            *heads.permute(2, 0, 3, 1, 4), attn_mask=present[:, None, None]
        )
        attended = self.attention_out(attended.transpose(1, 2).reshape(-1, WIDTH))
        rows = self.attention_norm(rows + attended)
        return self.norm(rows + self.narrow(functional.gelu(self.widen(rows))))


class Network(nn.Module):
    def __init__(self, pretrained: Mapping[str, Tensor], sounds: Tensor, layers: int) -> None:
        super().__init__()
        self._words = pretrained["bert.embeddings.word_embeddings.weight"]
        self._positions = pretrained["bert.embeddings.position_embeddings.weight"]
        # Sounds take the place of BERT's two segments, of which a comment needs only the first.
        first_segment = pretrained["bert.embeddings.token_type_embeddings.weight"][0]
        self.sounds = nn.Parameter(sounds + first_segment)
        self.norm = Norm(pretrained, "bert.embeddings")
        self.layers = nn.ModuleList(
            Layer(pretrained, f"bert.encoder.layer.{index}") for index in range(layers)
        )
        self.verdict_head = nn.Linear(2 * WIDTH, VERDICTS)
        self.token_head = nn.Linear(WIDTH, len(KINDS) + len(TOPICS))
        self.dropout = nn.Dropout(DROPOUT)

    def states(self, ids: Tensor, sounds: Tensor) -> Tensor:
        """Return the last layer's row for each token. An id of 0 is padding."""
        embedded = self._words[ids] + self._positions[: ids.shape[1]] + self.sounds[sounds]
        rows = self.dropout(self.norm(embedded)).view(-1, WIDTH)
        for layer in self.layers:
            rows = layer(rows, ids > 0)
        return rows.view(*ids.shape, WIDTH)

    def forward(self, ids: Tensor, sounds: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return each comment's verdicts, and each token's scores for the kinds and the topics."""
        states, inside = self.states(ids, sounds), (ids > 0)[..., None]
        mean = (states * inside).sum(1) / inside.sum(1)
        most = states.masked_fill(~inside, -torch.inf).amax(1)
        verdicts = self.verdict_head(self.dropout(torch.cat([mean, most], 1)))
        scores = self.token_head(self.dropout(states))
        return verdicts, scores[..., : len(KINDS)], scores[..., len(KINDS) :]

    def parameter_groups(self, pace: float) -> list[dict[str, Any]]:
        groups = defaultdict(list)
        for name, value in self.named_parameters():
            groups[LEARNING_RATES.get(name.split(".")[-1], OTHER_LEARNING_RATE)].append(value)
        return [{"params": each, "lr": pace * rate} for rate, each in groups.items()]

    def trained(self) -> dict[str, Tensor]:
        """Return the weights to ship. A matrix is the pretrained one plus `up @ down`."""
        return {
            name: (value * _scale(name)).detach().half() for name, value in self.named_parameters()
        }

    def restore(self, trained: Mapping[str, Tensor]) -> None:
        self.load_state_dict({name: value / _scale(name) for name, value in trained.items()})


def _scale(name: str) -> float:
    return ADAPTER_SCALE if name.endswith("up") else 1.0
