import json
import shutil
import tracemalloc
from functools import partialmethod

import numpy as np
import pytest
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import save_file
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from kesheng.speech import whisper_conversion
from kesheng.speech.whisper_conversion import convert_whisper

WIDTH, LAYERS, VOCABULARY = 256, 2, 100


def shapes():
    weights = {"encoder.conv1": (WIDTH, 80, 3), "encoder.conv2": (WIDTH, WIDTH, 3)}
    weights["decoder.embed_tokens"] = VOCABULARY, WIDTH
    for stack, attentions in {"encoder": ["self"], "decoder": ["self", "encoder"]}.items():
        weights |= {f"{stack}.embed_positions": (50, WIDTH), f"{stack}.layer_norm": (WIDTH,)}
        for layer in (f"{stack}.layers.{index}" for index in range(LAYERS)):
            weights |= {f"{layer}.fc1": (2 * WIDTH, WIDTH), f"{layer}.fc2": (WIDTH, 2 * WIDTH)}
            weights[f"{layer}.final_layer_norm"] = (WIDTH,)
            for attention in (f"{layer}.{kind}_attn" for kind in attentions):
                weights[f"{attention}_layer_norm"] = (WIDTH,)
                weights |= {f"{attention}.{p}_proj": (WIDTH, WIDTH) for p in ("q", "k", "v", "out")}
    for name, shape in weights.items():
        yield f"model.{name}.weight", shape
        yield f"model.{name}.bias", shape[:1]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A small Whisper with random weights, in half precision as turbo is published."""
    folder, random = tmp_path_factory.mktemp("whisper"), np.random.default_rng(0)
    tensors = {name: random.normal(size=shape).astype(np.float16) for name, shape in shapes()}
    save_file(tensors, folder / "model.safetensors")
    config = {"vocab_size": VOCABULARY, "suppress_tokens": [], "begin_suppress_tokens": []}
    for stack in ("encoder", "decoder"):
        config |= {f"{stack}_layers": LAYERS, f"{stack}_attention_heads": 4}
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
    shutil.copyfile(folder / "config.json", folder / "generation_config.json")
    Tokenizer(WordLevel({"a": 0}, "a")).save(str(folder / "tokenizer.json"))
    return folder


def test_a_layer_at_a_time_gives_the_bytes_that_ctranslate2_makes_of_the_whole(
    source, tmp_path, monkeypatch
):
    convert_whisper(source, tmp_path / "by layer")
    monkeypatch.setattr(whisper_conversion, "_quantize", lambda _: None)
    at_once = partialmethod(WhisperSpec.optimize, quantization="int8")
    monkeypatch.setattr(WhisperSpec, "optimize", at_once)
    convert_whisper(source, tmp_path / "whole")
    by_layer, whole = (
        (tmp_path / name / "model.bin").read_bytes() for name in ("by layer", "whole")
    )
    assert by_layer == whole


def test_the_weights_are_never_all_held_in_float32(source, tmp_path):
    float32_bytes = 2 * (source / "model.safetensors").stat().st_size
    tracemalloc.start()
    try:
        convert_whisper(source, tmp_path / "converted")
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 0.6 * float32_bytes
