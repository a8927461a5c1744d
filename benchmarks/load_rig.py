"""What the load benchmark drives: real Kesheng processes on loopback, and their clients."""

import os
import re
import selectors
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import psutil
import requests

from kesheng.accounts import tokens, users
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.operations.metrics import read_backlog
from kesheng.settings import Settings
from kesheng.store.connections import open_database
from kesheng.store.schema import Purpose, Role, UserRow

GIVE_UP_S = 1800
CONNECTIONS = 4

Answer = TypeVar("Answer")


class Lesson(NamedTuple):
    id: str
    join_code: str

    @property
    def score_path(self) -> str:
        return f"/api/v1/lessons/{self.id}/score"


class Site:
    """One installation, in a folder of its own."""

    def __init__(self, settings: Settings, variables: dict[str, str], running: ExitStack) -> None:
        self.settings, self._variables, self._running = settings, variables, running
        self.database = database = running.enter_context(open_database(settings))
        self.token = tokens.create_token(database, "benchmark")
        self._officer = users.add_user(
            database, COMMAND_LINE, "o", "o", Role.ADMINISTRATOR, ""
        ).user

    def serve(self, *options: object) -> None:
        self.server, log = self._start("serve", "--port", 0, *options)
        found = wait_for(lambda: re.search(r"http://\S+:(\d+)", self._said(self.server, log)))
        self.url, self.port = found[0], int(found[1])
        self.api = new_client(Authorization=f"Bearer {self.token}")

    def start_worker(self, model: Path, core: int | None = None) -> psutil.Popen:
        worker, log = self._start("worker", "--model", model, core=core)
        wait_for(lambda: "Taking jobs" in self._said(worker, log))
        return worker

    def await_workers(self, count: int = 1) -> None:
        def are_there() -> bool:
            with self.database.reading() as session:
                return read_backlog(session).workers >= count

        wait_for(are_there)

    def officers_browser(self) -> requests.Session:
        return self.browser_of(self._officer.id)

    def browser_of(self, user_id: str) -> requests.Session:
        with self.database.writing() as session:
            link = tokens.issue(session, Purpose.SIGN_IN_LINK, session.get_one(UserRow, user_id))
        browser = new_client()
        browser.get(f"{self.url}/sign-in/{link}", allow_redirects=False).raise_for_status()
        return browser

    def submit(
        self, browser: requests.Session, path: str, file: tuple[str, bytes], **fields: str
    ) -> bool:
        """Upload a file, follow its progress, and say whether it ended well."""
        token = re.findall(r'"csrf_token" value="(.+?)"', browser.get(f"{self.url}/account").text)[
            0
        ]
        page = browser.post(self.url + path, fields | {"csrf_token": token}, files={"file": file})
        while True:
            if re.search('data-stage="(pending|waiting|running)"', page.text):
                time.sleep(0.2)
                page = browser.get(page.url)
            elif agreed := re.search('name="agreed" value="(.+?)"', page.text):  # a preview
                form = {"csrf_token": token, "agreed": agreed[1]}
                page = browser.post(f"{page.url}/timetable", form)
            else:
                break
        page.raise_for_status()
        if said := re.search('bad" role="alert".*|.*name="answer".*', page.text):
            print(said[0], file=sys.stderr)
        return not said

    def call(self, method: str, path: str, **body: Any) -> Any:
        reply = self.api.request(method, self.url + path, **body)
        reply.raise_for_status()
        return reply.json()

    def open_lesson(self, course: str = "高等数学") -> Lesson:
        lesson = self.call("POST", "/api/v1/lessons", json={"course": course, "title": "第一讲"})
        return Lesson(lesson["id"], lesson["join_code"])

    def score(self, lesson: Lesson) -> Any:
        return self.call("GET", lesson.score_path)

    def upload(self, lesson: Lesson, audio: bytes) -> str:
        """From a phone of its own, which does not try again."""
        with new_client() as phone:
            url = f"{self.url}/api/v1/join/{lesson.join_code}/comments"
            reply = phone.post(url, files={"audio": audio})
        reply.raise_for_status()
        return str(reply.json()["receipt"])

    def server_cpu_s(self) -> float:
        """With its children, which decode the uploads."""
        family = self.server, *self.server.children(recursive=True)
        return sum(sum(process.cpu_times()[:2]) for process in family)

    def _start(self, *arguments: object, core: int | None = None) -> tuple[psutil.Popen, Path]:
        handle, log = tempfile.mkstemp(suffix=".log", dir=self.settings.home)
        with os.fdopen(handle, "wb") as output:
            process = psutil.Popen(
                [sys.executable, "-m", "kesheng", *map(str, arguments)],
                env=os.environ | self._variables,
                stdout=output,
                stderr=subprocess.STDOUT,
                preexec_fn=None if core is None else partial(os.sched_setaffinity, 0, {core}),
            )
        self._running.callback(stop, process)
        return process, Path(log)

    @staticmethod
    def _said(process: psutil.Popen, log: Path) -> str:
        said = log.read_text(encoding="utf-8")
        if process.poll() is not None:
            raise SystemExit(said)
        return said


@contextmanager
def new_site(**settings: str) -> Iterator[Site]:
    for name in [name for name in os.environ if name.startswith("KESHENG_")]:
        del os.environ[name]  # or it could fill a real database
    with ExitStack() as running:
        settings["home"] = running.enter_context(tempfile.TemporaryDirectory(prefix="kesheng-"))
        yield Site(
            Settings(**settings), {f"KESHENG_{k.upper()}": v for k, v in settings.items()}, running
        )


def new_client(**headers: str) -> requests.Session:
    client = requests.Session()
    client.trust_env = False
    client.headers.update(headers)
    return client


def stop(process: psutil.Popen) -> None:
    with suppress(psutil.NoSuchProcess):
        process.terminate()
    process.wait()


def wait_for(condition: Callable[[], Answer | None], every_s: float = 0.25) -> Answer:
    deadline_s = time.monotonic() + GIVE_UP_S
    while not (answer := condition()):
        if time.monotonic() > deadline_s:
            raise SystemExit(f"Gave up waiting after {GIVE_UP_S} s.")
        time.sleep(every_s)
    return answer


class Reader:
    """One request, again and again. It costs so little that the server is what is measured."""

    def __init__(self, site: Site, path: str) -> None:
        self.socket = socket.create_connection(("127.0.0.1", site.port))
        headers = f"Host: 127.0.0.1\r\nAuthorization: Bearer {site.token}\r\n"
        self._request = f"GET {path} HTTP/1.1\r\n{headers}\r\n".encode()
        self._reply = b""

    def ask(self) -> None:
        self._reply = b""
        self.socket.sendall(self._request)

    def is_answered(self) -> bool:
        """Waits for the next part of the reply."""
        part = self.socket.recv(2**16)
        self._reply += part
        if not (part and self._reply.startswith(b"HTTP/1.1 200")):
            raise SystemExit(f"The server answered {self._reply[:200]!r}")
        return self._reply.endswith(b"}")

    def close(self) -> None:
        self.socket.close()


class Rate(NamedTuple):
    per_s: float
    server_cpu_ms: float  # for each request


def flat_out(site: Site, path: str, seconds: float) -> Rate:
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        cpu_before_s, started_s, count = site.server_cpu_s(), time.perf_counter(), 0
        for _ in range(CONNECTIONS):
            reader = Reader(site, path)
            stack.callback(reader.close)
            selector.register(reader.socket, selectors.EVENT_READ, reader)
            reader.ask()
        while (elapsed_s := time.perf_counter() - started_s) < seconds:
            for key, _ in selector.select():
                if key.data.is_answered():
                    count += 1
                    key.data.ask()
        return Rate(count / elapsed_s, 1000 * (site.server_cpu_s() - cpu_before_s) / count)


def latencies_ms(site: Site, path: str, count: int, pause_s: float = 0.01) -> list[float]:
    reader, taken_ms = Reader(site, path), []
    for _ in range(count):
        time.sleep(pause_s)
        started_s = time.perf_counter()
        reader.ask()
        while not reader.is_answered():
            pass
        taken_ms.append(1000 * (time.perf_counter() - started_s))
    reader.close()
    return taken_ms
