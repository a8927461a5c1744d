import json

import pytest

from kesheng.cli.output import notices
from kesheng.opinion.topics import FAULTS
from tests import scripted_readings as said
from tests.service_helpers import COMPLAINT, PRAISE, QUESTION, clip, silence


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

    assert "Score 100.0" in run_cli("analyze", text_file).stdout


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
    assert [line.split()[-1] for line in shown.splitlines() if "赵" in line] == ["provisional"]


@pytest.fixture
def analyze(run_cli, tmp_path, monkeypatch):
    def analyze(*comments):
        (tmp_path / "a.txt").write_text("\n".join(said.texts(*comments)), encoding="utf-8")
        return run_cli("analyze", tmp_path / "a.txt")

    said.dictate(monkeypatch)
    return analyze


def test_it_says_what_to_change_what_got_better_and_what_a_person_should_read(analyze):
    shown = analyze(
        *[said.TOO_FAST, said.WISH] * 2, said.LEGIBLE_NOW, *said.FLAGGED.values()
    ).stdout

    advice, _, rest = shown.partition("Next time")[2].partition("Improvements noticed")
    assert all(FAULTS[key].advice_en in advice for key in ("too_fast", "few_examples"))
    assert f'hard to read" has got better: {said.LEGIBLE_NOW.text}' in rest
    assert all(f"{concern}: {each.text}" in rest for concern, each in said.FLAGGED.items())


def test_a_provisional_score_has_its_votes_and_no_grade(analyze):
    shown = analyze(said.WISH, said.TOO_FAST, said.COLD_ROOM).stdout

    assert "teaching: 1\nVotes: 2 (1 wishes alone x 0.25, 1 complaint x 0)\nScore 16.2" in shown
    assert f"{said.COLD_ROOM.text}  (not scored)" in shown
    assert "及格" not in shown


def test_a_terminal_shows_progress_apart_from_the_results(analyze, monkeypatch):
    monkeypatch.setattr(notices, "_force_terminal", True)
    monkeypatch.setattr(notices, "is_interactive", True)
    monkeypatch.setenv("TERM", "xterm")

    result = analyze(said.PRAISE, said.WISH)

    assert ("Reading" in result.stderr, "Reading" in result.stdout) == (True, False)
