"""A private PostgreSQL, on loopback. Tests that need one skip where it is missing."""

import os
import random
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from itertools import cycle
from pathlib import Path

import psycopg
import pytest

on_both_back_ends = pytest.mark.parametrize("back_end", ["sqlite", "postgres"], indirect=True)
on_postgres = pytest.mark.parametrize("back_end", ["postgres"], indirect=True)
START_TIMEOUT_S = 120


def own_ports():
    """Each of pytest's workers has its own, since a port is not taken as soon as it is chosen.

    They are below those that the system lends to connections, so as to be free at a restart.
    """
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    ports = range(20_000 + worker, 32_000, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")))
    return cycle(random.sample(ports, len(ports)))


PORTS = own_ports()


def free_port():
    while True:
        port = next(PORTS)
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return port


def program(name, package):
    debians = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = debians[-1] if debians else shutil.which(name)
    if not found or os.name == "nt":
        stop = pytest.fail if os.environ.get("REQUIRE_SERVERS") else pytest.skip
        stop(f"{name} is not installed. On Debian: apt-get install {package}")
    return str(found)


class Server:
    user = None

    def __init__(self):
        self.port, self.password = free_port(), secrets.token_hex(8)

    def __enter__(self):
        # Not under pytest's folder, which another user cannot enter.
        self.folder = Path(tempfile.mkdtemp(prefix="kesheng-test-"))
        self.prepare()
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def prepare(self):
        pass

    def start(self):
        log_path = self.folder / "log"
        with log_path.open("ab") as log:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, user=self.user, stdout=log, stderr=log
            )
        deadline_s = time.monotonic() + START_TIMEOUT_S
        while not self.answers():
            is_starting = self.process.poll() is None and time.monotonic() < deadline_s
            assert is_starting, log_path.read_text(encoding="utf-8")
            time.sleep(0.05)

    def stop(self):
        """As in a crash: with no chance to save anything."""
        self.process.send_signal(self.crash_signal)
        self.process.wait()


class Postgres(Server):
    def __init__(self):
        super().__init__()
        self.initdb, self.postgres = (program(n, "postgresql") for n in ("initdb", "postgres"))
        self.user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        self.crash_signal = signal.SIGQUIT

    def url(self, database):
        return f"postgresql://kesheng:{self.password}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(statement)

    def emptied_database(self):
        name = f"test_{secrets.token_hex(4)}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def prepare(self):
        (self.folder / "password").write_text(self.password, encoding="utf-8")
        if self.user:
            shutil.chown(self.folder, self.user)
        options = "-D data -U kesheng --pwfile password -A password -E UTF8 --no-sync --locale C"
        order = "--locale-provider icu --icu-locale zh"  # by pinyin, unlike SQLite
        subprocess.run(
            [self.initdb, *options.split(), *order.split()],
            cwd=self.folder,
            user=self.user,
            stdout=subprocess.DEVNULL,
            check=True,
        )

    def command(self):
        # The tests kill processes and never the machine, so the system's cache is disk enough.
        options = f"-D data -h 127.0.0.1 -p {self.port} -c fsync=off -c unix_socket_directories="
        return [self.postgres, *options.split()]

    def answers(self):
        try:
            self.execute("SELECT 1")
        except psycopg.OperationalError:
            return False
        return True
