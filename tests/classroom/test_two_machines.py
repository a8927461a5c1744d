"""Two installations with nothing in common but PostgreSQL and Redis act as one."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from kesheng.classroom.campus import open_campus
from kesheng.classroom.intake import Submission, submit
from kesheng.classroom.joining import join
from kesheng.classroom.pipeline.job_queue import CALLS
from kesheng.classroom.sweep import sweep
from kesheng.classroom.throttle import JOIN_CODES_FROM_AN_ADDRESS
from kesheng.errors import Conflict, NotFound, Throttled
from kesheng.opinion.aspects import BUNDLED_ASPECTS
from kesheng.opinion.school.corrections import learn_corrections
from kesheng.settings import Settings
from kesheng.store import shared_files
from kesheng.store.schema import utc_now
from kesheng.web.app import create_app
from tests.classroom_helpers import PRAISE, bytes_stored, clip, read_score
from tests.servers import on_postgres

pytestmark = on_postgres

ADDRESS = "203.0.113.7"
OWN_ASPECTS = BUNDLED_ASPECTS.read_text(encoding="utf-8") + "\n# 本校\n"


@pytest.fixture
def other(campus, tmp_path):
    with open_campus(Settings(home=tmp_path / "other")) as opened:
        yield opened


def test_retries_that_reach_both_at_once_count_once(campus, other, lesson):
    def send(number):
        submission = Submission(PRAISE, idempotency_key=str(number // 2))
        return submit((campus, other)[number % 2], lesson.id, submission)

    with ThreadPoolExecutor(8) as threads:
        receipts = set(threads.map(send, range(40)))
        after_class = utc_now() + timedelta(days=1)
        list(threads.map(sweep, (campus, other), [after_class] * 2))

    score = read_score(other, lesson.id)
    assert (len(receipts), score.received, score.count, score.state) == (20, 20, 20, "closed")


def test_both_sign_cookies_with_one_key(campus, other):
    assert create_app(campus).secret_key == create_app(other).secret_key


def test_guesses_add_up_and_no_address_or_comment_is_written_down(
    campus, other, lesson, send, redis
):
    join(campus, lesson.join_code, ADDRESS)
    send(PRAISE)
    send(clip("praise_lab").path.read_bytes())
    for number in range(JOIN_CODES_FROM_AN_ADDRESS.failures):
        with pytest.raises(NotFound):
            join((campus, other)[number % 2], "WRONG", ADDRESS)

    with pytest.raises(Throttled):
        join(other, "WRONG", ADDRESS)
    assert join(other, lesson.join_code, ADDRESS).id == lesson.id

    assert redis.client.lrange(CALLS, 0, -1) == [b""]
    tallies = set(redis.client.keys()) - {CALLS.encode()}
    assert sorted(map(redis.client.get, tallies)) == [b"1", b"30"]
    assert all(redis.client.ttl(key) > 0 for key in tallies)
    assert ADDRESS.encode() not in b"".join(tallies) + bytes_stored(campus)
    assert lesson.join_code.encode() not in b"".join(tallies)


def test_a_model_trained_or_undone_on_one_is_taken_up_by_the_other(campus, other, run_cli):
    bundled = other.reader().version
    with campus.school_files.changing() as folder:
        learn_corrections(folder, [("这门课真是绝绝子", "positive")])

    sweep(other, utc_now())
    assert other.reader().version == campus.reader().version != bundled

    assert run_cli("train", "--undo").exit_code == 0
    sweep(other, utc_now())
    assert other.reader().version == bundled


def test_aspects_are_shared_and_a_stray_local_copy_is_pointed_out(
    campus, other, run_cli, tmp_path, caplog
):
    (tmp_path / "ours.toml").write_text(OWN_ASPECTS, encoding="utf-8")
    (other.settings.home / "aspects.toml").write_text("# a draft", encoding="utf-8")

    assert run_cli("train", "--aspects", tmp_path / "ours.toml").exit_code == 0
    other.school_files.move_in()

    assert (other.school_files.folder / "aspects.toml").read_text("utf-8") == OWN_ASPECTS
    assert "aspects.toml is not in use" in caplog.text


def test_of_two_changes_at_once_the_later_is_refused(campus, other):
    def change_on_both():
        with campus.school_files.changing() as slower:
            (slower / "aspects.toml").write_text("# slower", encoding="utf-8")
            with other.school_files.changing() as quicker:
                (quicker / "aspects.toml").write_text("# quicker", encoding="utf-8")

    with pytest.raises(Conflict, match="meanwhile"):
        change_on_both()

    campus.school_files.refresh()
    assert (campus.school_files.folder / "aspects.toml").read_text("utf-8") == "# quicker"


def test_the_schools_files_follow_it_to_postgresql_and_back(campus, other, tmp_path):
    (campus.settings.home / "aspects.toml").write_text(OWN_ASPECTS, encoding="utf-8")
    campus.school_files.move_in()
    other.school_files.refresh()
    copy = other.school_files.folder / "aspects.toml"

    alone = Settings(home=tmp_path / "alone", database_url=None)
    with open_campus(alone) as restored, restored.database.writing() as session:
        shared_files.store(session, copy.parent, [copy])
    with open_campus(alone):
        assert (alone.home / "aspects.toml").read_text("utf-8") == OWN_ASPECTS
