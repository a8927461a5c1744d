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
from kesheng.audio.pcm import SAMPLE_RATE_HZ
from kesheng.feedback.intake import Submission
from kesheng.feedback.joining import Visitor
from kesheng.settings import Settings
from kesheng.store.schema import CourseRow, LessonRow, Purpose
from kesheng.web.server import running_service
from tests.audio.recordings import silence, speech
from tests.service_helpers import close_lesson, eventually, open_lesson, read_score, submit
from tests.sound_server import running_sound_server

PRAISE, MORE_PRAISE, COMPLAINT = map(speech, ["praise_clear", "praise_lab", "complaint_pace"])
FEW_WORDS = PRAISE[: round(1.5 * SAMPLE_RATE_HZ)]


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

    def __init__(self, database, resources):
        self._database, self._resources = database, resources
        self._socket = resources.enter_context(socket.socket())
        self._socket.bind(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"

    def start(self, model_folder=None):
        self._socket.listen()
        self._resources.enter_context(
            running_service(self._database, Settings(), model_folder, self._socket)
        )

    def counts(self, lesson):
        """Return how many came in time, and how many late."""
        with self._database.reading() as session:
            stored = session.get_one(LessonRow, lesson.id)
        return stored.received, stored.aside_count

    def final_score(self, lesson):
        eventually(lambda: close_lesson(self._database, lesson.id).state == "closed")
        return read_score(self._database, lesson.id)


@pytest.fixture
def service(database):
    with ExitStack() as resources:
        yield Service(database, resources)


def test_each_student_is_one_vote_and_ctrl_c_keeps_the_last(
    database, service, sound, record, tmp_path, whisper_folder
):
    lesson = open_lesson(database, class_size=5, with_tickets=True)
    recorder = record(
        *("--lesson", lesson.join_code, "--server", service.url),
        KESHENG_TOKEN=tokens.create_token(database, "room", Purpose.SUBMIT),
        KESHENG_MODELS=str(tmp_path / "no-models"),
    )
    service.start(whisper_folder)
    submit(database, lesson.id, Submission("老师讲得很好", Visitor(is_recorder=True)))
    recorder.wait_for("Listening")

    thinking = [PRAISE, silence(1.2), MORE_PRAISE]
    sound.play(np.concatenate([*thinking, silence(3.5), COMPLAINT]))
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
    recorder = record(*options, "--pause", "1")
    recorder.wait_for("Listening")
    sound.play(FEW_WORDS)
    recorder.wait_for("Comment 1 is recorded")
    recorder.process.kill()
    recorder.process.wait()

    recorder = record(*options, "--push-to-talk")
    recorder.wait_for("Listening")
    recorder.press()
    sound.play(FEW_WORDS)
    recorder.press()
    recorder.wait_for("Comment 1 is recorded")
    assert "does not answer" in recorder.log
    close_lesson(database, lesson.id)
    service.start()

    assert recorder.process.wait(180) == 1
    assert service.counts(lesson) == (0, 2)
    assert recorder.log.endswith("Error: This lesson is closed.\n")


def test_a_room_is_followed_from_lesson_to_lesson_and_is_deaf_in_between(
    database, service, sound, record
):
    first, second = (open_lesson(database, name) for name in ("高等数学", "大学物理"))

    def move_in(lesson):
        with database.writing() as session:
            session.get_one(CourseRow, lesson.course_id).room = "A101"

    move_in(first)
    token = tokens.create_token(database, "room", Purpose.SUBMIT)
    recorder = record("--room", "ａ 101", "--server", service.url, KESHENG_TOKEN=token)
    recorder.press()  # too early to begin anything
    recorder.wait_for("Microphone off")
    service.start()
    recorder.wait_for("A101  ● 正在收音 Listening: 高等数学")
    eventually(sound.is_recorded)
    sound.play(FEW_WORDS)  # the lecture
    close_lesson(database, first.id)
    recorder.wait_for("No feedback is open")
    assert not sound.is_recorded()

    sound.unplug()
    move_in(second)
    recorder.wait_for("No microphone was found")
    sound.plug_in()
    recorder.wait_for("The microphone is back")
    recorder.press()
    sound.play(FEW_WORDS)
    close_lesson(database, second.id)  # while the student speaks
    recorder.wait_for("No feedback is open", 2)
    recorder.stop(signal.SIGTERM)

    assert [service.counts(each) for each in (first, second)] == [(0, 0), (0, 1)]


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
        sound.play(FEW_WORDS)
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


def test_a_sound_system_that_does_not_answer_is_named(run_cli, monkeypatch, tmp_path):
    """Some builds of PortAudio fail as sounddevice is imported, and others list no device."""
    failing = "class PortAudioError(Exception): ...\nraise PortAudioError('Host error', -9999)"
    (tmp_path / "sounddevice.py").write_text(failing, encoding="utf-8")
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    result = run_cli("record", "--list-devices")
    assert result.exit_code == 1
    assert "does not answer (Host error). Start PulseAudio" in result.stderr


def test_a_server_without_a_lesson_is_refused(run_cli):
    result = run_cli("record", "--server", "127.0.0.1:1")
    assert result.exit_code == 1
    assert "--lesson CODE" in result.stderr
