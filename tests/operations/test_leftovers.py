import subprocess
import sys
import tempfile
from contextlib import contextmanager

import pytest

from kesheng.operations.backup import back_up
from kesheng.operations.leftovers import remove_leftovers
from kesheng.settings import Settings

HALF_A_BACKUP = """
import os, pathlib, sys
from kesheng.operations.drafts import appearing_whole
if sys.argv[3] == "named":
    vars(os).pop("O_TMPFILE", None)
with appearing_whole(*map(pathlib.Path, sys.argv[1:3])) as file:
    file.write(b"candour")
    file.flush()
    print(flush=True)
    input()
"""


@contextmanager
def half_a_backup(folder, draft):
    command = [sys.executable, "-c", HALF_A_BACKUP, folder / "new.zip", Settings().home, draft]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process
        process.kill()


@pytest.fixture
def folder(database, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups"


@pytest.mark.skipif(sys.platform != "linux", reason="needs files without a name")
def test_a_killed_backup_leaves_nothing(folder):
    with half_a_backup(folder, "unnamed"):
        pass

    assert not list(folder.iterdir())


def test_a_start_removes_a_killed_backups_draft_and_not_a_running_ones(folder):
    with half_a_backup(folder, "named") as running:
        with half_a_backup(folder, "named"):
            remove_leftovers(Settings().home)
            assert len(list(folder.glob("*.partial"))) == 2
        remove_leftovers(Settings().home)
        assert len(list(folder.glob("*.partial"))) == 1
        running.communicate(b"\n")

    assert {file.name: file.read_bytes() for file in folder.iterdir()} == {"new.zip": b"candour"}
    assert not list(Settings().home.glob("*.note"))


def test_what_an_older_version_left_is_removed_and_nothing_else(folder, tmp_path):
    def left(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(mode=0o700, exist_ok=True)
            (tmp_path / name).write_bytes(b"candour")
        return [tmp_path / name for name in names]

    drafts = "home/.kesheng-a1_b2c3d.partial", "backups/.kesheng-a1_b2c3d.partial"
    ours = left("kesheng-a1_b2c3d/评语.CSV", *drafts)
    others = left("kesheng-archives/a.zip", "kesheng-feedback/a.csv", "kesheng-feedback/b.csv")
    others += left("kesheng-mine/a.csv")

    remove_leftovers(Settings().home)
    back_up(Settings(), folder)

    assert [path for path in ours + others if path.exists()] == others
