import shutil
from datetime import timedelta

import pytest
from sqlalchemy import text

from kesheng.errors import Unavailable
from kesheng.feedback.intake import Submission
from kesheng.operations import doctor
from kesheng.operations.doctor import Verdict, examine
from kesheng.settings import Settings
from kesheng.store.connections import open_database
from kesheng.store.schema import utc_now
from kesheng.web.certificate import VALID_FOR, certificate_and_key
from tests.servers import free_port, on_both_back_ends
from tests.service_helpers import PRAISE, open_lesson, report_a_worker, say, silence, submit
from tests.speech.tiny_sensevoice import put_sensevoice


def test_a_new_machine_is_told_what_to_do_and_left_untouched(run_cli, tmp_path, monkeypatch):
    def no_microphone(*_, **__):
        raise Unavailable("No microphone was found.")

    monkeypatch.setenv("KESHENG_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(doctor, "Microphone", no_microphone)

    result = run_cli("doctor")

    verdicts = {
        words[1]: words[0]
        for words in map(str.split, result.stdout.splitlines())
        if words[0] != "→"
    }
    assert " ".join(verdicts) == (
        "model encoder microphone certificate disk database queue school sign-in handlers alerts"
    )
    assert verdicts["encoder"] == "FAILED"
    assert (verdicts["model"], verdicts["microphone"], result.exit_code) == ("FAILED", "warning", 1)
    assert result.stdout.count("→") == sum(verdict != "ok" for verdict in verdicts.values())
    assert run_cli("doctor", "database", "queue").exit_code == 0
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("script", "verdict"), [(None, Verdict.OK), ("안녕", Verdict.FAILED)])
def test_the_model_is_really_tried(tmp_path, script, verdict):
    put_sensevoice(tmp_path / "models" / "sensevoice-small", script)

    assert examine(Settings(models=tmp_path / "models", model=None), "model").verdict is verdict


def test_a_certificate_must_be_current_for_its_name_and_with_its_key(tmp_path, monkeypatch):
    certificate, key = certificate_and_key(Settings(home=tmp_path), ["*.example.edu"])

    def verdict(public_url="https://kesheng.example.edu", tls_key=key):
        settings = Settings(tls_certificate=certificate, tls_key=tls_key, public_url=public_url)
        return examine(settings, "certificate").verdict

    assert verdict() is Verdict.OK
    assert verdict("https://a.b.example.edu") is Verdict.FAILED
    assert verdict(tls_key=certificate) is Verdict.FAILED
    monkeypatch.setattr(doctor, "utc_now", lambda: utc_now() + VALID_FOR - timedelta(days=10))
    assert verdict() is Verdict.WARNING
    monkeypatch.setattr(doctor, "utc_now", lambda: utc_now() + VALID_FOR)
    assert verdict() is Verdict.FAILED


@pytest.mark.parametrize(("free_gb", "verdict"), [(0.5, "FAILED"), (3, "warning"), (6, "ok")])
def test_the_disk_must_have_room(free_gb, verdict, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=free_gb * 2**30)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)

    assert examine(Settings(), "disk").verdict == verdict


@on_both_back_ends
def test_the_database_and_queue_of_a_running_service(database):
    def after(statement):
        with database.writing() as session:
            session.execute(text(statement))
        return examine(Settings(), "database")

    submit(database, open_lesson(database).id, Submission(silence(1)))
    assert examine(Settings(), "queue").verdict is Verdict.FAILED
    report_a_worker(database, speed=1)
    assert examine(Settings(), "queue") == (Verdict.OK, "Workers: 1. Jobs waiting: 1.", "")
    assert examine(Settings(), "database").verdict is Verdict.OK
    assert "older" in after("UPDATE alembic_version SET version_num = '0001'").found
    assert "newer" in after("UPDATE alembic_version SET version_num = '9999'").found


@pytest.mark.parametrize("start", [0, 40_000])
def test_a_damaged_database_is_found(start, run_cli, tmp_path):
    with open_database(Settings()) as database:
        say(database, open_lesson(database), PRAISE)
    with (Settings().home / "kesheng.db").open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 20_000)

    verdict, _, advice = examine(Settings(), "database")

    assert verdict is Verdict.FAILED
    assert "kesheng restore" in advice
    assert "kesheng doctor" in run_cli("backup", tmp_path).stderr
    assert [file.name for file in tmp_path.iterdir()] == ["home"]


def test_a_database_that_is_away_is_named_without_its_password():
    away = f":hunter22@127.0.0.1:{free_port()}"
    settings = Settings(database_url=f"postgresql://user{away}/name")

    findings = [examine(settings, name) for name in ("database", "queue")]

    assert {finding.verdict for finding in findings} == {Verdict.FAILED}
    assert "hunter22" not in str(findings)
