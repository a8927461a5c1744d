"""Writing a questionnaire, from a template or from an earlier one."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kesheng.accounts import audit
from kesheng.accounts.names import checked_name, visible
from kesheng.accounts.staff import OFFICE, Staff
from kesheng.accounts.tokens import digest
from kesheng.errors import BadInput, Conflict
from kesheng.ratings.forms import Form
from kesheng.store.database import Database
from kesheng.store.locks import lock_name
from kesheng.store.survey_schema import SurveyRow
from kesheng.surveys import rows
from kesheng.tables.table import fold

MAX_ITEMS = 30
MAX_OPEN_QUESTIONS = 5
MAX_QUESTION_CHARACTERS = 200
SCALE_POINTS = range(3, 8)
MAX_ANSWER_CHARACTERS = 20


class Template(NamedTuple):
    title: str
    form: Form


@cache
def templates() -> dict[str, Template]:
    found = tomllib.loads(Path(__file__).with_name("templates.toml").read_text(encoding="utf-8"))
    return {name: Template(each["title"], Form(**each)) for name, each in found.items()}


def create(database: Database, staff: Staff, source: str, form_key: str = "") -> str:
    """`source` is a template's name or a questionnaire's id. A form sent again makes no second."""
    staff.require(*OFFICE)
    survey_id = digest(repr((staff.user_id, source, form_key)))[:24]
    with database.writing() as session:
        lock_name(session, f"survey {survey_id}")
        if session.get(SurveyRow, survey_id):
            return survey_id
        if source in templates():
            title, form = templates()[source]
        elif session.get(SurveyRow, source) is not None:
            earlier = rows.seen_survey(session, staff, source)
            title, form = earlier.title, Form(**earlier.form)
        else:
            raise BadInput("Choose one of the options.")
        survey = SurveyRow(id=survey_id, owner_id=staff.user_id, departments=staff.departments)
        survey.title, survey.form = title, form.model_dump(mode="json")
        session.add(survey)
        audit.record(session, staff, audit.Action.WRITE_SURVEY, title)
    return survey_id


def editable(database: Database, staff: Staff, survey_id: str) -> tuple[SurveyRow, bool]:
    """Return it, and whether it has responses."""
    with database.reading() as session:
        return rows.managed_survey(session, staff, survey_id), rows.has_responses(
            session, survey_id
        )


def edit(database: Database, staff: Staff, survey_id: str, typed: Mapping[str, str]) -> None:
    """The fields are `title` and those of `Form`. After a response, only the title changes."""
    title = checked_name(typed.get("title", ""))
    with database.writing() as session:
        survey = rows.managed_survey(session, staff, survey_id)
        rows.require_not_over(survey)
        form = _typed_form(typed).model_dump(mode="json") if "items" in typed else survey.form
        if form != survey.form and rows.has_responses(session, survey.id):
            raise Conflict("Students have answered, so the questions can no longer change.")
        if (title, form) != (survey.title, survey.form):
            survey.revision += form != survey.form
            survey.title, survey.form = title, form
            audit.record(session, staff, audit.Action.WRITE_SURVEY, title)


def delete(database: Database, staff: Staff, survey_id: str) -> None:
    with database.writing() as session:
        survey = rows.managed_survey(session, staff, survey_id)
        if rows.has_responses(session, survey.id):
            raise Conflict("A questionnaire that has responses cannot be deleted.")
        audit.record(session, staff, audit.Action.DELETE, survey.title)
        session.delete(survey)


def _typed_form(typed: Mapping[str, str]) -> Form:
    """Questions are typed one to a line, and the scale's answers with commas between them."""
    form = Form(
        items=_listed(typed["items"].splitlines()),
        scale=_listed(re.split(r"[,，、;；]", typed.get("scale", ""))),
        overall=visible(typed.get("overall", "")),
        open_questions=_listed(typed.get("open_questions", "").splitlines()),
    )
    if not 1 <= len(form.items) <= MAX_ITEMS:
        raise BadInput("Write from 1 to {limit} statements to rate.", limit=MAX_ITEMS)
    if len(form.scale) not in SCALE_POINTS or max(map(len, form.scale)) > MAX_ANSWER_CHARACTERS:
        raise BadInput(
            "A scale has from {least} to {most} short answers, with commas between them.",
            least=SCALE_POINTS[0],
            most=SCALE_POINTS[-1],
        )
    if len(form.open_questions) > MAX_OPEN_QUESTIONS:
        raise BadInput("Ask at most {limit} open questions.", limit=MAX_OPEN_QUESTIONS)
    if max(map(len, (*form.items, form.overall, *form.open_questions))) > MAX_QUESTION_CHARACTERS:
        raise BadInput("A line may have at most {limit} characters.", limit=MAX_QUESTION_CHARACTERS)
    for names in ([each.name for each in form.statements], form.scale, form.open_questions):
        folded = list(map(fold, names))
        if repeated := [name for name in names if folded.count(fold(name)) > 1]:
            raise BadInput("“{name}” is there twice. Change one of them.", name=repeated[0])
    return form


def _listed(lines: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(visible, lines)))
