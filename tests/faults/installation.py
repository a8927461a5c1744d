"""Real `kesheng` processes, used over HTTP as a class would use them."""

import os
import secrets
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
import requests

from kesheng.accounts.tokens import create_token
from kesheng.settings import Settings
from kesheng.store.connections import open_database
from tests.servers import free_port
from tests.service_helpers import PRAISE, clip, eventually, open_lesson
from tests.speech.tiny_sensevoice import put_sensevoice

AUDIO = clip("praise_practical").path.read_bytes()
KESHENG = sys.executable, "-m", "kesheng"
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits")


def brittle(levers):
    """Return the variables that put a process and its children under these levers."""
    path = os.pathsep.join([str(Path(__file__).with_name("brittle")), os.environ["PYTHONPATH"]])
    return {"LEVERS": str(levers), "PYTHONPATH": path}


class Installation(ExitStack):
    """With a `database_url`, no two processes have a folder in common."""

    def __init__(self, folder, home=None, **urls):
        super().__init__()
        self.folder, self.home, self.urls = folder, home or folder / "home", urls
        self.levers = folder / "levers"
        self.levers.mkdir()
        self.port, self.processes = free_port(), []
        self.model = put_sensevoice(folder / "model", PRAISE)
        self.database = self.enter_context(open_database(Settings(home=self.home, **urls)))
        self.token = create_token(self.database, "tests")

    def start(self, *arguments):
        name = f"{arguments[0]}-{len(self.processes)}"
        settings = self.urls | {
            "home": self.folder / name if self.urls else self.home,
            "model": self.model,
            "lease_seconds": 2,
        }
        variables = {key: value for key, value in os.environ.items() if "KESHENG" not in key}
        variables |= {f"KESHENG_{key.upper()}": str(value) for key, value in settings.items()}
        variables |= brittle(self.levers) | {"LOKY_MAX_CPU_COUNT": "1", "OMP_NUM_THREADS": "1"}
        (self.folder / "temporary").mkdir(exist_ok=True)
        variables["TMPDIR"] = str(self.folder / "temporary")
        command = [*KESHENG, *map(str, arguments)]
        with (self.folder / f"{name}.log").open("wb") as log:
            process = psutil.Popen(command, env=variables, stdout=log, stderr=subprocess.STDOUT)
        self.processes.append(process)
        self.callback(kill, process)
        return process

    def serve(self, *options):
        self.server = self.start("serve", "--port", self.port, *options)
        self.eventually(self.is_up)

    def is_up(self):
        with suppress(requests.ConnectionError):
            return self.call("GET", "/courses").ok

    @property
    def logs(self):
        return "".join(path.read_text("utf-8") for path in sorted(self.folder.glob("*.log")))

    def eventually(self, condition):
        return eventually(condition, lambda: self.logs)

    def readiness(self):
        return self.call("GET", "/readyz", root="").status_code

    def call(self, method, path, headers=(), root="/api/v1", **body):
        with requests.Session() as http:
            http.trust_env = False
            headers = {"Authorization": f"Bearer {self.token}", **dict(headers)}
            url = f"http://127.0.0.1:{self.port}{root}{path}"
            return http.request(method, url, headers=headers, timeout=120, **body)

    def open_class(self):
        return Class(self, open_lesson(self.database))

    def stalling(self):
        return stalling(self.levers, lambda: self.logs)


@contextmanager
def stalling(levers, explain):
    """Workers stop in mid-segment. Gives a way to wait for so many, and learn their ids."""

    def stalled_ids():
        return [int(path.name.split("-")[1]) for path in levers.glob("stalled-*")]

    def await_stalled(count):
        eventually(lambda: len(stalled_ids()) >= count, explain)
        return stalled_ids()

    for path in levers.glob("stalled-*"):
        path.unlink()
    (levers / "stall").touch()
    try:
        yield await_stalled
    finally:
        (levers / "stall").unlink()


class Class:
    def __init__(self, installation, lesson):
        self.installation, self.lesson = installation, lesson
        self.comments = f"/join/{lesson.join_code}/comments"
        self.receipts = set()

    def post(self, audio=AUDIO, key=None):
        headers = {"Idempotency-Key": key or secrets.token_hex()}
        reply = self.installation.call("POST", self.comments, headers, files={"audio": audio})
        if reply.status_code == 202:
            self.receipts.add(reply.json()["receipt"])
        return reply

    def speak(self, count):
        assert [self.post().status_code for _ in range(count)] == [202] * count

    def outcome(self):
        """Once closed: how many were received and counted, and what each receipt says."""
        call, lesson = self.installation.call, f"/lessons/{self.lesson.id}"
        self.installation.eventually(
            lambda: call("POST", f"{lesson}/close").json().get("state") == "closed"
        )
        score = call("GET", f"{lesson}/score").json()
        views = (call("GET", f"/receipts/{receipt}").json() for receipt in self.receipts)
        said = [view["comment"]["text"] if view["comment"] else view["status"] for view in views]
        return score["received"], score["count"], sorted(said)


def all_counted_once(count):
    return count, count, [PRAISE] * count


def kill(process):
    with suppress(psutil.NoSuchProcess):
        process.kill()
    process.wait()
