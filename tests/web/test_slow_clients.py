"""The real server, with far more slow clients than it has threads."""

import json
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
import requests

from kesheng.accounts.tokens import create_token
from kesheng.settings import Settings
from kesheng.web import bridge
from kesheng.web.server import listen, running_service
from tests.service_helpers import PRAISE, clip, open_lesson, read_score

BODY = json.dumps({"text": PRAISE}).encode()


class Clients(ExitStack):
    def __init__(self, url, lesson):
        super().__init__()
        self.url, self.lesson = url, lesson
        self.comments = f"/api/v1/join/{lesson.join_code}/comments"

    def begin(self, data):
        address = "127.0.0.1", urlsplit(self.url).port
        connection = self.enter_context(socket.create_connection(address, timeout=60))
        connection.sendall(data)
        return connection

    def begin_post(self, path, length, content_type="application/json", token=None):
        authorization = f"Authorization: Bearer {token}\r\n" if token else ""
        head = f"POST {path} HTTP/1.1\r\nHost: x\r\nContent-Type: {content_type}\r\n"
        return self.begin(f"{head}{authorization}Content-Length: {length}\r\n\r\n".encode())

    def post(self, path, **body):
        with requests.Session() as http:
            http.trust_env = False
            return http.post(self.url + path, timeout=60, **body)

    def comment(self, **body):
        return self.post(self.comments, **body).status_code


@pytest.fixture
def clients(database, monkeypatch):
    monkeypatch.setattr(bridge, "REQUEST_THREADS", 4)
    with (
        listen("127.0.0.1", 0) as listener,
        running_service(database, Settings(), None, listener) as (url, _),
        Clients(url, open_lesson(database)) as clients,
    ):
        yield clients


def test_hundreds_of_silent_and_slow_clients_hold_up_nobody_and_may_still_finish(database, clients):
    lectures, token = (
        f"/api/v1/courses/{clients.lesson.course_id}/lectures",
        create_token(database, ""),
    )
    for _ in range(200):
        clients.begin(b"")
        clients.begin(b"POST /api/v1/jo")
    slow = [clients.begin_post(clients.comments, len(BODY)) for _ in range(300)]
    for connection in slow:
        connection.sendall(BODY[:5])
    for _ in range(10):
        clients.begin_post(lectures, 2**25, "multipart/form-data; boundary=b", token)

    assert clients.comment(json={"text": PRAISE}) == 202

    slow[-1].sendall(BODY[5:])
    assert b" 202 " in slow[-1].recv(100)
    assert read_score(database, clients.lesson.id).received == 2


def test_past_the_memory_budget_an_upload_is_told_to_try_again_and_the_rest_goes_on(
    database, monkeypatch
):
    monkeypatch.setattr(bridge, "BUDGET_BYTES", 16 * 2**20)
    wav = clip("praise_clear").path.read_bytes()
    with (
        listen("127.0.0.1", 0) as listener,
        running_service(database, Settings(), None, listener) as (url, _),
        Clients(url, open_lesson(database)) as clients,
    ):
        refusal = clients.post(clients.comments, files={"audio": wav + bytes(15 * 2**20)})

        assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "10")
        assert refusal.json() == {
            "error": "unavailable",
            "message": "The server is receiving too many uploads. Try again shortly.",
        }
        assert clients.comment(files={"audio": bytes(21 * 2**20)}) == 413  # no use trying again
        assert clients.comment(files={"audio": wav + bytes(2**20)}) == 202
        lecture = clients.post(
            f"/api/v1/courses/{clients.lesson.course_id}/lectures",
            files={"audio": wav + bytes(17 * 2**20)},
            headers={"Authorization": f"Bearer {create_token(database, '')}"},
        )
        assert lecture.status_code == 202
    assert read_score(database, clients.lesson.id).received == 1


def test_a_client_that_stays_silent_is_let_go(database, monkeypatch):
    monkeypatch.setattr(bridge, "SILENT_CONNECTION_S", 1)
    monkeypatch.setattr(bridge, "SILENT_SENDER_S", 3)
    with (
        listen("127.0.0.1", 0) as listener,
        Clients(f"http://127.0.0.1:{listener.getsockname()[1]}", open_lesson(database)) as clients,
    ):
        # Before the server runs, so that no client is late with what it does send.
        without_headers = clients.begin(b""), clients.begin(b"POST /api/v1/jo")
        without_body = clients.begin_post(clients.comments, len(BODY))

        with running_service(database, Settings(), None, listener):
            assert [connection.recv(100) for connection in without_headers] == [b"", b""]
            assert b" 400 " in without_body.recv(100)
    assert read_score(database, clients.lesson.id).received == 0
