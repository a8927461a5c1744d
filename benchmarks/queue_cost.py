"""What the sweep and the queue cost, when all is quiet and at the bell of a large database.

Usage: python benchmarks/queue_cost.py [URL of an empty PostgreSQL database]
"""

import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

from sqlalchemy import text

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.settings import Settings
from kesheng.store.schema import JobKind, RecordingRow, utc_now

STORED, WAITING, LESSONS, REPEATS = 1_000_000, 5000, 100, 40
FILL = text(
    """WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < :count)
    INSERT INTO comments (receipt_digest, lesson_id, status, held, released,
        stands_for_respondent, withdrawn, spacer)
    SELECT CAST(n + 10000000 AS TEXT), :lesson, 'DONE', false, true, false, false, ''
    FROM numbers"""
)


def costs_ms(database: Campus) -> dict[str, float]:
    def queue_one() -> None:
        with database.writing() as session:
            store_recording(database, session, RecordingRow(), CheckedAudio(b"sound", 1))

    steps = {
        "a sweep": lambda: sweep(database, utc_now()),
        "queueing a recording": queue_one,
        "taking a job": lambda: take_next_lease(database, list(JobKind)),
    }
    times_ms = {name: [] for name in steps}
    for name, step in [*steps.items()] * REPEATS:
        started_s = time.perf_counter()
        step()
        times_ms[name].append(1000 * (time.perf_counter() - started_s))
    return {name: median(each) for name, each in times_ms.items()}


def fill(database: Campus) -> None:
    course_id = course_named(database, COMMAND_LINE, "高等数学", None)
    lesson = teaching.open_lesson(database, COMMAND_LINE, course_id)
    with database.writing() as session:
        session.execute(FILL, {"count": STORED, "lesson": lesson.id})
        for number in range(WAITING):
            recording, owner_id = RecordingRow(duration_s=1), str(number % LESSONS)
            job_queries.add_first_job(session, JobKind.CUT_COMMENT, recording, owner_id)
        if Settings().database_url:
            session.execute(text("ANALYZE"))  # as autovacuum would have, over a term


def main(database_url: str | None = None) -> None:
    with TemporaryDirectory() as home:
        settings = Settings(
            home=home, database_url=database_url, max_waiting_recordings=2 * WAITING
        )
        with open_database(settings) as database:
            quiet = costs_ms(database)
            fill(database)
            busy = costs_ms(database)
    print(f"{'median ms':22}{'empty':>8}{f'{STORED:,} stored, {WAITING:,} waiting':>36}")
    for name in quiet:
        print(f"{name:22}{quiet[name]:8.1f}{busy[name]:36.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
