import json
import shutil

import pytest

from tests.audio.recordings import clip_named, encode, silence

PRAISE = clip_named("praise_clear").path
COMPLAINT = clip_named("complaint_pace").path


def test_json_and_text_are_written_under_the_stem(run_cli, tmp_path):
    result = run_cli("transcribe", PRAISE, "--output", tmp_path / "新的")
    assert result.exit_code == 0
    [segment] = json.loads((tmp_path / "新的/praise_clear.json").read_bytes())["segments"]
    assert list(segment) == ["start", "end", "text"]
    assert 0 <= segment["start"] < 1 < 4 < segment["end"]
    assert "清楚" in segment["text"]
    assert (tmp_path / "新的/praise_clear.txt").read_text("utf-8") == f"{segment['text']}\n"
    assert "Speech model: whisper-base" in result.stderr


def test_neither_a_bad_file_nor_an_equal_stem_costs_a_transcript(run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(PRAISE, "课.txt")  # a recording, whatever its name says
    shutil.copy(COMPLAINT, "课.mp3")
    (tmp_path / "[b].amr").write_bytes(b"\x02#!SILK_V3")
    result = run_cli("transcribe", "[b].amr", "课.txt", "gone.wav", "课.mp3", "--format", "TXT")
    assert result.exit_code == 1
    assert all(text in result.stderr for text in ("[b].amr", "SILK", "gone.wav", "2 of 4"))
    assert "清楚" in (tmp_path / "课.txt.txt").read_text("utf-8")
    assert "太快" in (tmp_path / "课.mp3.txt").read_text("utf-8")
    assert (tmp_path / "课.txt").read_bytes() == PRAISE.read_bytes()
    assert list(tmp_path.glob("*.json")) == []


def test_silence_gives_an_empty_transcript_and_says_so(run_cli, tmp_path):
    (tmp_path / "a.wav").write_bytes(encode(silence(2)))
    result = run_cli("transcribe", tmp_path / "a.wav", "--output", tmp_path)
    assert result.exit_code == 0
    assert "no speech" in result.stderr
    assert json.loads((tmp_path / "a.json").read_bytes()) == {"segments": []}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.wav"], "gone.wav"),
        ([PRAISE, "--format", "docx"], "json, txt"),
        ([PRAISE, "--model", "wisper"], "whisper-small"),
    ],
)
def test_a_mistake_is_one_line(run_cli, arguments, cause):
    result = run_cli("transcribe", *arguments)
    assert result.exit_code != 0
    [line] = result.stderr.splitlines()
    assert cause in line
