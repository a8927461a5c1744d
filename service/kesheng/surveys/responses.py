"""A student's response: sending it, changing it and withdrawing it. A report is filed at once."""

from collections.abc import Collection
from typing import NamedTuple

from pydantic import BaseModel
from sqlalchemy.orm import Session

from kesheng.accounts.names import visible
from kesheng.cases import history
from kesheng.cases.from_files import concerns_in
from kesheng.errors import BadInput, Conflict, TooLarge
from kesheng.feedback.joining import Visitor
from kesheng.feedback.limits import MAX_TEXT_CHARACTERS
from kesheng.ratings.forms import GRADES, Filled, Form
from kesheng.school_model import readers
from kesheng.settings import Settings
from kesheng.store.case_schema import CaseKind, CaseRow, Event
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.survey_schema import PollRow, ResponseRow, SurveyRow
from kesheng.surveys import admission, rows
from kesheng.surveys.admission import Barrier


class Sent(BaseModel):
    """Only the phone that sent a response is told this."""

    answers: Filled
    is_report: bool  # its words are with the school's handlers, and not for the teacher
    is_insult: bool  # its words are for nobody
    help_contact: str | None  # a crisis line, if it tells of self-harm


class Visit(NamedTuple):
    poll: PollRow
    barrier: Barrier | None
    sent: Sent | None


def visit(database: Database, settings: Settings, poll_id: str, visitor: Visitor) -> Visit:
    with database.reading() as session:
        poll = rows.poll_at(session, poll_id)
        response = session.get(ResponseRow, admission.response_id(poll, visitor))
        sent = _sent(settings, response) if response else None
        return Visit(poll, admission.barrier(session, poll, visitor), sent)


def respond(
    database: Database,
    settings: Settings,
    poll_id: str,
    visitor: Visitor,
    filled: Filled,
    revision: int = 0,
) -> Sent:
    """Store a response to this `revision` of the questions, in place of the phone's last one."""
    with database.reading() as session:
        poll = admission.admitted(session, poll_id, visitor)
    filled = _checked(poll.survey, filled, revision)
    concerns: set[str] = set()
    if texts := set(filter(None, filled.texts)):
        reader = readers.choose(database, settings, poll.course.term).model.reader
        concerns = concerns.union(*concerns_in(texts, reader).values())

    with database.writing() as session:
        poll = admission.admitted(session, poll_id, visitor)
        _checked(poll.survey, filled, revision)
        response_id = admission.response_id(poll, visitor)
        if (response := session.get(ResponseRow, response_id)) is None:
            respondent = admission.respondent(poll, visitor)
            response = ResponseRow(id=response_id, poll_id=poll.id, respondent=respondent)
            poll.received += 1
        elif not _is_report(filled, concerns):
            _take_back_report(session, response)
        response.answers, response.concerns = filled.model_dump(mode="json"), sorted(concerns)
        session.add(response)
        if _is_report(filled, concerns):
            _file_report(session, poll, response, filled)
    return _sent(settings, response)


def withdraw(database: Database, poll_id: str, visitor: Visitor) -> None:
    """It frees the phone or the ticket for another response."""
    with database.erasing() as session:
        poll = rows.poll_at(session, poll_id)
        rows.require_not_over(poll.survey)
        if response := session.get(ResponseRow, admission.response_id(poll, visitor)):
            _take_back_report(session, response)
            session.delete(response)
            poll.received, poll.withdrawn = poll.received - 1, poll.withdrawn + 1


def _checked(survey: SurveyRow, filled: Filled, revision: int) -> Filled:
    """Every rating is needed, or one that few gave would show in the school's totals."""
    form = Form(**survey.form)
    if revision != survey.revision:
        raise Conflict("The questions have changed. Reload the page, and check your answers.")
    grades = range(len(GRADES)) if form.overall else [None]
    is_rated = len(filled.ratings) == len(form.items) and filled.overall in grades
    is_on_scale = all(each in range(len(form.scale)) for each in filled.ratings)
    if not (is_rated and is_on_scale and len(filled.texts) == len(form.open_questions)):
        raise BadInput("Choose one answer to each question that has choices.")
    texts = tuple(text.strip() if visible(text) else "" for text in filled.texts)
    if any(len(text) > MAX_TEXT_CHARACTERS for text in texts):
        raise TooLarge("Write at most {limit:,} characters.", limit=MAX_TEXT_CHARACTERS)
    return filled.model_copy(update={"texts": texts})


def _is_report(filled: Filled, concerns: Collection[str]) -> bool:
    return bool(set(concerns) - {"abuse"}) or (filled.for_school and any(filled.texts))


def _file_report(session: Session, poll: PollRow, response: ResponseRow, filled: Filled) -> None:
    """All of its words go together, since the others could name its author to the teacher."""
    case = get_row(session, CaseRow, response.case_id) if response.case_id else None
    subject = history.Subject.of(poll.course, poll.survey.title)
    case = case or history.open_case(session, CaseKind.REPORT, subject)
    response.case_id = case.id
    asked = zip(Form(**poll.survey.form).open_questions, filled.texts, strict=True)
    words = "\n".join(f"【{question}】{text}" for question, text in asked if text)
    history.add_concerns(case, response.concerns)
    if history.set_statement(session, case, Event.STATEMENT, words, response.id):
        history.call_for_attention(case)


def _was_report(response: ResponseRow) -> bool:
    return _is_report(Filled(**response.answers), response.concerns)


def _take_back_report(session: Session, response: ResponseRow) -> None:
    """It keeps its case, so that changing one's mind again and again opens no more."""
    case = get_row(session, CaseRow, response.case_id) if response.case_id else None
    if case and _was_report(response):
        history.withdraw_words(session, case, response.id)


def _sent(settings: Settings, response: ResponseRow) -> Sent:
    is_report = _was_report(response)
    return Sent(
        answers=Filled(**response.answers),
        is_report=is_report,
        is_insult=bool(response.concerns) and not is_report,
        help_contact=settings.help_contact if "self_harm" in response.concerns else None,
    )
