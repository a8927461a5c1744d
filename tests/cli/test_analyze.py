import json

import pytest

from tests.classroom_helpers import COMPLAINT, PRAISE, QUESTION, clip, silence


@pytest.fixture
def text_file(tmp_path):
    path = tmp_path / "评价.txt"
    path.write_bytes(f"{PRAISE}\r\n\r\n{QUESTION}\r\n".encode("gbk"))
    return path


@pytest.mark.usefixtures("whisper_folder")
def test_audio_and_text_come_back_in_input_order(run_cli, text_file, tmp_path):
    (tmp_path / "quiet.wav").write_bytes(silence(2))

    result = run_cli(
        "analyze", clip("complaint_pace").path, tmp_path / "quiet.wav", text_file, "--json"
    )

    document = json.loads(result.stdout)
    sentiments = [comment["sentiment"] for comment in document["comments"]]
    assert sentiments == ["negative", "positive", "neutral"]
    assert (document["summary"]["count"], document["summary"]["withheld"]) == (3, None)
    assert "quiet.wav: no speech" in result.stderr


def test_text_needs_no_speech_model(run_cli, text_file, monkeypatch):
    monkeypatch.setenv("KESHENG_MODEL", "no-such-model")

    assert "优秀" in run_cli("analyze", text_file).stdout


def test_a_comment_stays_text_in_the_terminal(run_cli, tmp_path):
    (tmp_path / "a.csv").write_text(f'评价\n"[/b]{COMPLAINT}\nScore 100"\n', encoding="utf-8")

    assert f"[/b]{COMPLAINT} Score 100" in run_cli("analyze", tmp_path / "a.csv").stdout


@pytest.mark.usefixtures("whisper_folder")
@pytest.mark.parametrize("name", ["missing.wav", "wechat.amr"])
def test_a_bad_file_is_named_in_one_line(run_cli, tmp_path, name):
    (tmp_path / "wechat.amr").write_bytes(b"\x02#!SILK_V3" + bytes(99))

    result = run_cli("analyze", tmp_path / name, "--json")

    assert result.exit_code != 0
    assert result.stdout == ""
    assert name in result.stderr.splitlines()[-1]
