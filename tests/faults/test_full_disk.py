"""A disk that really fills: a small tmpfs, which takes root to mount."""

import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from tests.classroom_helpers import bytes_on_disk, traces
from tests.faults.installation import AUDIO, Installation, all_counted_once, needs_linux

pytestmark = needs_linux


@pytest.fixture
def disk():
    # Not under pytest's folder, which PostgreSQL's user cannot enter.
    with tempfile.TemporaryDirectory(prefix="kesheng-test-") as folder:
        mounting = ["mount", "-t", "tmpfs", "-o", "size=32m,mode=755", "tmpfs", folder]
        if subprocess.run(mounting, capture_output=True).returncode:
            pytest.skip("this user may not mount a tmpfs")
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill_it_while_comments_wait(installation, disk):
    """Returns the class, of which one more student has been refused and has then got through."""
    installation.serve()
    students = installation.open_class()
    with installation.stalling() as await_stalled:
        students.speak(3)
        await_stalled(1)
        with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))
        assert shutil.disk_usage(disk).free == 0
        # Some may still fit where the database has room to spare.
        replies = ((key, students.post(key=key)) for key in map(str, range(300)))
        key, refusal = next(each for each in replies if each[1].status_code != 202)

    assert (refusal.status_code, int(refusal.headers["Retry-After"]) > 0) == (503, True)
    assert installation.call("GET", f"/lessons/{students.lesson.id}/score").ok
    (disk / "filler").unlink()
    assert students.post(key=key).status_code == 202
    return students


def test_sqlites_disk_fills(tmp_path, disk):
    with Installation(tmp_path, home=disk / "home") as installation:
        students = fill_it_while_comments_wait(installation, disk)

        assert students.outcome() == all_counted_once(len(students.receipts))
        assert "disk is full" in installation.logs
        installation.eventually(lambda: not traces(AUDIO, bytes_on_disk(disk)))
        assert not traces(AUDIO, bytes_on_disk(tmp_path / "temporary"))


def test_postgresqls_disk_fills(tmp_path, disk, postgres):
    (disk / "tables").mkdir()
    if postgres.user:
        shutil.chown(disk / "tables", postgres.user)
    postgres.execute(f"CREATE TABLESPACE small LOCATION '{disk / 'tables'}'")
    postgres.execute("CREATE DATABASE cramped TABLESPACE small")
    try:
        with Installation(tmp_path, database_url=postgres.url("cramped")) as installation:
            students = fill_it_while_comments_wait(installation, disk)

            assert students.outcome() == all_counted_once(len(students.receipts))
            assert "No space left" in installation.logs
    finally:
        postgres.execute("DROP DATABASE cramped WITH (FORCE)")
        postgres.execute("DROP TABLESPACE small")
