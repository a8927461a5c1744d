"""Everything that happens because time has passed."""

import logging
import threading
from datetime import datetime, timedelta

from kesheng.classroom.campus import Campus
from kesheng.classroom.comments import end_hold, erase_comments
from kesheng.classroom.lessons import stop_intake
from kesheng.classroom.pipeline.pulse import GONE_AFTER
from kesheng.classroom.pipeline.uploads import erase_some_expired
from kesheng.store import job_queries, lesson_queries, staff_queries
from kesheng.store.schema import utc_now

log = logging.getLogger(__name__)

SWEEP_EVERY_S = 1.0
ERASURES_PER_SWEEP = 25


def sweep(campus: Campus, now: datetime) -> None:
    with campus.database.writing() as session:
        for comment in lesson_queries.lapsed_holds(session, now):
            end_hold(campus, session, comment)
        for lesson in lesson_queries.overdue_lessons(session, now):
            stop_intake(campus, session, lesson)
        kept_since = now - timedelta(days=campus.settings.retention_days)
        for lesson in lesson_queries.lessons_past_retention(session, kept_since):
            erase_comments(session, lesson)
        job_queries.forget_workers(session, now - GONE_AFTER)
        staff_queries.erase_expired_tokens(session, now)
    for _ in range(ERASURES_PER_SWEEP):
        if not erase_some_expired(campus.database, now):
            break
    campus.database.scrub()


def keep_sweeping(campus: Campus, stopping: threading.Event) -> None:
    while not stopping.wait(SWEEP_EVERY_S):
        try:
            sweep(campus, utc_now())
        except Exception:
            log.exception("The sweep failed, and will run again.")
