import logging
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import timedelta

import pytest
from sqlalchemy import text

from kesheng import jobs
from kesheng.jobs.runner import MAX_ATTEMPTS
from kesheng.processes import in_background
from kesheng.store.clock import clock
from kesheng.store.database import DatabaseUnavailable
from tests.servers import on_both_back_ends, on_postgres
from tests.service_helpers import eventually, lapse_leases, waiting_jobs

KIND = jobs.Kind("job")
LEASE_S = 1.0
HANGING_WORKER = """
import threading
from kesheng import jobs
from kesheng.settings import Settings
from kesheng.store.connections import open_database

jobs.runner.HUNG_AFTER_S = 0.5
hang = jobs.Handler(lambda _: threading.Event().wait(), print)
with open_database(Settings()) as database:
    runner = jobs.Runner(database, {jobs.Kind("job"): hang}, 10, is_supervised=True)
    runner.keep_working(threading.Event())
"""


def defer(database, *subjects, kind=KIND, turn=0):
    with database.writing() as session:
        jobs.defer(session, kind, *subjects, turn=turn)


def runner_of(database, run=print, give_up=print, lease_s=LEASE_S, kinds=(KIND,), **options):
    handlers = dict.fromkeys(kinds, jobs.Handler(run, give_up))
    return closing(jobs.Runner(database, handlers, lease_s, **options))


@contextmanager
def working(database, *handlers, **options):
    with runner_of(database, *handlers, **options) as runner, in_background(runner.keep_working):
        yield


def until_done(database):
    eventually(lambda: not waiting_jobs(database))


def take_and_die(database):
    with runner_of(database) as runner:
        return runner.queue.take()


@on_both_back_ends
def test_jobs_run_by_urgency_turn_and_step_and_otherwise_as_they_came(database):
    later_step, not_urgent = jobs.Kind("step", step=1), jobs.Kind("slow", urgency=1)
    defer(database, "e", kind=not_urgent)
    defer(database, "d", turn=9999)
    defer(database, "c", kind=later_step)
    defer(database, "a", "b")
    ran = []

    with working(database, ran.append, kinds=(KIND, later_step, not_urgent)):
        until_done(database)

    assert "".join(ran) == "abcde"


@on_both_back_ends
def test_a_job_is_deferred_only_if_its_transaction_commits(database):
    with pytest.raises(ZeroDivisionError), database.writing() as session:
        _ = jobs.defer(session, KIND, "lost"), 1 / 0
    defer(database, "kept")

    assert [job.subject for job in waiting_jobs(database)] == ["kept"]


@on_both_back_ends
def test_several_workers_run_each_job_once(database):
    subjects, ran = [f"{number:02}" for number in range(40)], []
    with ExitStack() as workers:
        for _ in range(3):
            workers.enter_context(working(database, ran.append, lanes=2, lease_s=60))
        defer(database, *subjects)
        until_done(database)

    assert sorted(ran) == subjects


@on_both_back_ends
def test_a_dead_workers_job_is_taken_over(database):
    defer(database, "a")
    assert take_and_die(database).subject == "a"
    assert take_and_die(database) is None
    ran = []

    with working(database, ran.append):
        until_done(database)

    assert ran == ["a"]


@on_both_back_ends
def test_a_late_worker_cannot_free_a_job_that_another_has_taken_over(database):
    defer(database, "a")
    with runner_of(database) as late:
        job = late.queue.take()
        lapse_leases(database)
        assert take_and_die(database).failed_attempts == 1

        late.queue.retry(job)

    assert take_and_die(database) is None


@on_both_back_ends
def test_a_living_worker_keeps_its_job_for_many_leases(database):
    lease_s, ran = 2 * LEASE_S, []

    def slowly(subject):
        ran.append(subject)
        time.sleep(3 * lease_s)
        ran.append(waiting_jobs(database)[0].attempts)

    defer(database, "a")
    with working(database, slowly, lease_s=lease_s), working(database, slowly, lease_s=lease_s):
        until_done(database)

    assert ran == ["a", 0]


@on_both_back_ends
def test_a_job_that_always_fails_is_given_up_and_its_error_is_logged(database, caplog):
    tried, given_up = [], []
    defer(database, "a")

    with runner_of(database, lambda a: tried.append(a) / 0, given_up.append, 0.01) as runner:
        for job in iter(runner.queue.take, None):
            runner.run(job, threading.Event())

    assert (tried, given_up, waiting_jobs(database)) == (["a"] * MAX_ATTEMPTS, ["a"], [])
    assert caplog.text.count("A job failed") == MAX_ATTEMPTS


def test_a_lane_rests_after_a_failure(database):
    class Rests(threading.Event):
        wait = (rests_s := []).append

    defer(database, "a")
    with runner_of(database, int) as runner:
        runner.run(runner.queue.take(), Rests())

    assert Rests.rests_s == [LEASE_S]


@on_both_back_ends
def test_a_failure_of_the_database_costs_no_attempt(database):
    attempts = []

    def without_a_database(_subject):
        attempts.append(waiting_jobs(database)[0].attempts)
        if len(attempts) <= MAX_ATTEMPTS:
            raise DatabaseUnavailable

    defer(database, "a")
    with runner_of(database, without_a_database, lease_s=0.01) as runner:
        runner.run(runner.queue.take(), threading.Event())

    assert (attempts, waiting_jobs(database)) == ([0] * (MAX_ATTEMPTS + 1), [])


@on_both_back_ends
@pytest.mark.parametrize(("was_tried", "patience_s"), [(False, 60), (True, 1)])
def test_jobs_run_side_by_side_unless_one_was_tried_before(database, was_tried, patience_s):
    barrier = threading.Barrier(2, timeout=patience_s)

    def meet(_subject):
        with suppress(threading.BrokenBarrierError):
            barrier.wait()

    defer(database, "a", "b")
    if was_tried:
        take_and_die(database)
        lapse_leases(database)
    with working(database, meet, lanes=2, lease_s=60, is_supervised=True):
        until_done(database)

    assert barrier.broken is was_tried


@on_both_back_ends
def test_the_watchdog_ends_a_worker_whose_job_hangs(database):
    defer(database, "a")

    worker = subprocess.run(
        [sys.executable, "-c", HANGING_WORKER], capture_output=True, timeout=120
    )

    assert (worker.returncode, b"has hung" in worker.stderr) == (1, True)
    lapse_leases(database)
    assert take_and_die(database).failed_attempts == 1


@on_both_back_ends
def test_putting_a_fast_clock_right_strands_no_job(database, back_end, monkeypatch):
    with monkeypatch.context() as fast:
        fast.setattr(clock, "_behind", timedelta(hours=8))
        defer(database, "taken", "waiting")
        take_and_die(database)
    if back_end == "postgres":  # where the server's clock is the one that counts
        with database.writing() as session:
            session.execute(text("UPDATE procrastinate_workers SET last_heartbeat = now() + '8h'"))
    ran = []

    with working(database, ran.append):
        until_done(database)

    assert ran == ["waiting", "taken"]


@on_postgres
def test_an_idle_worker_is_woken_and_does_not_wait_for_its_next_look(database):
    with runner_of(database) as runner:
        eventually(lambda: defer(database, "a") or runner.queue.has_news.wait(0.2))

        assert runner.queue.take().subject == "a"


@on_postgres
def test_procrastinate_keeps_and_logs_nothing_of_a_finished_job(database, caplog):
    caplog.set_level(logging.DEBUG)
    defer(database, "a secret")
    with database.reading() as session:
        assert session.scalar(text("SELECT args FROM procrastinate_jobs")) == {
            "subject": "a secret"
        }

    with working(database):
        until_done(database)

    with database.reading() as session:
        assert session.scalar(text("SELECT count(*) FROM procrastinate_events")) == 0
    assert "secret" not in caplog.text
