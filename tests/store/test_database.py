import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import inspect, select, text, update

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses.catalogue import courses_where
from kesheng.errors import BadInput, Unavailable
from kesheng.feedback import closing
from kesheng.settings import Settings
from kesheng.store import clock
from kesheng.store import postgres as postgres_module
from kesheng.store.connections import database_as_it_is, open_database
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, CourseRow, LessonRow, Row, utc_now
from kesheng.store.sqlite import SqliteDatabase
from kesheng.worker.sweep import requeue
from tests.servers import on_both_back_ends, on_postgres
from tests.service_helpers import (
    bytes_on_disk,
    open_lesson,
    read_score,
    waiting_jobs,
)


def is_ours(name, *_):
    return not (name or "").startswith("procrastinate_")


@on_both_back_ends
def test_the_migrations_build_the_schema(database):
    with database.reading() as session:
        context = MigrationContext.configure(session.connection(), opts={"include_name": is_ours})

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
            "recordings VALUES ('new', NULL, 1, 'PENDING', NULL, '', '')",
            "chunks VALUES ('new', 0, '', '')",
            "segments VALUES ('s', 'r', 0, '', '', x'0000')",
            "jobs VALUES ('cut', 'new', NULL, 0, '2026-01-01')",
            "jobs VALUES ('hear', 'r', 's', 0, '2026-01-01')",
        ):
            session.execute(text(f"INSERT INTO {values}"))

    database.migrate()
    requeue(database)

    queued = {(job.kind, job.subject) for job in waiting_jobs(database)}
    assert queued == {("cut_comment", "new"), ("hear_comment", "s")}


def test_an_upgrade_starts_a_partly_cut_lecture_again_and_keeps_a_cut_one(tmp_path):
    database = SqliteDatabase(tmp_path / "kesheng.db")
    config = Config()
    config.set_main_option("script_location", "kesheng.store:migrations")
    with database.writing() as session:
        config.attributes["connection"] = connection = session.connection()
        command.upgrade(config, "0013")

        def insert(table, **values):
            columns = inspect(connection).get_columns(table)
            row = {it["name"]: 1 for it in columns if not it["nullable"]} | values
            session.execute(
                text(f"INSERT INTO {table} ({', '.join(row)}) VALUES {(*row.values(),)}")
            )

        session.execute(text("PRAGMA defer_foreign_keys = ON"))
        for name, is_cut in (("cut", 1), ("partly", 0)):
            insert("recordings", id=name)
            insert("lectures", id=name, recording_id=name, is_cut=is_cut)
            insert("segments", id=name, recording_id=name)
            insert("passages", lecture_id=name)
        command.upgrade(config, "0014")

        for query in (
            "id FROM segments",
            "lecture_id FROM passages",
            "id FROM lectures WHERE stored_until_s OR speech_s OR heard_s",
        ):
            assert session.scalars(text(f"SELECT {query}")).all() == ["cut"]
        session.execute(text("DELETE FROM lectures"))  # they have no course


@on_both_back_ends
def test_a_newer_database_is_refused(database):
    with database.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    with pytest.raises(BadInput, match="newer"):
        database.migrate()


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


@on_both_back_ends
def test_writers_on_different_connections_take_turns_at_a_row(database):
    lesson = open_lesson(database)

    def add_tickets(_):
        with database_as_it_is(Settings()) as own:
            for _ in range(15):
                with own.writing() as session:
                    get_row(session, LessonRow, lesson.id).ticket_count += 1

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(add_tickets, range(4)))

    with database.reading() as session:
        assert session.get_one(LessonRow, lesson.id).ticket_count == 60


@on_both_back_ends
def test_a_read_is_of_one_moment(database):
    with database.reading() as session:
        assert courses_where(session) == []
        open_lesson(database)
        assert courses_where(session) == []


@on_both_back_ends
def test_any_text_is_stored_found_and_sorted_alike(database):
    names = ["阿", "中", "b", "C", "nul\0", "half\ud800"]
    with database.writing() as session:
        session.add_all(CourseRow(name=name, term="", department="") for name in names)
    lesson = open_lesson(database, "z")
    with database.writing() as session:
        session.get_one(LessonRow, lesson.id).digest = {"text": "\0\ud800"}

    with database.reading() as session:
        stored = [course.name for course in courses_where(session, term="")]
        assert stored == ["C", "b", "half\ufffd", "nul\ufffd", "中", "阿"]
        assert len(courses_where(session, name="nul\0")) == 1
        assert session.get_one(LessonRow, lesson.id).digest == {"text": "\0\ufffd"}


@on_postgres
@pytest.mark.parametrize("error", [timedelta(hours=8), timedelta(minutes=-3)])
def test_a_machine_with_a_wrong_clock_keeps_the_databases_time(back_end, monkeypatch, error):
    class WrongClock:
        @staticmethod
        def now(zone):
            return datetime.now(zone) + error

    monkeypatch.setattr(clock, "datetime", WrongClock)
    monkeypatch.setattr(clock.clock, "_behind", timedelta())
    assert abs(utc_now() - datetime.now(UTC)) > timedelta(minutes=2)

    with open_database(Settings()):
        assert abs(utc_now() - datetime.now(UTC)) < timedelta(seconds=5)


@on_postgres
def test_a_frozen_writer_is_cut_off_and_others_go_on(database, monkeypatch):
    lesson = open_lesson(database)
    impatient = str(postgres_module._BEGIN_WRITING).replace(
        f"{postgres_module.SILENT_WRITER_S}s", "1s"
    )

    def freeze_while_another_writes(frozen):
        with monkeypatch.context() as patch:
            patch.setattr(postgres_module, "_BEGIN_WRITING", text(impatient))
            with frozen.writing() as session:
                patch.undo()
                session.execute(update(LessonRow).values(title="lost"))
                closing.close_lesson(database, Settings(), COMMAND_LINE, lesson.id)

    with database_as_it_is(Settings()) as frozen, pytest.raises(Unavailable):
        freeze_while_another_writes(frozen)

    with database.reading() as session:
        assert set(session.scalars(select(LessonRow.title))) == {lesson.title}
    assert read_score(database, lesson.id).state == "closed"


def test_a_database_that_cannot_hold_chinese_is_refused(postgres):
    postgres.execute("CREATE DATABASE latin ENCODING LATIN1 TEMPLATE template0")

    settings = Settings(database_url=postgres.url("latin"))
    with pytest.raises(BadInput, match="UTF8"), open_database(settings):
        pass


def test_a_wrong_password_is_named_and_not_shown(postgres):
    settings = Settings(database_url=postgres.url("postgres").replace(postgres.password, "hunter2"))
    with pytest.raises(Unavailable, match="password") as database_error, open_database(settings):
        pass

    assert "hunter2" not in f"{database_error.value} {settings!r}"


def test_erased_text_leaves_no_stray_copy_in_a_busy_table(database):
    random, lesson = Random(0), open_lesson(database)
    digests = [f"{random.getrandbits(256):064x}" for _ in range(2000)]
    with database.writing() as session:
        for digest in digests:
            reading = {"text": "candour" + "." * random.randrange(900)}
            session.add(
                CommentRow(receipt_digest=digest, lesson_id=lesson.id, held=False, reading=reading)
            )
    assert b"candour" in bytes_on_disk(Settings().home)

    with database.writing() as session:
        for digest in digests:
            session.execute(
                update(CommentRow).filter_by(receipt_digest=digest).values(reading=None)
            )
    database.scrub()

    assert bytes_on_disk(Settings().home).count(b"candour") == 0
