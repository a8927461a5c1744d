"""Everything that happens because time has passed."""

import logging
import threading
import time
from datetime import datetime
from math import inf

from kesheng.accounts.tasks import erase_an_expired_task
from kesheng.accounts.throttle import erase_expired_guesses
from kesheng.accounts.tokens import erase_expired_tokens
from kesheng.analyses import job as analyses
from kesheng.analyses import retention as report_retention
from kesheng.analyses import screening
from kesheng.cases import alerts
from kesheng.courses import rosters
from kesheng.feedback import (
    amendments,
    ballots,
    closing,
    closing_notices,
    deadlines,
    rereading,
    spoken,
    term_rereading,
)
from kesheng.feedback import retention as comment_retention
from kesheng.lectures import cutting
from kesheng.schedules import scheduled
from kesheng.school_model import files, readers
from kesheng.settings import Settings
from kesheng.store.database import Database, DatabaseUnavailable
from kesheng.store.schema import utc_now
from kesheng.surveys import closing as surveys
from kesheng.transcription.capacity import forget_stopped_workers
from kesheng.transcription.recordings import erase_some_expired
from kesheng.worker import retention
from kesheng.worker.steady_clock import SteadyClock

log = logging.getLogger(__name__)

SWEEP_EVERY_S = 1.0
REQUEUE_EVERY_S = 60
ERASURES_PER_SWEEP = 25


def sweep(
    database: Database, settings: Settings, now: datetime, steadied: datetime | None = None
) -> None:
    """Do all that is due by `now`. Every server and worker sweeps, and any number may at once."""
    try:
        alerts.queue_due(database, now)  # first, so that no other step's failure holds one up
        _expire(database, settings, steadied or now)
        closing_notices.queue_due(database, now)
    finally:
        database.scrub()  # even on a full disk, which refuses the rest
    # Last, so that a model which cannot be loaded puts off no erasure.
    files.refresh(database, settings)
    for term in rereading.terms_with_unclosed_lessons(database):
        model_version = readers.choose(database, settings, term).model.reader.version
        rereading.queue_outdated(database, term, model_version)
        closing.queue_closable(database, term, model_version)


def _expire(database: Database, settings: Settings, now: datetime) -> None:
    deadlines.apply_deadlines(database, settings, now)
    terms = retention.safe_terms(database, settings, now)
    comment_retention.erase_due(database, terms.closed_by)
    surveys.apply_deadlines(database, now, terms.closed_by)
    rosters.erase_unused(database, terms.closed_by)
    ballots.erase_spent_boxes(database, now)
    with database.writing() as session:
        forget_stopped_workers(session)
        erase_expired_tokens(session, terms.at)
        erase_expired_guesses(session, now)
    for _ in range(ERASURES_PER_SWEEP):
        if not erase_some_expired(database, now):
            break
    report_retention.erase_due(database, terms.at)
    erase_an_expired_task(database, terms.at)


def requeue(database: Database) -> None:
    """Queue the work that has no job, as after an upgrade or a restore."""
    for feature in (spoken, cutting, analyses, screening, term_rereading):
        feature.requeue(database)


class Sweeper:
    """It sweeps by a steadied clock, and says once when an erasure starts to wait."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._clock, self._was_waiting = SteadyClock(), False

    def sweep(self, reading: datetime) -> None:
        wait = retention.waiting(self._database, self._settings, reading)
        if wait and not self._was_waiting:
            log.warning(
                "Erasing %d lessons' comments, %d cases, %d reports and %d courses' questionnaires"
                " waits for an administrator. Check the clock, and retention_days (%g).",
                *(wait.lessons, wait.cases, wait.reports, wait.polls, wait.wanted.days),
            )
        self._was_waiting = wait is not None
        with self._database.reading() as session:
            accepted = retention.last_terms(session).at
        sweep(self._database, self._settings, reading, self._clock.steadied(reading, accepted))


def keep_sweeping(database: Database, settings: Settings, stopping: threading.Event) -> None:
    sweeper, last_failure, requeued_s = Sweeper(database, settings), None, -inf
    opened_minute = None
    while not stopping.wait(SWEEP_EVERY_S):
        try:
            if time.monotonic() - requeued_s > REQUEUE_EVERY_S:
                requeue(database)
                amendments.adopt_official_sizes(database)
                requeued_s = time.monotonic()
            sweeper.sweep(utc_now())
            minute = utc_now().replace(second=0, microsecond=0)  # no bell rings in between
            if minute != opened_minute and not scheduled.open_due(database, settings):
                opened_minute = minute
            last_failure = None
        except DatabaseUnavailable as error:
            if last_failure != str(error):
                log.warning("%s", last_failure := str(error))
        except Exception:
            log.exception("The sweep failed, and will run again.")
