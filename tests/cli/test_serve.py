"""`kesheng serve` as a real process, with its real workers and recogniser."""

import http.client
import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import pytest
import requests
from kesheng.samples import clips

from kesheng.settings import Settings
from tests.classroom_helpers import PRAISE, clip, eventually


class Server:
    def __init__(self, log_path, token):
        self.log_path, self.token = log_path, token
        self.http = requests.Session()
        self.http.trust_env = False
        self.process = None

    def start(self):
        with self.log_path.open("wb") as log:
            command = [sys.executable, "-m", "kesheng", "serve", "--port", "0"]
            self.process = psutil.Popen(command, stdout=log, stderr=subprocess.STDOUT)
        started = eventually(
            lambda: re.search(r"http://\S+:(\d+)", self.log) or self.process.poll()
        )
        assert isinstance(started, re.Match), self.log
        self.url, self.port = started[0], int(started[1])

    def kill_children(self):
        for child in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()

    @property
    def log(self):
        return self.log_path.read_text(encoding="utf-8")

    def call(self, method, path, headers=(), **body):
        headers = {"Authorization": f"Bearer {self.token}", **dict(headers)}
        return self.http.request(method, f"{self.url}/api/v1{path}", headers=headers, **body)

    def open_lesson(self):
        lesson = self.call("POST", "/lessons", json={"course": "思政", "title": "第一讲"}).json()
        return f"/lessons/{lesson['id']}", f"/join/{lesson['join_code']}/comments"

    def final_score(self, lesson):
        eventually(lambda: self.call("POST", f"{lesson}/close").json()["state"] == "closed")
        return self.call("GET", f"{lesson}/score").json()


@pytest.fixture
def server(tmp_path, run_cli, whisper_folder):
    server = Server(tmp_path / "log", run_cli("token", "create").stdout.strip())
    server.start()
    yield server
    with suppress(psutil.NoSuchProcess):
        server.process.kill()
    server.process.wait()


def a_segment_is_being_recognised():
    with closing(sqlite3.connect(Settings().home / "kesheng.db")) as database:
        query = "SELECT 1 FROM jobs WHERE segment_id IS NOT NULL AND attempts > 0"
        return database.execute(query).fetchone()


def have_ended(processes):
    def has_ended(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(has_ended, processes))


def test_accepted_comments_survive_kill_9_and_count_once(server):
    lesson, comments = server.open_lesson()
    spoken = clips()[-6:]

    def send_all():
        return [
            server.call(
                "POST",
                comments,
                files={"audio": clip.path.read_bytes()},
                headers={"Idempotency-Key": clip.path.name},
            ).json()["receipt"]
            for clip in spoken
        ]

    receipts = send_all()
    eventually(a_segment_is_being_recognised)
    children = server.process.children(recursive=True)
    server.process.kill()
    server.process.wait()
    eventually(lambda: have_ended(children))
    server.start()

    assert send_all() == receipts
    score = server.final_score(lesson)
    assert (score["received"], score["count"], score["pending"]) == (6, 6, 0)
    heard = [server.call("GET", f"/receipts/{receipt}").json()["comment"] for receipt in receipts]
    assert [comment["sentiment"] for comment in heard] == [clip.sentiment for clip in spoken]
    assert not any(secret in server.log for secret in [*receipts, heard[0]["text"], server.token])


def test_a_killed_worker_is_replaced(server):
    _, comments = server.open_lesson()
    audio = clip("complaint_pace").path.read_bytes()
    receipt = server.call("POST", comments, files={"audio": audio}).json()["receipt"]
    eventually(a_segment_is_being_recognised)

    server.kill_children()

    assert server.http.get(f"{server.url}/healthz").json() == {"status": "ok"}
    comment = eventually(lambda: server.call("GET", f"/receipts/{receipt}").json()["comment"])
    assert "太快" in comment["text"]


def test_bodies_are_limited_as_they_arrive(server):
    lesson, comments = server.open_lesson()
    json_type = {"Content-Type": "application/json"}
    form_type = {"Content-Type": "multipart/form-data; boundary=b"}
    file_start = b'--b\r\nContent-Disposition: form-data; name="audio"; filename="a"\r\n\r\n'

    def post_in_chunks(chunks, headers):
        return server.call("POST", comments, data=iter(chunks), headers=headers).status_code

    assert post_in_chunks([b'{"text": "', PRAISE.encode(), b'"}'], json_type) == 202
    assert post_in_chunks([b'{"text": "ok"}', b" " * 2**17], json_type) == 413
    assert post_in_chunks([file_start, *[bytes(2**20)] * 22], form_type) == 413

    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        headers = form_type | {"Content-Length": str(2**30)}
        connection.request("POST", f"/api/v1{comments}", headers=headers)
        assert connection.getresponse().status == 413

    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        half = file_start + clip("praise_clear").path.read_bytes()
        headers = form_type | {"Content-Length": str(2 * len(half))}
        connection.request("POST", f"/api/v1{comments}", half, headers)

    assert server.final_score(lesson)["received"] == 1


def test_a_class_sends_at_once_past_a_silent_connection(server):
    lesson, comments = server.open_lesson()

    with socket.create_connection(("127.0.0.1", server.port)), ThreadPoolExecutor(10) as pool:
        replies = pool.map(
            lambda _: server.call("POST", comments, json={"text": PRAISE}), range(60)
        )

    assert {reply.status_code for reply in replies} == {202}
    assert server.final_score(lesson)["count"] == 60


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_stop_signal_ends_it_cleanly_and_a_taken_port_is_named(server, run_cli):
    second = run_cli("serve", "--port", server.port)
    children = server.process.children(recursive=True)

    server.process.send_signal(signal.SIGTERM)

    assert server.process.wait(60) == 0
    assert eventually(lambda: have_ended(children))
    assert "Traceback" not in server.log
    assert second.exit_code == 1
    assert f"port {server.port}" in second.stderr
