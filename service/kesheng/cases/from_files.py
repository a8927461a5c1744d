"""Cases for the reports among a file's words, of which no lesson keeps a comment."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.cases import history
from kesheng.opinion.reader import OpinionReader
from kesheng.ratings.results import Rated
from kesheng.store.case_schema import CaseEntryRow, CaseKind, CaseRow, Event
from kesheng.store.locks import lock_name

PIECE_CHARACTERS = 2000  # the reader is made for comments, and a cell may hold a whole letter


class Report(NamedTuple):
    text: str
    concerns: set[str]
    rated: Rated


def reports_in(answers: Mapping[str, Collection[Rated]], reader: OpinionReader) -> list[Report]:
    """Each text comes with all of whom it was said."""
    return reports_among(answers, concerns_in(answers, reader))


def concerns_in(answers: Collection[str], reader: OpinionReader) -> dict[str, set[str]]:
    pieces = [
        (text, text[at : at + PIECE_CHARACTERS])
        for text in answers
        for at in range(0, len(text), PIECE_CHARACTERS)
    ]
    concerns: dict[str, set[str]] = {text: set() for text in answers}
    readings = reader.read_many(piece for _, piece in pieces)
    for (text, _), reading in zip(pieces, readings, strict=True):
        concerns[text].update(reading.concerns)
    return concerns


def reports_among(
    answers: Mapping[str, Collection[Rated]], concerns: Mapping[str, set[str]]
) -> list[Report]:
    return [
        Report(text, concerns[text], rated)
        for text in answers
        if concerns[text] - {"abuse"}
        for rated in answers[text]
    ]


def lock_file_cases(session: Session) -> None:
    lock_name(session, "cases from files")


def open_case_once(session: Session, report: Report, subject: history.Subject) -> None:
    """A repeat is known by its case's own words, so nothing outlasts their erasure."""
    same_words = select(CaseRow).join(CaseEntryRow).where(CaseEntryRow.text == report.text)
    if any(is_about(case, report.rated, subject) for case in session.scalars(same_words)):
        return
    case = history.open_case(session, CaseKind.REPORT, subject)
    history.add_concerns(case, report.concerns)
    history.add_entry(session, case, Event.STATEMENT, report.text)
    history.call_for_attention(case)


def is_about(case: CaseRow, rated: Rated, subject: history.Subject) -> bool:
    """A case has the file's own names if it was opened before the timetable was imported."""
    if case.course_id and case.course_id == subject.course_id:
        return True
    written = rated.teacher or rated.staff_number
    is_its_class = case.course_title.startswith(f"{rated.course} ")
    return (
        case.term == subject.term
        and (case.course_title in (subject.course_title, rated.course) or is_its_class)
        and case.teacher_name in (subject.teacher_name, written)
        and case.teacher_id in (subject.teacher_id, None)
    )
