"""What time erases, and what it does not when the clock or the setting is wrong."""

from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from kesheng.accounts import audit, audit_search, users
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.analyses.retention import ABANDONED_AFTER
from kesheng.settings import Settings
from kesheng.store.analysis_schema import AnalysisRow, Stage
from kesheng.store.clock import clock
from kesheng.store.schema import LessonRow, SchoolValueRow, TokenRow, utc_now
from kesheng.worker.steady_clock import DOUBTED_FOR
from kesheng.worker.sweep import Sweeper
from tests.analysis_helpers import analysed, responses, uploaded
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    HARASSMENT,
    PRAISE,
    add_staff,
    bytes_stored,
    catch_up,
    close_lesson,
    open_lesson,
    read_score,
    say,
    sweep,
)

DAY = timedelta(days=1)
NOTICE = "#waiting-erasure"


@pytest.fixture
def move_clock(monkeypatch):
    monkeypatch.setattr(clock, "follow", lambda *_: None)
    return lambda days: monkeypatch.setattr(clock, "_behind", days * DAY)


@pytest.fixture
def admin(database):
    return add_staff(database, "admin", "administrator")


def closed_lessons(database, *days_ago):
    for days in days_ago:
        lesson = open_lesson(database)
        with database.writing() as session:
            row = session.get_one(LessonRow, lesson.id)
            row.state, row.closes_at = "CLOSED", utc_now() - days * DAY


def count(database, *conditions):
    with database.reading() as session:
        return session.scalar(select(func.count()).where(*conditions))


def kept_lessons(database):
    return count(database, LessonRow.comments_kept)


def audited(database, actor):
    entries = audit_search.entries(database, COMMAND_LINE)
    return {entry.action: entry.subject for entry in entries if entry.actor == actor}


@pytest.mark.parametrize(("days", "restarts"), [(730, False), (730, True), (365.05, False)])
def test_a_clock_that_leaps_and_comes_back_costs_nothing(
    database, lesson, admin, browser_of, move_clock, caplog, days, restarts
):
    say(database, lesson, *[PRAISE] * 3)
    close_lesson(database, lesson.id)
    still_open, sweeper = open_lesson(database), Sweeper(database, Settings())
    users.invite(database, COMMAND_LINE, "admin")
    sweeper.sweep(utc_now())
    before = bytes_stored(database).count(PRAISE.encode()), count(database, TokenRow.id != "")

    move_clock(days)
    sweeper = Sweeper(database, Settings()) if restarts else sweeper
    for seconds in (0, 1, 20):
        sweeper.sweep(utc_now() + timedelta(seconds=seconds))
    move_clock(0)
    sweeper.sweep(utc_now())

    after = bytes_stored(database).count(PRAISE.encode()), count(database, TokenRow.id != "")
    assert after == before
    assert read_score(database, still_open.id).state == "open"
    assert caplog.text.count("waits for an administrator") == 1
    assert not browser_of(admin).page("/admin/users").select(NOTICE)


@on_both_back_ends
def test_a_clock_that_stays_ahead_erases_only_with_an_administrators_consent(
    database, lesson, admin, browser_of, move_clock, caplog
):
    officer, sweeper = add_staff(database, "officer", "officer"), Sweeper(database, Settings())
    analysed(database, officer, responses(("王芳", "数学")))
    say(database, lesson, *[PRAISE] * 3)
    closed_lessons(database, 30)
    sweeper.sweep(utc_now())

    move_clock(730)
    sweeper.sweep(utc_now())
    sweeper.sweep(utc_now() + DOUBTED_FOR)
    assert read_score(database, lesson.id).state == "closing"
    catch_up(database)
    assert (kept_lessons(database), count(database, AnalysisRow.stage == Stage.DONE)) == (2, 1)
    browser, officers = browser_of(admin), browser_of(officer)
    notice = browser.page("/admin/audit?lang=en").select_one(NOTICE)
    form = {field["name"]: field["value"] for field in notice.select("input")}
    assert "comments: 2." in notice.text
    assert f"to {utc_now().astimezone():%Y-%m-%d}" in notice.text
    assert not officers.page("/account").select(NOTICE)
    assert officers.submit("/admin/erasure", **form).status_code == 403
    for mistake in ({"days": "3"}, {"at": "2020-01-01T00:00Z"}, {"at": "soon"}):
        browser.submit("/admin/erasure", **form | mistake)
        assert browser.page("/admin/audit").select(NOTICE)

    browser.submit("/admin/erasure", **form)
    sweeper.sweep(utc_now())

    assert PRAISE.encode() not in bytes_stored(database)
    assert audit.Action.ALLOW_ERASURE in audited(database, "admin")
    assert audited(database, "(retention)") == {
        audit.Action.EXPIRE_LESSONS: "2",
        audit.Action.EXPIRE_REPORTS: "1",
    }
    assert caplog.text.count(audit.Action.EXPIRE_LESSONS) == 1
    assert not browser.page("/admin/audit").select(NOTICE)


@on_both_back_ends
def test_a_case_keeps_its_text_until_it_has_been_closed_for_as_long(
    app, database, lesson, admin, browser_of, move_clock
):
    def is_stored_on(day, *texts):
        move_clock(day)
        catch_up(database, settings=Settings(retention_days=0.5))
        return [text.encode() in bytes_stored(database) for text in texts]

    for text in (HARASSMENT, *[PRAISE] * 3):
        app.test_client().post(f"/api/v1/join/{lesson.join_code}/comments", json={"text": text})
    note = "已约谈"
    path = browser_of(admin).page("/office/cases").select_one("a[href*='/cases/']")["href"]
    browser_of(admin).submit(f"{path}/note", text=note)

    assert is_stored_on(0.9, PRAISE, HARASSMENT, note) == [False, True, True]
    revision = browser_of(admin).page(path).select_one("[name=revision]")["value"]
    browser_of(admin).submit(path, event="closed", revision=revision)
    assert is_stored_on(1.3, HARASSMENT, note) == [True, True]
    assert is_stored_on(1.5, HARASSMENT, note) == [False, False]
    assert lesson.course.name in browser_of(admin).page(path).text
    assert read_score(database, lesson.id).opinions == 3
    assert audited(database, "(retention)")[audit.Action.EXPIRE_CASES] == "1"


@pytest.mark.parametrize(
    ("usual_days", "days_ago", "days_later", "new_days", "kept"),
    [
        (365, [364.5] * 12, 0.9, 365, 0),  # a busy day
        (365, [330, 100], 60, 365, 1),  # a summer switched off
        (365, [330] * 11 + [100], 60, 365, 12),  # with most of a term due
        (30, [1], 31, 30, 1),
        (365, [364.9, 200, 3.5, 1], 0.5, 3, 3),  # the setting before still holds
        (365, [0.1, 0], 0, 0.01, 1),  # someone tries the setting out
        (0.5, [0.1], 3, 0.5, 0),
    ],
)
def test_only_a_sudden_pile_waits(database, usual_days, days_ago, days_later, new_days, kept):
    closed_lessons(database, *days_ago)
    sweep(database, settings=Settings(retention_days=usual_days))

    for _ in range(2):
        sweep(database, utc_now() + days_later * DAY, Settings(retention_days=new_days))

    assert kept_lessons(database) == kept


def test_a_mistyped_setting_is_caught_at_the_first_start_after_an_upgrade(database):
    closed_lessons(database, 10)

    sweep(database, settings=Settings(retention_days=3))

    assert kept_lessons(database) == 1


def test_a_clock_that_lost_power_needs_nobody(database):
    closed_lessons(database, 364.99)
    sweeper = Sweeper(database, Settings())

    for days in (0, -10_000, 0.02):
        sweeper.sweep(utc_now() + days * DAY)

    assert kept_lessons(database) == 0


def test_half_an_upload_is_erased_once_no_server_can_be_storing_it(database, admin):
    uploaded(database, admin, b"candour")
    with database.writing() as session:
        session.execute(update(AnalysisRow).values(stage=Stage.RECEIVING))

    def is_stored_after(delay):
        for _ in range(2):  # discarded, and then erased
            sweep(database, utc_now() + delay)
        return b"candour" in bytes_stored(database)

    assert is_stored_after(ABANDONED_AFTER / 2)
    assert not is_stored_after(ABANDONED_AFTER)


def test_the_time_is_not_noted_at_every_sweep(database):
    def noted_after(seconds):
        sweep(database, utc_now() + timedelta(seconds=seconds))
        with database.reading() as session:
            return session.get_one(SchoolValueRow, "RetentionTerms").value

    assert noted_after(0) == noted_after(60) != noted_after(3600)
