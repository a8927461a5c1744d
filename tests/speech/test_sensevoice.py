"""The real sherpa-onnx runtime, on a toy model. The real model's accuracy is not tested."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
import sherpa_onnx

from kesheng.audio.segmenter import SpeechSegment
from kesheng.errors import BadInput, Unavailable
from kesheng.speech.engines import load_recognizer
from kesheng.speech.recognizer import Utterance
from kesheng.speech.timing import recognize_timed
from tests.audio.recordings import at_level, silence, tone
from tests.speech.tiny_sensevoice import put_sensevoice


@pytest.fixture
def reciting(tmp_path):
    def load(script, **options):
        return load_recognizer(put_sensevoice(tmp_path / "模型", script, **options), threads=2)

    return load


@pytest.fixture
def folder(tmp_path):
    return put_sensevoice(tmp_path / "张三", "讲得好。")


def test_text_is_punctuated_simplified_chinese_with_no_tags(reciting):
    script = [
        "這",
        "个",
        "▁power",
        "point",
        "▁demo",
        "<|Laughter|>",
        ",",
        "▁讲",
        "了",
        "9",
        "点",
        "。",
    ]
    assert reciting(script).transcribe(tone(2)).text == "这个 powerpoint demo，讲了9点。"


def test_mandarin_is_asked_for_so_its_verdict_of_no_speech_is_heard(reciting):
    assert reciting("讲得好。", language_tag="<|nospeech|>").transcribe(tone(1)) == Utterance("")


@pytest.mark.parametrize(
    "script",
    [
        "그.",
        "嗯。",
        "我。",
        "。",
        "嗯，啊。",
        "The.",
        "Okay.",
        "Yes.",
        "Sure.",
        "Oh,▁yes.",
        "Thank▁you.",
        "嗯，Okay。",
    ],
)
def test_what_it_writes_for_noise_is_no_comment(reciting, script):
    assert reciting(script).transcribe(tone(2)) == Utterance("")


@pytest.mark.parametrize(
    "text",
    [
        "好。",
        "差！",
        "嗯，我不懂。",
        "OK",
        "AI",
        "Very nice.",
        "Yes, you can use it.",
        "Yes，很好。",
    ],
)
def test_the_shortest_comments_and_english_sentences_are_kept(reciting, text):
    assert reciting(text.replace(" ", "▁")).transcribe(tone(2)).text == text


@pytest.mark.parametrize("samples", [silence(0), silence(2), tone(0.01), tone(0.09)])
def test_silence_and_clicks_give_nothing(folder, samples):
    assert load_recognizer(folder).transcribe(samples) == Utterance("")


def test_a_faint_recording_reads_as_a_loud_one(folder):
    assert load_recognizer(folder).transcribe(at_level(tone(1), -70)).text == "讲得好。"


def test_characters_are_timed_where_they_sound_and_none_spans_a_pause(reciting):
    recognizer = reciting("一二三四五六七八九十")
    samples = np.concatenate([silence(1), tone(0.2), silence(2), tone(0.2), silence(1)])
    words = recognizer.transcribe(samples).words
    assert words[0].start_s == pytest.approx(1, abs=0.1)
    assert next(w.start_s for w in words if w.start_s > 1.3) == pytest.approx(3.2, abs=0.1)
    assert all(0 < word.end_s - word.start_s < 0.31 for word in words)

    spans = recognize_timed(SpeechSegment(60, 64.4, samples), recognizer).spans
    assert (spans[0][0], spans[-1][1]) == pytest.approx((61, 63.4), abs=0.1)


def test_threads_share_one_recogniser(reciting):
    recognizer = reciting("一二三四五六七八九十百千万亿")
    sounds = [tone(tenths / 10) for tenths in range(2, 8)] * 10
    alone = [recognizer.transcribe(samples) for samples in sounds]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(recognizer.transcribe, sounds)) == alone
    assert len(set(alone)) == 6


@pytest.mark.parametrize("name", ["model.int8.onnx", "tokens.txt"])
@pytest.mark.parametrize("kept", [slice(0), slice(20), slice(-8)], ids=["none", "little", "most"])
def test_a_file_cut_short_is_refused(folder, name, kept):
    (folder / name).write_bytes((folder / name).read_bytes()[kept])
    with pytest.raises(BadInput, match=r"incomplete|cannot be loaded"):
        load_recognizer(folder)


def test_another_kind_of_sherpa_model_is_refused_and_the_process_lives(folder):
    model = onnx.load(folder / "model.int8.onnx")
    onnx.helper.set_model_props(model, {"model_type": "paraformer"})
    onnx.save(model, folder / "model.int8.onnx")
    with pytest.raises(BadInput, match="not SenseVoice's"):
        load_recognizer(folder)


def test_a_failure_inside_the_runtime_is_not_taken_for_silence(reciting):
    with pytest.raises(Unavailable, match="SenseVoice failed"):
        reciting("讲得好。", features=80).transcribe(tone(1))


def test_on_windows_the_runtime_is_given_no_chinese_path(folder, monkeypatch):
    real_load, before = sherpa_onnx.OfflineRecognizer.from_sense_voice, Path.cwd()

    def load_as_on_windows(model, tokens, **options):
        assert (model + tokens).isascii()
        return real_load(model, tokens, **options)

    load_recognizer(folder)  # so that nothing is first imported under a false platform
    with monkeypatch.context() as patch:
        patch.setattr(sherpa_onnx.OfflineRecognizer, "from_sense_voice", load_as_on_windows)
        patch.setattr(sys, "platform", "win32")
        recognizer = load_recognizer(folder)
    assert recognizer.transcribe(tone(1)).text == "讲得好。"
    assert Path.cwd() == before


def test_the_runtime_takes_its_options_without_complaint(folder, capfd):
    load_recognizer(folder).transcribe(tone(1))
    assert capfd.readouterr() == ("", "")


def test_a_gpu_is_refused_rather_than_ignored(folder):
    with pytest.raises(BadInput, match="Only Whisper"):
        load_recognizer(folder, device="cuda")
