"""A disk that really fills: a small tmpfs, which takes root to mount."""

import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest


@contextmanager
def small_disk():
    """Where it cannot be mounted, a plain folder."""
    # Not under pytest's folder, which PostgreSQL's user cannot enter.
    with tempfile.TemporaryDirectory(prefix="kesheng-test-") as folder:
        mounting = ["mount", "-t", "tmpfs", "-o", "size=32m,mode=755", "tmpfs", folder]
        is_mounted = not subprocess.run(mounting, capture_output=True).returncode
        try:
            yield Path(folder)
        finally:
            if is_mounted:
                subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def fill_it_while_comments_wait(installation, disk):
    """Returns the class, of which one more student has been refused and has then got through."""
    if not disk.is_mount():
        pytest.skip("this user may not mount a tmpfs")
    students = installation.open_class()
    with installation.stalling() as await_stalled:
        students.speak(3)
        await_stalled(1)
        fill(disk)
        # Some may still fit where the database has room to spare.
        replies = ((key, students.post(key=key)) for key in map(str, range(300)))
        key, refusal = next(each for each in replies if each[1].status_code != 202)

    assert (refusal.status_code, int(refusal.headers["Retry-After"]) > 0) == (503, True)
    assert "disk is full" in refusal.json()["message"]
    assert installation.call("GET", f"/lessons/{students.lesson.id}/score").ok
    assert installation.readiness() == 503
    (disk / "filler").unlink()
    assert installation.readiness() == 200
    assert students.post(key=key).status_code == 202
    return students
