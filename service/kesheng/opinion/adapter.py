"""Load what Kesheng trained on top of the pretrained encoder, and merge the two."""

import hashlib
import json
import shutil
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
from ctranslate2.specs import TransformerEncoderModelSpec, TransformerEncoderSpec, common_spec
from numpy.typing import NDArray
from safetensors import safe_open

BUNDLED_ADAPTER = Path(__file__).with_name("bundled") / "adapter.safetensors"
MEANING_ADAPTER = BUNDLED_ADAPTER.with_name("meaning.safetensors")
ATTENTION_HEADS = 12
LAYER_NORM_EPSILON = 1e-12


class Adapter:
    """Low-rank changes to BERT's matrices, with its new biases, norms, sounds and heads."""

    def __init__(self, path: Path) -> None:
        self.digest = hashlib.sha256(path.read_bytes()).hexdigest()
        self._tensors = cast(Any, safe_open(path, framework="numpy"))
        self.names: dict[str, list[str]] = json.loads(self._tensors.metadata()["names"])

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        stored = self._tensors.get_tensor(name)
        step = self[f"{name}.step"] if stored.dtype == np.int8 else 1
        return np.asarray(stored * step, dtype=np.float32)

    def merge(self, pretrained: Path, target: Path) -> None:
        """Write the whole encoder, in CTranslate2's int8 format, into the new folder `target`."""
        layers = sum(name.endswith(".widen.up") for name in self._tensors.keys())  # noqa: SIM118
        stack = TransformerEncoderSpec(
            layers,
            ATTENTION_HEADS,
            pre_norm=False,
            activation=common_spec.Activation.GELU,
            layernorm_embedding=True,
            num_source_embeddings=2,
            embeddings_merge=common_spec.EmbeddingsMerge.ADD,
        )
        with safe_open(pretrained / "model.safetensors", framework="numpy") as bert:
            self._fill(stack, lambda name: bert.get_tensor(f"bert.{name}.weight"))
        spec = TransformerEncoderModelSpec(stack)
        spec.config.layer_norm_epsilon = LAYER_NORM_EPSILON
        # The encoder is given numbers, so its tokens need no names.
        spec.register_vocabulary(list(map(str, range(len(stack.embeddings[0].weight)))))
        spec.config.unk_token = "0"
        spec.validate()
        spec.optimize(quantization="int8")
        target.mkdir()
        spec.save(str(target))
        shutil.copyfile(pretrained / "tokenizer.json", target / "tokenizer.json")

    def _fill(self, stack: Any, bert: Any) -> None:
        stack.scale_embeddings = False
        stack.embeddings[0].weight = bert("embeddings.word_embeddings")
        stack.embeddings[1].weight = self["sounds"]
        stack.position_encodings.encodings = bert("embeddings.position_embeddings")
        norms = {"norm": stack.layernorm_embedding}
        for index, layer in enumerate(stack.layer):
            attention, own = layer.self_attention, f"layers.{index}"
            norms[f"{own}.attention_norm"] = attention.layer_norm
            norms[f"{own}.norm"] = layer.ffn.layer_norm
            fused = [f"attention.self.{part}" for part in ("query", "key", "value")]
            for linear, name, parts in (
                (attention.linear[0], f"{own}.attention_in", fused),
                (attention.linear[1], f"{own}.attention_out", ["attention.output.dense"]),
                (layer.ffn.linear_0, f"{own}.widen", ["intermediate.dense"]),
                (layer.ffn.linear_1, f"{own}.narrow", ["output.dense"]),
            ):
                frozen = np.concatenate([bert(f"encoder.layer.{index}.{part}") for part in parts])
                linear.weight = frozen + self[f"{name}.up"] @ self[f"{name}.down"]
                linear.bias = self[f"{name}.bias"]
        for name, norm in norms.items():
            norm.gamma, norm.beta = self[f"{name}.gamma"], self[f"{name}.beta"]


@cache
def bundled_adapter() -> Adapter:
    return Adapter(BUNDLED_ADAPTER)


@cache
def meaning_adapter() -> Adapter:
    """Return the adapter that places answers of one meaning close together."""
    return Adapter(MEANING_ADAPTER)
