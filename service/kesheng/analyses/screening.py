"""The job that reads a questionnaire's open answers, and makes a case of each report among them.

The answers wait in batches. A batch is erased in the transaction that opens its cases, so the job
can stop anywhere, and goes on even if the analysis has been deleted. The last step
releases the harmless ones, for the teachers.
"""

import logging
import time
import zlib
from collections.abc import Callable
from functools import cache, partial

from sqlalchemy import func, literal, select

from kesheng import jobs
from kesheng.analyses import open_answers
from kesheng.analyses.batches import BATCH
from kesheng.analyses.rows import ANSWERS, CLEARED, HAS_UNREAD_ANSWERS
from kesheng.cases.from_files import concerns_in, lock_file_cases, open_case_once, reports_among
from kesheng.cases.history import Subject
from kesheng.cases.subjects import subject_of
from kesheng.courses.directory import directory_of
from kesheng.courses.terms import calendar_of
from kesheng.errors import KeshengError
from kesheng.processes import at_low_priority
from kesheng.ratings import Rated
from kesheng.school_model.files import reader_in_use
from kesheng.settings import Settings
from kesheng.store.analysis_schema import AnalysisRow, PartRow
from kesheng.store.database import Database

log = logging.getLogger(__name__)

SCREEN = jobs.Kind("screen_answers", urgency=1)  # after whatever someone is waiting for

TURN_S = 60  # then it queues again, so that other files need not wait for a long one


def screen(database: Database, analysis_id: str, settings: Settings) -> None:
    reader = at_low_priority(partial(reader_in_use, settings))  # for the threads that it starts
    subject_finder = cache(partial(_subjects, database))
    # At random, so that a batch which crashes the reader does not keep the others from it.
    waiting = select(PartRow).filter_by(analysis_id=analysis_id, name=ANSWERS)
    with database.reading() as session:
        row = session.get(AnalysisRow, analysis_id)
        positions = waiting.with_only_columns(PartRow.position).order_by(func.random())
        keys = [(analysis_id, ANSWERS, position) for position in session.scalars(positions)]
    ends_s = time.monotonic() + TURN_S
    for key in keys:
        with database.reading() as session:
            batch = session.get(PartRow, key)
        if row is None or batch is None:
            continue
        answers = BATCH.validate_json(zlib.decompress(batch.data))
        concerns = at_low_priority(partial(concerns_in, answers, reader))
        reports = reports_among(answers, concerns)
        cleared = open_answers.cleared(text for text in answers if not concerns[text])
        subjects = [subject_finder(row)(report.rated) for report in reports]
        with database.writing_in_bulk() as session:
            lock_file_cases(session)
            if batch := session.get(PartRow, key):
                session.delete(batch)
                if open_answers.is_for_teachers(session.get_one(AnalysisRow, analysis_id)):
                    session.add(
                        PartRow(analysis_id=row.id, name=CLEARED, position=key[2], data=cleared)
                    )
                for report, subject in zip(reports, subjects, strict=True):
                    open_case_once(session, report, subject)
            if time.monotonic() >= ends_s and key != keys[-1]:
                jobs.defer(session, SCREEN, analysis_id)
                return
    open_answers.release(database, analysis_id, settings.min_group)


def put_off(_database: Database, _analysis_id: str, error: KeshengError) -> None:
    """The answers are never given up: the sweep queues them again."""
    log.error("A questionnaire's open answers are still unread. %s", error)


def requeue(database: Database) -> None:
    unread = select(AnalysisRow.id, literal(0)).where(HAS_UNREAD_ANSWERS)
    jobs.defer_missing(database, SCREEN, unread)


def _subjects(database: Database, row: AnalysisRow) -> Callable[[Rated], Subject]:
    if course := row.course:
        return lambda _rated: Subject.of(course, row.file_name)
    with database.reading() as session:
        directory, term = directory_of(session), calendar_of(session).term_at(row.uploaded_at)
    return lambda rated: subject_of(rated, directory, row.file_name, term, row.departments)
