import json
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

from kesheng.cli.transcribe_progress import describe, show_progress
from kesheng.speech.batch.run import BatchProgress
from tests.audio.recordings import clip_named, encode, silence, speech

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


def test_a_folder_is_mirrored_and_a_second_run_keeps_edits(run_cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for day in ("周一", "周二"):
        (tmp_path / day).mkdir()
        shutil.copy(clip_named("question_exam").path, f"{day}/课.flac")
    first = run_cli("transcribe", ".", "--format", "srt")
    assert len(first.stdout.splitlines()) == 2
    assert "考试" in (tmp_path / "周二/课.srt").read_text("utf-8")

    (tmp_path / "周一/课.srt").write_text("改过", "utf-8")
    second = run_cli("transcribe", ".", "--format", "srt")
    assert (second.exit_code, second.stdout) == (0, "")
    assert all(text in second.stderr for text in ("left alone", "2 up to date"))
    assert (tmp_path / "周一/课.srt").read_text("utf-8") == "改过"

    assert "2 written from earlier work" in run_cli("transcribe", ".", "--report").stderr
    questions = json.loads((tmp_path / "周一/课.report.json").read_bytes())["questions"]
    assert f"提问：{len(questions)} 次" in (tmp_path / "周一/课.report.txt").read_text("utf-8")


# A kill from outside would race the lanes, which may finish every segment at once.
KILLED_AFTER_ONE_SEGMENT = """
import psutil
from kesheng.cli.main import main
from kesheng.speech.batch.ledger import Ledger

def add_and_die(*arguments, add=Ledger.add_segment):
    add(*arguments)
    psutil.Process().kill()

Ledger.add_segment = add_and_die
main()
"""


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(run_cli, tmp_path):
    path, killed, unbroken = tmp_path / "课.wav", tmp_path / "killed", tmp_path / "unbroken"
    path.write_bytes(encode(np.concatenate([speech()[:24_000], silence(1.5)] * 2)))
    arguments = ["transcribe", path, "--format", "json,srt", "--output"]
    subprocess.run([sys.executable, "-c", KILLED_AFTER_ONE_SEGMENT, *arguments, killed])
    assert list(killed.glob("课.*")) == []

    assert "resuming at 00:00:01" in run_cli(*arguments, killed).stderr
    run_cli(*arguments, unbroken)
    assert len(json.loads((killed / "课.json").read_bytes())["segments"]) == 2
    for name in ("课.json", "课.srt"):
        assert (killed / name).read_bytes() == (unbroken / name).read_bytes()


def test_a_swallowed_ctrl_c_still_stops_the_run():
    with show_progress() as progress:
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        with pytest.raises(KeyboardInterrupt):
            progress.update(BatchProgress(PRAISE, 0, 1, 2))


def test_time_left_follows_the_pace_so_far():
    assert describe(BatchProgress(PRAISE, 0, 600, 2400), worked_s=100) == "25%, 00:05:00 left"
    assert describe(BatchProgress(PRAISE, 0, 0, 2400), worked_s=1) == "0%"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.wav"], "gone.wav"),
        ([PRAISE, "--format", "docx"], "json, txt"),
        ([PRAISE, "--track", "0"], "--track"),
        ([PRAISE, "--model", "wisper"], "whisper-small"),
    ],
)
def test_a_mistake_is_one_line(run_cli, arguments, cause):
    result = run_cli("transcribe", *arguments)
    assert result.exit_code != 0
    [line] = result.stderr.splitlines()
    assert cause in line


def test_hotwords_from_a_gbk_file_respell_a_transcript_that_was_finished(run_cli, tmp_path):
    (tmp_path / "术语.txt").write_bytes("栗子也很生动\r\n".encode("gbk"))
    transcript = tmp_path / "praise_clear.txt"
    run_cli("transcribe", PRAISE, "--output", tmp_path)
    assert "例子也很生动" in transcript.read_text("utf-8")
    run_cli("transcribe", PRAISE, "--output", tmp_path, "--hotwords", tmp_path / "术语.txt")
    assert "栗子也很生动" in transcript.read_text("utf-8")
