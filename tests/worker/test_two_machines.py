"""Two installations with nothing in common but PostgreSQL act as one."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

import pytest

from kesheng.accounts.throttle import JOIN_CODES_FROM_AN_ADDRESS, Throttle
from kesheng.errors import Conflict, NotFound, Throttled
from kesheng.feedback import codes
from kesheng.feedback.intake import Submission
from kesheng.feedback.joining import join
from kesheng.operations.backup import back_up
from kesheng.operations.restore import restore
from kesheng.opinion.aspects import BUNDLED_ASPECTS
from kesheng.opinion.school.corrections import learn_corrections
from kesheng.school_model import files
from kesheng.settings import Settings
from kesheng.store.connections import open_database
from kesheng.store.schema import utc_now
from tests.servers import on_postgres
from tests.service_helpers import (
    PRAISE,
    app_of,
    bytes_stored,
    catch_up,
    read_score,
    reader,
    submit,
    sweep,
)

pytestmark = on_postgres

ADDRESS = "203.0.113.7"
OWN_ASPECTS = BUNDLED_ASPECTS.read_text(encoding="utf-8") + "\n# 本校\n"


@pytest.fixture
def elsewhere(database, tmp_path):
    return Settings(home=tmp_path / "other")


@pytest.fixture
def other(elsewhere):
    with open_database(elsewhere) as opened:
        yield opened


def aspects_in_use(settings):
    return (settings.home / "shared" / "aspects.toml").read_text("utf-8")


def test_retries_that_reach_both_at_once_count_once(database, other, lesson):
    def send(number):
        submission = Submission(PRAISE, idempotency_key=str(number // 2))
        return submit((database, other)[number % 2], lesson.id, submission)

    with ThreadPoolExecutor(8) as threads:
        receipts = set(threads.map(send, range(40)))
        after_class = utc_now() + timedelta(days=1)
        list(threads.map(catch_up, (database, other), [after_class] * 2))

    score = read_score(other, lesson.id)
    assert (len(receipts), score.received, score.count, score.state) == (20, 20, 20, "closed")


def test_both_sign_cookies_with_one_key(database, other):
    assert app_of(database).secret_key == app_of(other).secret_key


def test_guesses_add_up_and_no_address_is_written_down(database, other, lesson):
    here, there = (partial(join, each, Throttle(each)) for each in (database, other))
    here(lesson.join_code, ADDRESS)
    for number in range(JOIN_CODES_FROM_AN_ADDRESS.failures):
        with pytest.raises(NotFound):
            (here, there)[number % 2]("WRONG", ADDRESS)

    with pytest.raises(Throttled):
        there("WRONG", ADDRESS)
    assert here(lesson.join_code, ADDRESS).id == lesson.id
    assert there(lesson.join_code, ADDRESS, codes.scan_key(lesson)).id == lesson.id
    assert ADDRESS.encode() not in bytes_stored(database)

    sweep(other, utc_now() + timedelta(seconds=JOIN_CODES_FROM_AN_ADDRESS.window_s))
    with pytest.raises(NotFound):
        there("WRONG", ADDRESS)


def test_a_model_trained_or_undone_on_one_is_taken_up_by_the_other(
    database, other, elsewhere, run_cli
):
    bundled = files.reader_in_use(elsewhere).version
    with files.changing(database, Settings()) as folder:
        learn_corrections(folder, [("这门课真是绝绝子", "positive")])

    sweep(other, settings=elsewhere)
    assert files.reader_in_use(elsewhere).version == reader().version != bundled

    assert run_cli("train", "--undo").exit_code == 0
    sweep(other, settings=elsewhere)
    assert files.reader_in_use(elsewhere).version == bundled


def test_aspects_are_shared_and_a_stray_local_copy_is_pointed_out(
    other, elsewhere, run_cli, tmp_path, caplog
):
    (tmp_path / "ours.toml").write_text(OWN_ASPECTS, encoding="utf-8")
    (elsewhere.home / "aspects.toml").write_text("# a draft", encoding="utf-8")

    assert run_cli("train", "--aspects", tmp_path / "ours.toml").exit_code == 0
    files.move_in(other, elsewhere)

    assert aspects_in_use(elsewhere) == OWN_ASPECTS
    assert "aspects.toml is not in use" in caplog.text


def test_of_two_changes_at_once_the_later_is_refused(database, other, elsewhere):
    def change_on_both():
        with files.changing(database, Settings()) as slower:
            (slower / "aspects.toml").write_text("# slower", encoding="utf-8")
            with files.changing(other, elsewhere) as quicker:
                (quicker / "aspects.toml").write_text("# quicker", encoding="utf-8")

    with pytest.raises(Conflict, match="meanwhile"):
        change_on_both()

    files.refresh(database, Settings())
    assert aspects_in_use(Settings()) == "# quicker"


def test_the_schools_files_follow_it_to_postgresql_and_back(database, other, elsewhere, tmp_path):
    (Settings().home / "aspects.toml").write_text(OWN_ASPECTS, encoding="utf-8")
    files.move_in(database, Settings())
    files.refresh(other, elsewhere)
    assert aspects_in_use(elsewhere) == OWN_ASPECTS

    alone = Settings(home=tmp_path / "alone", database_url=None)
    restore(alone, back_up(elsewhere, tmp_path)[0])

    assert (alone.home / "aspects.toml").read_text("utf-8") == OWN_ASPECTS
