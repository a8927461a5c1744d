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
from kesheng.analyses import retention
from kesheng.cases import alerts
from kesheng.feedback import closing, deadlines, rereading, spoken
from kesheng.feedback import retention as comment_retention
from kesheng.lectures import cutting
from kesheng.school_model import files
from kesheng.settings import Settings
from kesheng.store.database import Database, DatabaseUnavailable
from kesheng.store.schema import utc_now
from kesheng.transcription.capacity import forget_stopped_workers
from kesheng.transcription.recordings import erase_some_expired

log = logging.getLogger(__name__)

SWEEP_EVERY_S = 1.0
REQUEUE_EVERY_S = 60
ERASURES_PER_SWEEP = 25


def sweep(database: Database, settings: Settings, now: datetime) -> None:
    """Do all that is due by `now`. Every server and worker sweeps, and any number may at once."""
    alerts.queue_due(database, now)  # first, so that no other step's failure holds one up
    deadlines.apply_deadlines(database, settings, now)
    comment_retention.erase_due(database, settings, now)
    with database.writing() as session:
        forget_stopped_workers(session)
        erase_expired_tokens(session, now)
        erase_expired_guesses(session, now)
    for _ in range(ERASURES_PER_SWEEP):
        if not erase_some_expired(database, now):
            break
    retention.erase_due(database, now)
    erase_an_expired_task(database, now)
    database.scrub()
    # Last, so that a model which cannot be loaded puts off no erasure.
    files.refresh(database, settings)
    model_version = files.reader_in_use(settings).version
    rereading.queue_outdated(database, model_version)
    closing.queue_closable(database, model_version)


def requeue(database: Database) -> None:
    """Queue the work that has no job, as after an upgrade or a restore."""
    for feature in (spoken, cutting, analyses):
        feature.requeue(database)


def keep_sweeping(database: Database, settings: Settings, stopping: threading.Event) -> None:
    last_failure, requeued_s = None, -inf
    while not stopping.wait(SWEEP_EVERY_S):
        try:
            if time.monotonic() - requeued_s > REQUEUE_EVERY_S:
                requeue(database)
                requeued_s = time.monotonic()
            sweep(database, settings, utc_now())
            last_failure = None
        except DatabaseUnavailable as error:
            if last_failure != str(error):
                log.warning("%s", last_failure := str(error))
        except Exception:
            log.exception("The sweep failed, and will run again.")
