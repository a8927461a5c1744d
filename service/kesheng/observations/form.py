"""The school's observation form, and the score that answers to it come to."""

import unicodedata
from collections.abc import Mapping

from pydantic import BaseModel

from kesheng.accounts import audit
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import Staff
from kesheng.courses.rules import may_set_rules
from kesheng.errors import BadInput, Forbidden
from kesheng.store import school_values
from kesheng.store.database import Database

MAX_LEVELS = 10
MAX_ITEMS = 40
MAX_QUESTIONS = 10
MAX_WEIGHT = 1000
MAX_CHARACTERS = 4000  # of an answer or a note
NOT_SEEN = "0"  # the other answers to an item are points, of which the worst level has 1


class Item(BaseModel):
    text: str
    weight: float | None = None  # every item has one, or none has


class ObservationForm(BaseModel):
    levels: tuple[str, ...] = ("优秀", "良好", "中等", "合格", "不合格")  # the best first
    items: tuple[Item, ...] = (
        Item(text="备课充分，按时上下课，教态得体", weight=10),
        Item(text="教学目标明确，注重价值引导", weight=10),
        Item(text="内容准确、充实，重点难点突出", weight=20),
        Item(text="思路清晰，表达清楚，节奏适当", weight=15),
        Item(text="善于提问和启发，给学生思考的时间", weight=15),
        Item(text="板书、课件等手段运用得当", weight=10),
        Item(text="学生专注，积极参与，学有所得", weight=20),
    )
    questions: tuple[str, ...] = ("主要优点", "问题与建议")

    @property
    def points(self) -> dict[str, str]:
        """Give each level's name by the answer that stands for it."""
        return {str(len(self.levels) - at): level for at, level in enumerate(self.levels)}

    @property
    def item_fields(self) -> dict[str, Item]:
        return {f"item-{number}": item for number, item in enumerate(self.items, 1)}

    @property
    def question_fields(self) -> dict[str, str]:
        return {f"question-{number}": text for number, text in enumerate(self.questions, 1)}

    def answers_in(self, typed: Mapping[str, str]) -> dict[str, str]:
        """Return only those that were sent."""
        rated = {name: typed[name] for name in self.item_fields if name in typed}
        if not set(rated.values()) <= {NOT_SEEN, *self.points}:
            raise BadInput("Choose one of the options.")
        return rated | {
            name: checked_text(typed[name]) for name in self.question_fields if name in typed
        }

    def require_finished(self, answers: Mapping[str, str]) -> None:
        for name, item in self.item_fields.items():
            if name not in answers:
                raise BadInput("Rate “{item}”, or mark it as not seen.", item=item.text)
        if not any(answers.values()):
            raise BadInput("Fill in the form first.")

    def score(self, answers: Mapping[str, str]) -> float | None:
        """It is the weighted share of the possible points, out of 100, over the rated items."""
        rated = [
            (item.weight or 1, int(answers[name]))
            for name, item in self.item_fields.items()
            if answers.get(name, NOT_SEEN) != NOT_SEEN
        ]
        possible = sum(weight for weight, _points in rated) * len(self.levels)
        return 100 * sum(weight * points for weight, points in rated) / possible if rated else None


def checked_text(typed: str) -> str:
    text = "\n".join(typed.strip().splitlines())
    if len(text) > MAX_CHARACTERS:
        raise BadInput("An answer or a note may have {limit:,} characters.", limit=MAX_CHARACTERS)
    return text


def read_form(database: Database) -> ObservationForm:
    with database.reading() as session:
        return school_values.load(session, ObservationForm)


def require_may_edit(staff: Staff) -> None:
    if not may_set_rules(staff):
        raise Forbidden("Your role does not allow this.")


def save_form(database: Database, staff: Staff, form: ObservationForm) -> None:
    """It holds for observations that begin from now on."""
    require_may_edit(staff)
    with database.writing() as session:
        if form != school_values.load(session, ObservationForm):
            school_values.save(session, form)
            audit.record(session, staff, audit.Action.EDIT_OBSERVATION_FORM)


def parse_form(levels: str, items: str, questions: str) -> ObservationForm:
    """Each has one entry a line. An item's weight follows a bar or, as Excel pastes it, a tab."""
    form = ObservationForm(
        levels=_lines(levels),
        items=tuple(map(_item, _lines(items.replace("\t", "|").replace("｜", "|")))),
        questions=_lines(questions),
    )
    if not 2 <= len(form.levels) == len(set(form.levels)) <= MAX_LEVELS:
        raise BadInput("A scale has from 2 to {limit} different levels.", limit=MAX_LEVELS)
    if not (form.items or form.questions):
        raise BadInput("The form needs an item or a question.")
    if len(form.items) > MAX_ITEMS or len(form.questions) > MAX_QUESTIONS:
        raise BadInput(
            "The form may have {items} items and {questions} questions.",
            items=MAX_ITEMS,
            questions=MAX_QUESTIONS,
        )
    unweighted = [item for item in form.items if item.weight is None]
    if 0 < len(unweighted) < len(form.items):
        raise BadInput(
            "“{item}” has no weight. Give every item one, or none.", item=unweighted[0].text
        )
    return form


def as_typed(form: ObservationForm) -> dict[str, str]:
    items = (f"{it.text} | {it.weight:g}" if it.weight else it.text for it in form.items)
    lines = {"levels": form.levels, "items": items, "questions": form.questions}
    return {name: "\n".join(each) for name, each in lines.items()}


def _lines(typed: str) -> tuple[str, ...]:
    return tuple(filter(None, (checked_name(it, required=False) for it in typed.splitlines())))


def _item(line: str) -> Item:
    text, _bar, typed = (part.strip() for part in line.partition("|"))
    if text and not typed:
        return Item(text=text)
    try:
        weight = float(unicodedata.normalize("NFKC", typed).rstrip("%分"))
    except ValueError:
        weight = 0
    if not (text and 0 < weight <= MAX_WEIGHT):
        raise BadInput(
            "Write “{line}” as the item, a bar, and a weight above 0 and up to {limit}.",
            line=line,
            limit=MAX_WEIGHT,
        )
    return Item(text=text, weight=weight)
