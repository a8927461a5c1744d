"""A toy with the inputs, outputs and metadata of SenseVoice as k2-fsa exports it.

It recites a script, one token for each loud frame of 60 ms. As in the real model, four tags come
first, the first tag follows the language asked for, and punctuation needs text normalisation.
"""

import numpy as np
import onnx
from kesheng.samples import clips
from onnx import TensorProto, helper, numpy_helper

PUBLISHED_NAME = "sherpa-onnx-sense-voice-zh-en-ja-ko-yue-2024-07-17"
FEATURES = 7 * 80
LANGUAGES = {"auto": 0, "zh": 3, "en": 4, "yue": 7, "ja": 11, "ko": 12, "nospeech": 13}
WITH_ITN, WITHOUT_ITN = 14, 15
LOUD_LOG_ENERGY = 18


def put_sensevoice(folder, script=None, *, language_tag="<|zh|>", features=FEATURES):
    """By default it recites the self-check's sentence."""
    script = list(clips()[0].text if script is None else script)
    tags = [language_tag, "<|ko|>", "<|NEUTRAL|>", "<|Speech|>", "<|withitn|>"]
    tokens = list(dict.fromkeys(["<unk>", *script, *tags]))
    model = helper.make_model(
        _graph(script, tags, tokens, features),
        opset_imports=[helper.make_opsetid("", 13)],
        ir_version=7,
    )
    metadata = {
        "lfr_window_size": 7,
        "lfr_window_shift": 6,
        "normalize_samples": 0,
        "neg_mean": ",".join([str(-LOUD_LOG_ENERGY)] * FEATURES),
        "inv_stddev": ",".join(["1"] * FEATURES),
        "model_type": "sense_voice_ctc",
        "version": 2,
        "vocab_size": len(tokens),
        "comment": "iic/SenseVoiceSmall",
        **{f"lang_{name}": number for name, number in LANGUAGES.items()},
        "with_itn": WITH_ITN,
        "without_itn": WITHOUT_ITN,
    }
    helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})
    folder.mkdir(parents=True)
    onnx.save(model, folder / "model.int8.onnx")
    lines = [f"{token} {number}\n" for number, token in enumerate(tokens)]
    (folder / "tokens.txt").write_text("".join(lines), encoding="utf-8")
    return folder


def _graph(script, tags, tokens, features):
    asked, guessed, *other_tags = map(tokens.index, tags)
    # By the count of loud frames so far. 0 is the blank, before the script and after it.
    recital = np.zeros((WITHOUT_ITN + 1, len(script) + 2), dtype=np.int64)
    recital[WITH_ITN, 1:-1] = [tokens.index(token) for token in script]
    recital[WITHOUT_ITN, 1:-1] = [tokens.index(token) * token.isalnum() for token in script]
    constants = {
        "tags_by_language": [
            [asked if number == LANGUAGES["zh"] else guessed, *other_tags]
            for number in range(max(LANGUAGES.values()) + 1)
        ],
        "recital_by_norm": recital,
        "zero": np.float32(0),
        "time_axis": 1,
        "past_the_end": len(script) + 1,
        "one_hot": np.eye(len(tokens), dtype=np.float32),
    }
    node = helper.make_node
    nodes = [
        node("ReduceMax", ["x"], ["level"], axes=[2], keepdims=0),
        node("Greater", ["level", "zero"], ["is_loud"]),
        node("Cast", ["is_loud"], ["loud"], to=TensorProto.INT64),
        node("CumSum", ["loud", "time_axis"], ["count"]),
        node("Min", ["count", "past_the_end"], ["capped"]),
        node("Mul", ["capped", "loud"], ["place"]),
        node("Gather", ["recital_by_norm", "text_norm"], ["recital"]),
        node("GatherElements", ["recital", "place"], ["said"], axis=1),
        node("Gather", ["tags_by_language", "language"], ["tags"]),
        node("Concat", ["tags", "said"], ["ids"], axis=1),
        node("Gather", ["one_hot", "ids"], ["logits"]),
    ]
    tensor = helper.make_tensor_value_info
    inputs = [tensor("x", TensorProto.FLOAT, ["N", "T", features])] + [
        tensor(name, TensorProto.INT32, ["N"]) for name in ("x_length", "language", "text_norm")
    ]
    outputs = [tensor("logits", TensorProto.FLOAT, ["N", "tags_and_T", len(tokens)])]
    weights = [numpy_helper.from_array(np.array(value), name) for name, value in constants.items()]
    return helper.make_graph(nodes, "tiny", inputs, outputs, weights)
