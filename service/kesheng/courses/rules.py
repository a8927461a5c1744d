"""The office's rules for scores and ranks. Every member of staff may read them."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, Field, ValidationError
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.courses.terms import current_term
from kesheng.errors import BadInput, Forbidden, Message
from kesheng.opinion.grade import FIRM_RESPONSE_RATE
from kesheng.ratings.rules import Ranking, TrimPercent, named_weights
from kesheng.store import school_values
from kesheng.store.database import Database

LEAST_LESSON_RATE_PERCENT = round(100 * FIRM_RESPONSE_RATE)
_NAMES = {
    "min_rate_percent": Message.of("Percent of a class that must answer for a rank"),
    "min_responses": Message.of("Responses that it needs if the class's size is unknown"),
    "within": Message.of("Who is compared with whom"),
    "weights": Message.of("Weights"),
    "trim_percent": Message.of(
        "Percent of a class's responses dropped at each end, highest and lowest"
    ),
    "min_lesson_rate_percent": Message.of(
        "Percent of a class that must answer in an average lesson for a rank"
    ),
}


class Rules(Ranking):
    """Each field has one of the same name on the page's form."""

    weights: Mapping[str, float] = {}  # of a questionnaire's items, by name
    trim_percent: TrimPercent = 0
    # Below the least, a score is provisional.
    min_lesson_rate_percent: int = Field(
        default=LEAST_LESSON_RATE_PERCENT, ge=LEAST_LESSON_RATE_PERCENT, le=100
    )

    @property
    def ranking(self) -> Ranking:
        """Return the part that is about a questionnaire's ranks."""
        return Ranking(**self.model_dump(include=set(Ranking.model_fields)))

    def as_typed(self) -> dict[str, str]:
        def typed(value: object) -> str:
            if isinstance(value, dict):
                return "\n".join(f"{name}={weight:g}" for name, weight in value.items())
            return ",".join(value) if isinstance(value, tuple) else f"{value:g}"

        return {name: typed(value) for name, value in self}


class Rulebook(BaseModel):
    """A change holds from the term in which it is made, so an earlier term keeps its rules."""

    since: dict[str, Rules] = {}  # by term

    def of_term(self, term: str) -> Rules:
        begun = [each for each in self.since if each <= term]
        return self.since[max(begun)] if begun else Rules()


def rules_of(session: Session, term: str | None = None) -> Rules:
    """Return a term's rules, or else today's."""
    return school_values.peek(session, Rulebook).of_term(term or current_term(session))


def read_rules(database: Database) -> Rules:
    with database.reading() as session:
        return rules_of(session)


def may_set_rules(staff: Staff) -> bool:
    return staff.is_office and not staff.departments


def save_rules(database: Database, staff: Staff, form: Mapping[str, Sequence[str]]) -> None:
    """A field that is blank goes back to its default, and one that is missing stays as it is."""
    if not may_set_rules(staff):
        raise Forbidden("Your role does not allow this.")
    with database.writing() as session:
        book, term = school_values.load(session, Rulebook), current_term(session)
        before = book.of_term(term)
        after = _revised(before, form)
        was, now = before.as_typed(), after.as_typed()
        if changed := [name for name in now if now[name] != was[name]]:
            earlier = {each: rules for each, rules in book.since.items() if each < term}
            school_values.save(session, Rulebook(since=earlier | {term: after}))
        for name in changed:
            change = f"{was[name] or '-'} → {now[name] or '-'}".replace("\n", ", ")
            audit.record(session, staff, audit.Action.SET_RULES, _NAMES[name], change)


def _revised(rules: Rules, form: Mapping[str, Sequence[str]]) -> Rules:
    given: dict[str, Any] = dict(rules)
    for name in given.keys() & form.keys():
        typed = [each.strip() for each in form[name] if each.strip()]
        if name == "weights":
            given[name] = named_weights("\n".join(typed))
        elif isinstance(given[name], tuple):
            given[name] = list(dict.fromkeys(typed))
        elif typed:
            given[name] = typed[0].rstrip("%％")
        else:
            del given[name]
    try:
        return Rules.model_validate(given)
    except ValidationError as error:
        typed_text = str(error.errors()[0]["input"])[:40]
        raise BadInput(
            "The setting “{typed}” is not a number that fits there.", typed=typed_text
        ) from None
