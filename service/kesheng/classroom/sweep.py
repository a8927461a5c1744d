"""Everything that happens because time has passed."""

import logging
import threading
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import TypeVar

from sqlalchemy import Select
from sqlalchemy.orm import Session

from kesheng.classroom.campus import Campus
from kesheng.classroom.comments import end_hold, erase_comments
from kesheng.classroom.evidence import runner
from kesheng.classroom.lessons import stop_intake
from kesheng.classroom.pipeline.pulse import GONE_AFTER
from kesheng.classroom.pipeline.uploads import erase_some_expired
from kesheng.opinion.reader import OpinionReader
from kesheng.store import job_queries, staff_queries, sweep_queries
from kesheng.store.database import DatabaseUnavailable
from kesheng.store.schema import LessonRow, utc_now

log = logging.getLogger(__name__)

SWEEP_EVERY_S = 1.0
ERASURES_PER_SWEEP = 25
ROWS_PER_SWEEP = 200  # of each kind, so that a pile of one does not put off the others

Due = TypeVar("Due")


def sweep(campus: Campus, now: datetime) -> None:
    """Every server and worker runs it, and any number may at once."""
    campus.school_files.refresh()
    kept_since = now - timedelta(days=campus.settings.retention_days)
    _one_by_one(campus, sweep_queries.lapsed_holds(now), end_hold)
    _one_by_one(campus, sweep_queries.overdue_lessons(now), stop_intake)
    _one_by_one(campus, sweep_queries.lessons_past_retention(kept_since), _erase)
    with campus.database.writing() as session:
        job_queries.forget_workers(session, now - GONE_AFTER)
        staff_queries.erase_expired_tokens(session, now)
    for _ in range(ERASURES_PER_SWEEP):
        if not erase_some_expired(campus.database, now):
            break
    runner.tend(campus, now)
    campus.database.scrub()


def _erase(_reader: OpinionReader, session: Session, lesson: LessonRow) -> None:
    erase_comments(session, lesson)


def _one_by_one(
    campus: Campus, due: Select[Due], settle: Callable[[OpinionReader, Session, Due], None]
) -> None:
    """Every lesson may fall due in the same second, and students must get to write in between."""
    for _ in range(ROWS_PER_SWEEP):
        with campus.database.reading() as session:
            if session.scalar(due.limit(1)) is None:
                return
        reader = campus.reader()
        with campus.database.writing_in_bulk() as session:
            if row := session.scalar(due.limit(1)):
                settle(reader, session, row)


def keep_sweeping(campus: Campus, stopping: threading.Event) -> None:
    last_failure = None
    while not stopping.wait(SWEEP_EVERY_S):
        try:
            sweep(campus, utc_now())
            last_failure = None
        except DatabaseUnavailable as error:
            if last_failure != str(error):
                log.warning("%s", last_failure := str(error))
        except Exception:
            log.exception("The sweep failed, and will run again.")
