"""The job that reads a questionnaire's open answers, and makes a case of each report among them.

The answers wait in batches. A batch is erased in the transaction that opens its cases, so the job
can stop anywhere, and goes on even if the analysis has been deleted.
"""

import logging
import time
import zlib
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from sqlalchemy import func, literal, select
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.analyses.batches import BATCH
from kesheng.analyses.rows import ANSWERS, HAS_UNREAD_ANSWERS
from kesheng.analyses.subjects import subject_of
from kesheng.cases import history
from kesheng.courses.catalogue import courses_where
from kesheng.courses.terms import Calendar, calendar_of
from kesheng.errors import KeshengError
from kesheng.opinion.reader import OpinionReader
from kesheng.processes import at_low_priority
from kesheng.ratings import Rated
from kesheng.school_model.files import reader_in_use
from kesheng.settings import Settings
from kesheng.store.analysis_schema import AnalysisRow, PartRow
from kesheng.store.case_schema import CaseEntryRow, CaseKind, CaseRow, Event
from kesheng.store.database import Database
from kesheng.store.locks import lock_name
from kesheng.store.schema import CourseRow, UserRow

log = logging.getLogger(__name__)

SCREEN = jobs.Kind("screen_answers", urgency=1)  # after whatever someone is waiting for

TURN_S = 60  # then it queues again, so that other files need not wait for a long one
PIECE_CHARACTERS = 2000  # the reader is made for comments, and a cell may hold a whole letter


class _Report(NamedTuple):
    text: str
    concerns: set[str]
    rated: Rated


def screen(database: Database, analysis_id: str, settings: Settings) -> None:
    reader = at_low_priority(partial(reader_in_use, settings))  # for the threads that it starts
    school = cache(partial(_school, database))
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
        reports = at_low_priority(partial(_reports_in, batch.data, reader))
        subjects = [subject_of(report.rated, row, *school()) for report in reports]
        with database.writing_in_bulk() as session:
            lock_name(session, "cases from files")
            if batch := session.get(PartRow, key):
                session.delete(batch)
                for report, subject in zip(reports, subjects, strict=True):
                    _open_case(session, report, subject)
            if time.monotonic() >= ends_s and key != keys[-1]:
                jobs.defer(session, SCREEN, analysis_id)
                return


def put_off(_database: Database, _analysis_id: str, error: KeshengError) -> None:
    """The answers are never given up: the sweep queues them again."""
    log.error("A questionnaire's open answers are still unread. %s", error)


def requeue(database: Database) -> None:
    unread = select(AnalysisRow.id, literal(0)).where(HAS_UNREAD_ANSWERS)
    jobs.defer_missing(database, SCREEN, unread)


def _school(database: Database) -> tuple[Sequence[UserRow], Sequence[CourseRow], Calendar]:
    with database.reading() as session:
        return session.scalars(select(UserRow)).all(), courses_where(session), calendar_of(session)


def _reports_in(packed: bytes, reader: OpinionReader) -> list[_Report]:
    answers = BATCH.validate_json(zlib.decompress(packed))
    pieces = [
        (text, text[at : at + PIECE_CHARACTERS])
        for text in answers
        for at in range(0, len(text), PIECE_CHARACTERS)
    ]
    concerns: dict[str, set[str]] = {text: set() for text in answers}
    readings = reader.read_many(piece for _, piece in pieces)
    for (text, _), reading in zip(pieces, readings, strict=True):
        concerns[text].update(reading.concerns)
    return [
        _Report(text, concerns[text], rated)
        for text in answers
        if concerns[text] - {"abuse"}
        for rated in answers[text]
    ]


def _open_case(session: Session, report: _Report, subject: history.Subject) -> None:
    """A repeat is known by its case's own words, so nothing outlasts their erasure."""
    same_words = select(CaseRow).join(CaseEntryRow).where(CaseEntryRow.text == report.text)
    if any(_is_about(case, report.rated, subject) for case in session.scalars(same_words)):
        return
    case = history.open_case(session, CaseKind.REPORT, subject)
    history.add_concerns(case, report.concerns)
    history.add_entry(session, case, Event.STATEMENT, report.text)
    history.call_for_attention(case)


def _is_about(case: CaseRow, rated: Rated, subject: history.Subject) -> bool:
    """A case has the file's own names if it was opened before the timetable was imported."""
    written = rated.teacher or rated.staff_number
    return (
        case.term == subject.term
        and case.course_title in (subject.course_title, rated.course)
        and case.teacher_name in (subject.teacher_name, written)
        and case.teacher_id in (subject.teacher_id, None)
    )
