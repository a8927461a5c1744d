"""A real server behind a proxy: deploy/Caddyfile, where Caddy is installed. All is on loopback."""

import http.client
import json
import os
import shutil
import ssl
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest

from kesheng.accounts.throttle import JOIN_CODES_FROM_AN_ADDRESS
from kesheng.settings import Settings
from kesheng.web.server import listen, running_service
from tests.servers import free_port
from tests.service_helpers import COMPLAINT, eventually, open_lesson
from tests.web.test_server import ReportsEveryAddress

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs all of 127.0.0.0/8")

CADDYFILE = Path(__file__).parents[2] / "deploy" / "Caddyfile"
PROXY, GUESSER, STUDENT = "127.0.0.1", "127.0.0.22", "127.0.0.33"


@pytest.fixture(autouse=True)
def proxy_setting(isolated_settings, monkeypatch):
    monkeypatch.setenv("KESHENG_PROXY", "127.0.0.0/30")


def ask(connection, path, method="GET", body=None, **headers):
    with closing(connection):
        connection.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
        reply = connection.getresponse()
        reply.body = reply.read()
        return reply


def guess_until_throttled(connect):
    """Each guess claims to come from somewhere else."""
    return [
        ask(connect(GUESSER), "/api/v1/join/WRONG", X_Forwarded_For=f"203.0.113.{number}").status
        for number in range(JOIN_CODES_FROM_AN_ADDRESS.failures + 1)
    ][-2:]


def test_only_the_proxy_is_believed(database):
    def connect(source):
        return http.client.HTTPConnection("127.0.0.1", port, source_address=(source, 0))

    def cookie_is_secure(source):
        cookie = ask(connect(source), "/sign-in", X_Forwarded_Proto="https").headers["Set-Cookie"]
        return "Secure" in cookie

    with (
        listen("127.0.0.1", port := free_port()) as listener,
        running_service(database, Settings(), None, ReportsEveryAddress(listener)),
    ):
        assert guess_until_throttled(connect) == [404, 429]
        assert guess_until_throttled(lambda _: connect(PROXY)) == [404, 404]
        assert (cookie_is_secure(PROXY), cookie_is_secure(STUDENT)) == (True, False)


@contextmanager
def running(command, log_path, **variables):
    with log_path.open("ab") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | variables)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


@contextmanager
def caddy(folder, server_port):
    """Gives a function that connects to it from an address."""
    port, authority = free_port(), folder / "caddy/pki/authorities/local/root.crt"
    on_loopback = f"{{\n default_bind 127.0.0.1\n http_port {free_port()}\n"
    config = CADDYFILE.read_text(encoding="utf-8").replace("{\n", on_loopback, 1)
    (folder / "Caddyfile").write_text(config, encoding="utf-8")

    def connect(source):
        context = ssl.create_default_context(cafile=authority)
        return http.client.HTTPSConnection(
            "localhost", port, source_address=(source, 0), context=context
        )

    def is_up():
        assert process.poll() is None, (folder / "log").read_text(encoding="utf-8")
        try:
            return ask(connect(STUDENT), "/readyz").status == 200
        except OSError:
            return False

    with running(
        ["caddy", "run", "--config", folder / "Caddyfile"],
        folder / "log",
        KESHENG_DOMAIN=f"localhost:{port}",
        KESHENG_CADDY_TLS="tls internal",
        KESHENG_SERVER_PORT=str(server_port),
        XDG_DATA_HOME=str(folder),
        XDG_CONFIG_HOME=str(folder),
    ) as process:
        eventually(is_up)
        yield connect


@pytest.mark.skipif(not shutil.which("caddy"), reason="Caddy is not installed")
def test_caddy_passes_on_the_client_and_nothing_logs_a_student(database, tmp_path):
    lesson, port = open_lesson(database), free_port()
    comments = f"/api/v1/join/{lesson.join_code}/comments"
    serve = [sys.executable, "-m", "kesheng", "serve", "--no-workers", "--port", str(port)]
    with ExitStack() as stack:
        server = stack.enter_context(running(serve, tmp_path / "log"))
        connect = stack.enter_context(caddy(tmp_path, port))

        assert guess_until_throttled(connect) == [404, 429]
        cookies = ask(connect(STUDENT), f"/j/{lesson.join_code}").headers.get_all("Set-Cookie")
        assert all("Secure" in cookie for cookie in cookies)
        comment = json.dumps({"text": COMPLAINT})
        sent = ask(connect(STUDENT), comments, "POST", comment, Content_Type="application/json")
        receipt = f"/api/v1/receipts/{json.loads(sent.body)['receipt']}"

        with closing(connect(STUDENT)) as hangs_up:
            hangs_up.request("PATCH", receipt, comment, {"Content-Length": "9999"})
        with database.writing() as session:  # so that reading the receipt is a fault
            session.connection().exec_driver_sql("UPDATE comments SET reading = ?", (comment,))
        assert ask(connect(STUDENT), receipt).status == 500
        server.terminate()
        server.wait()
        away = ask(connect(STUDENT), receipt)
        assert (away.status, away.headers["Retry-After"]) == (503, "10")

    logs = (tmp_path / "log").read_text(encoding="utf-8")
    assert "ValidationError" in logs
    assert "certificate obtained" in logs
    secrets = STUDENT, GUESSER, COMPLAINT, receipt.rpartition("/")[2], lesson.join_code
    assert [secret for secret in secrets if secret in logs] == []
