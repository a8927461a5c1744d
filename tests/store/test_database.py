import subprocess
import sys
from random import Random

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import select, text, update

from kesheng.errors import BadInput
from kesheng.store.schema import CommentRow, JobKind, JobRow, Row
from kesheng.store.sqlite import SqliteDatabase
from tests.classroom_helpers import bytes_on_disk, open_lesson
from tests.servers import on_both_back_ends


@on_both_back_ends
def test_the_migrations_build_the_schema(campus):
    with campus.database.reading() as session:
        context = MigrationContext.configure(session.connection())

        assert compare_metadata(context, Row.metadata) == []


def test_an_upgrade_keeps_the_waiting_jobs(tmp_path):
    database = SqliteDatabase(tmp_path / "kesheng.db")
    config = Config()
    config.set_main_option("script_location", "kesheng.store:migrations")
    with database.writing() as session:
        config.attributes["connection"] = session.connection()
        command.upgrade(config, "0001")
        for values in (
            "recordings VALUES ('r', NULL, 1, 'PENDING', NULL, '', '')",
            "segments VALUES ('s', 'r', 0, '', '', '')",
            "jobs VALUES ('cut', 'r', NULL, 0, '2026-01-01'), ('hear', 'r', 's', 0, '2026-01-01')",
        ):
            session.execute(text(f"INSERT INTO {values}"))

    database.migrate()

    with database.reading() as session:
        kinds = dict(session.execute(select(JobRow.id, JobRow.kind)).all())
    assert kinds == {"cut": JobKind.CUT_COMMENT, "hear": JobKind.HEAR_COMMENT}


@on_both_back_ends
def test_a_newer_database_is_refused(campus):
    with campus.database.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    with pytest.raises(BadInput, match="newer"):
        campus.database.migrate()


def test_another_kind_of_file_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "kesheng.db"
    path.write_bytes(b"not a database" * 100)

    with pytest.raises(BadInput, match="not a database"):
        SqliteDatabase(path).migrate()
    assert path.read_bytes() == b"not a database" * 100


@on_both_back_ends
def test_processes_that_start_together_share_one_new_database(back_end, run_cli):
    create = [sys.executable, "-m", "kesheng", "token", "create"]
    processes = [subprocess.Popen(create, stdout=subprocess.DEVNULL) for _ in range(3)]

    assert [process.wait() for process in processes] == [0, 0, 0]
    assert len(run_cli("token", "list").stdout.splitlines()) == 3


def test_erased_text_leaves_no_stray_copy_in_a_busy_table(campus):
    random, lesson = Random(0), open_lesson(campus)
    digests = [f"{random.getrandbits(256):064x}" for _ in range(2000)]
    with campus.database.writing() as session:
        for digest in digests:
            reading = {"text": "candour" + "." * random.randrange(900)}
            session.add(
                CommentRow(receipt_digest=digest, lesson_id=lesson.id, held=False, reading=reading)
            )
    assert b"candour" in bytes_on_disk(campus.settings.home)

    with campus.database.writing() as session:
        for digest in digests:
            session.execute(
                update(CommentRow).filter_by(receipt_digest=digest).values(reading=None)
            )
    campus.database.scrub()

    assert bytes_on_disk(campus.settings.home).count(b"candour") == 0
