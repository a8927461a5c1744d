"""`kesheng serve` as a real process, with its real workers and recogniser."""

import http.client
import os
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import pytest
import requests
from kesheng.samples import clips

from tests.faults.installation import KESHENG, brittle, stalling
from tests.service_helpers import PRAISE, clip, eventually, lapse_leases


class Server:
    def __init__(self, folder, token):
        self.folder, self.log_path, self.token = folder, folder / "log", token
        self.process = None

    def start(self, *options):
        command = [*KESHENG, "serve", "--port", "0", *options]
        variables = os.environ | brittle(self.folder)
        with self.log_path.open("wb") as log:
            self.process = psutil.Popen(command, env=variables, stdout=log, stderr=log)
        started = eventually(
            lambda: re.search(r"http://\S+:(\d+)", self.log) or self.process.poll()
        )
        assert isinstance(started, re.Match), self.log
        self.url, self.port = started[0], int(started[1])

    def stalling(self):
        return stalling(self.folder, lambda: self.log)

    def kill_children(self):
        for child in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()

    @property
    def log(self):
        return self.log_path.read_text(encoding="utf-8")

    def call(self, method, path, headers=(), **body):
        headers = {"Authorization": f"Bearer {self.token}", **dict(headers)}
        return self.request(method, f"/api/v1{path}", headers=headers, **body)

    def request(self, method, path, **options):
        """On a connection of its own: a kept one could be closed just as it is used again."""
        with requests.Session() as http:
            http.trust_env = False
            return http.request(method, self.url + path, **options)

    def open_lesson(self):
        lesson = self.call("POST", "/lessons", json={"course": "思政", "title": "第一讲"}).json()
        return f"/lessons/{lesson['id']}", f"/join/{lesson['join_code']}/comments"

    def final_score(self, lesson):
        eventually(lambda: self.call("POST", f"{lesson}/close").json()["state"] == "closed")
        return self.call("GET", f"{lesson}/score").json()


@pytest.fixture
def server(tmp_path, run_cli, whisper_folder):
    server = Server(tmp_path, run_cli("token", "create").stdout.strip())
    yield server
    with suppress(psutil.NoSuchProcess):
        server.process.kill()
    server.process.wait()


def have_ended(processes):
    def has_ended(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(has_ended, processes))


def test_accepted_comments_survive_kill_9_and_count_once(database, server):
    server.start()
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

    with server.stalling() as await_stalled:
        receipts = send_all()
        await_stalled(1)
        children = server.process.children(recursive=True)
        server.process.kill()
        server.process.wait()
        eventually(lambda: have_ended(children))
    lapse_leases(database)
    server.start()

    assert send_all() == receipts
    score = server.final_score(lesson)
    assert (score["received"], score["count"], score["pending"]) == (6, 6, 0)
    heard = [server.call("GET", f"/receipts/{receipt}").json()["comment"] for receipt in receipts]
    assert [comment["sentiment"] for comment in heard] == [clip.sentiment for clip in spoken]
    assert not any(secret in server.log for secret in [*receipts, heard[0]["text"], server.token])


def test_a_killed_worker_is_replaced(database, server):
    server.start()
    _, comments = server.open_lesson()
    audio = clip("complaint_pace").path.read_bytes()
    with server.stalling() as await_stalled:
        receipt = server.call("POST", comments, files={"audio": audio}).json()["receipt"]
        await_stalled(1)
        server.kill_children()
    lapse_leases(database)

    assert server.request("GET", "/healthz").json() == {"status": "ok"}
    comment = eventually(lambda: server.call("GET", f"/receipts/{receipt}").json()["comment"])
    assert "太快" in comment["text"]


def test_bodies_are_limited_as_they_arrive(server):
    server.start("--no-workers")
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
    server.start("--no-workers")
    lesson, comments = server.open_lesson()

    with socket.create_connection(("127.0.0.1", server.port)), ThreadPoolExecutor(10) as pool:
        replies = pool.map(
            lambda _: server.call("POST", comments, json={"text": PRAISE}), range(60)
        )

    assert {reply.status_code for reply in replies} == {202}
    assert server.final_score(lesson)["count"] == 60


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_stop_signal_ends_it_cleanly_and_a_taken_port_is_named(server, run_cli):
    server.start()
    second = run_cli("serve", "--port", server.port)
    children = eventually(lambda: server.process.children(recursive=True))

    server.process.send_signal(signal.SIGTERM)

    assert server.process.wait(60) == 0
    assert eventually(lambda: have_ended(children))
    assert "Traceback" not in server.log
    assert second.exit_code == 1
    assert f"port {server.port}" in second.stderr


@pytest.mark.parametrize(
    ("host", "advice"),
    [("127.0.0.1", "--host 0.0.0.0 opens it"), ("0.0.0.0", "has no network address")],
)
def test_it_says_why_phones_cannot_reach_it(run_cli, monkeypatch, host, advice):
    monkeypatch.setattr("ifaddr.get_adapters", list)
    monkeypatch.setattr("kesheng.cli.serve.stop_on_sigterm", lambda: None)
    monkeypatch.setattr("kesheng.cli.serve.wait_for_ever", lambda: None)

    assert advice in run_cli("serve", "--no-workers", "--host", host, "--port", "0").stderr
