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


def test_groups_are_scored_and_only_firm_ones_ranked(run_cli, tmp_path):
    rows = [("王", COMPLAINT)] * 10 + [("李", PRAISE)] * 10 + [("赵", PRAISE), ("", PRAISE)]
    lines = ["教师;评价", *map(";".join, rows)]
    (tmp_path / "a.csv").write_text("\n".join(lines), encoding="gbk")

    document = json.loads(
        run_cli("analyze", tmp_path / "a.csv", "--group", "教师", "--json").stdout
    )
    shown = run_cli("analyze", tmp_path / "a.csv", "--group", "教师").stdout

    groups = [(each["name"], each["rank"], each["summary"]["score"]) for each in document["groups"]]
    assert groups == [("李", 1, 100), ("王", 2, 0), ("赵", None, 100), (None, None, 100)]
    assert len(document["comments"]) == 22
    assert "优秀*" in shown


def test_it_says_what_to_change_and_what_a_person_should_read(run_cli, tmp_path):
    lines = ["语速太快了", "老师讲得太快，跟不上", PRAISE, "老师对我动手动脚"]
    (tmp_path / "a.txt").write_text("\n".join(lines), encoding="utf-8")

    shown = run_cli("analyze", tmp_path / "a.txt").stdout

    assert "太快" in shown.partition("Next time")[2].partition("Strengths")[0]
    assert "harassment: 老师对我动手动脚" in shown
