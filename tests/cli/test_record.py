"""`kesheng record` as a real process, on a virtual microphone, with the real service behind it."""

import os
import re
import select
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest

from kesheng.accounts import tokens
from kesheng.settings import Settings
from kesheng.store.schema import Purpose
from kesheng.web.server import running_service
from tests.audio.recordings import silence, speech
from tests.service_helpers import close_lesson, eventually, open_lesson, read_score
from tests.sound_server import running_sound_server

PRAISE, MORE_PRAISE, COMPLAINT = map(speech, ["praise_clear", "praise_lab", "complaint_pace"])


class Recorder:
    def __init__(self, folder, sound, *options, **variables):
        self.home, self._log_path = folder / "room", folder / "log"
        with self._log_path.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "kesheng", "record", *options],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=os.environ | sound.variables | {"KESHENG_HOME": str(self.home)} | variables,
            )

    @property
    def log(self):
        return self._log_path.read_text(encoding="utf-8", errors="replace")

    def wait_for(self, words, count=1):
        eventually(
            lambda: self.log.count(words) >= count or self.process.poll() is not None,
            explain=lambda: self.log,
        )
        assert self.log.count(words) >= count, self.log

    def press(self):
        self.process.stdin.write(b"\n")
        self.process.stdin.flush()

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        assert self.process.wait(180) == 0, self.log
        assert "Traceback" not in self.log


@pytest.fixture
def sound():
    with running_sound_server() as server:
        yield server


@pytest.fixture
def record(tmp_path, sound):
    with ExitStack() as processes:

        def start(*options, **variables):
            recorder = Recorder(tmp_path, sound, *options, **variables)
            processes.enter_context(recorder.process)
            processes.callback(recorder.process.kill)
            return recorder

        yield start


class Service:
    """It holds its port from the first, and answers once it is started."""

    def __init__(self, database, model_folder, resources):
        self._database, self._model_folder, self._resources = database, model_folder, resources
        self._socket = resources.enter_context(socket.socket())
        self._socket.bind(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"

    def start(self):
        self._socket.listen()
        self._resources.enter_context(
            running_service(self._database, Settings(), self._model_folder, self._socket)
        )

    def final_score(self, lesson):
        eventually(lambda: close_lesson(self._database, lesson.id).state == "closed")
        return read_score(self._database, lesson.id)


@pytest.fixture
def service(database, whisper_folder):
    with ExitStack() as resources:
        yield Service(database, whisper_folder, resources)


def test_each_student_is_one_vote_and_ctrl_c_keeps_the_last(
    database, service, sound, record, tmp_path
):
    lesson = open_lesson(database, class_size=5, with_tickets=True)
    service.start()
    recorder = record(
        *("--lesson", lesson.join_code, "--server", service.url),
        KESHENG_TOKEN=tokens.create_token(database, "room", Purpose.SUBMIT),
        KESHENG_MODELS=str(tmp_path / "no-models"),
    )
    recorder.wait_for("Listening")

    thinking = [PRAISE, silence(1.2), MORE_PRAISE]
    sound.play(np.concatenate([*thinking, silence(4), MORE_PRAISE, silence(4), COMPLAINT]))
    recorder.stop()

    score = service.final_score(lesson)
    assert (score.received, score.opinions) == (3, 3)
    assert (score.sentiment.positive, score.sentiment.negative) == (2, 1)
    assert list((recorder.home / "spool").iterdir()) == []
    assert not (tmp_path / "no-models").exists()
    assert not re.search("\x1b|█|░|太快|清楚", recorder.log)


def test_comments_outlast_an_absent_server_and_kill_9(database, service, sound, record):
    lesson = open_lesson(database)
    options = "--lesson", lesson.join_code, "--server", service.url
    recorder = record(*options)
    recorder.wait_for("Listening")
    sound.play(PRAISE)
    recorder.wait_for("Comment 1 is recorded")
    recorder.process.kill()
    recorder.process.wait()

    recorder = record(*options, "--push-to-talk")
    recorder.wait_for("Listening")
    recorder.press()
    sound.play(COMPLAINT)
    recorder.press()
    recorder.wait_for("Comment 1 is recorded")
    assert "does not answer" in recorder.log
    service.start()
    recorder.wait_for("Sent a comment", 2)

    assert service.final_score(lesson).received == 2
    assert recorder.process.wait(180) == 1
    assert recorder.log.endswith("Error: This lesson is closed.\n")


def test_without_a_lesson_it_scores_here_and_survives_unplugging(sound, record, whisper_folder):
    recorder = record("--device", "def")
    recorder.wait_for("Listening")

    sound.play(np.concatenate([COMPLAINT, silence(1)]))
    sound.unplug()
    recorder.wait_for("The microphone is gone")
    recorder.wait_for("Score so far")
    sound.plug_in()
    recorder.wait_for("The microphone is back")
    sound.play(PRAISE)
    recorder.stop(signal.SIGTERM)

    assert re.search(r"negative .*太快.*\nScore so far(?s:.*)positive .*清楚", recorder.log)
    assert "Votes: 2 (1 praise x 1, 1 complaint x 0)" in recorder.log
    assert not (recorder.home / "spool").exists()


def test_a_terminal_gets_a_meter_and_a_talk_key_and_is_left_as_it_was(sound, service):
    termios = pytest.importorskip("termios")
    keyboard, terminal = os.openpty()
    usual_mode, shown = termios.tcgetattr(terminal), bytearray()

    def shows(words):
        while select.select([keyboard], [], [], 0)[0]:
            shown.extend(os.read(keyboard, 4096))
        return words.encode() in shown

    options = "--lesson", "ABCD2345", "--server", service.url, "--push-to-talk"
    with ExitStack() as ending:
        ending.callback(os.close, keyboard)
        ending.callback(os.close, terminal)
        process = subprocess.Popen(
            [sys.executable, "-m", "kesheng", "record", *options],
            **dict.fromkeys(["stdin", "stdout", "stderr"], terminal),
            env=os.environ | sound.variables | {"TERM": "xterm"},
        )
        ending.enter_context(process)
        ending.callback(process.kill)
        eventually(lambda: shows("Space to speak"))
        os.write(keyboard, b" ")
        eventually(lambda: shows("Space to end"))
        sound.play(PRAISE[: len(PRAISE) // 2])
        eventually(lambda: shows("█" * 8))
        sound.unplug()
        eventually(lambda: shows("No microphone"))
        process.send_signal(signal.SIGINT)
        eventually(lambda: shows("Not sent yet: 1"))

        assert process.wait(180) == 0
        assert not shows("alsa")
        assert termios.tcgetattr(terminal) == usual_mode


def test_devices_are_listed(record):
    recorder = record("--list-devices")
    assert recorder.process.wait(180) == 0
    assert re.search(r"^\* +\d+  default  \(ALSA, \d+ Hz, 2 channels\)$", recorder.log, re.M)


def test_a_missing_portaudio_names_its_package(run_cli, monkeypatch):
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    monkeypatch.setattr("ctypes.util.find_library", lambda _name: None)
    monkeypatch.setattr("platform.system", lambda: "Linux")
    result = run_cli("record", "--list-devices")
    assert result.exit_code == 1
    assert "libportaudio2" in result.stderr


def test_a_server_without_a_lesson_is_refused(run_cli):
    result = run_cli("record", "--server", "127.0.0.1:1")
    assert result.exit_code == 1
    assert "--lesson CODE" in result.stderr
