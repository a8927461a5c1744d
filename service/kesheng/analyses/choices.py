"""What the uploader has said about a file, in a form or in answer to a question."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from kesheng import learning, ratings
from kesheng.courses.rules import Rules
from kesheng.errors import BadInput
from kesheng.ratings.options import MAX_CLUSTERS
from kesheng.ratings.rules import TrimPercent, Within
from kesheng.tables.account import Use
from kesheng.tables.quantities import Unit, quantity_in
from kesheng.tables.rating_words import word_in

_LISTS = ("items", "group", "answers", "blank", "reverse", "features", "bad", "hidden")
_LISTED = re.compile(r"[^,，\s](?:[^,，]*[^,，\s])?")


class Question(BaseModel):
    text: str  # in Chinese
    option: str
    choices: tuple[str, ...]

    @property
    def form(self) -> Literal["text", "one", "several", "order"]:
        if not self.choices:
            return "text"
        if self.option == "answers":
            return "order"
        return "several" if self.option in _LISTS and self.option != "blank" else "one"


class Choices(BaseModel):
    """Its fields are those of `ratings.Options` and of the options of `learning`."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    sheet: str | None = None
    hidden_rows: bool = False
    uses: dict[int, Use] = {}  # by column number
    k: int | None = Field(default=None, ge=1, le=MAX_CLUSTERS)

    items: tuple[str, ...] = ()
    group: tuple[str, ...] = ()
    teacher: str | None = None
    course: str | None = None
    term: str | None = None
    overall: str | None = None
    scale: str | None = None
    best: str | None = None
    points: int | None = Field(default=None, ge=2, le=11)
    answers: tuple[str, ...] = ()
    blank: tuple[str, ...] = ()
    reverse: tuple[str, ...] | None = None
    abnormal: Literal["leave-out", "correct"] = "leave-out"
    # These overrule the school's rules:
    weights: str | None = None
    trim_percent: TrimPercent | None = None
    within: Within | Literal["school"] | None = None

    target: str | None = None
    features: tuple[str, ...] = ()
    pass_mark: float | None = None
    bad: tuple[str, ...] = ()
    hidden: tuple[int, ...] = tuple(learning.TrainOptions.hidden)
    progress: float | None = None
    repeats: Literal["first", "each"] | None = None

    def as_typed(self) -> dict[str, str]:
        """Give a form's fields for the settings that have been made."""
        made = self.model_dump(exclude_defaults=True, exclude={"uses"})
        return {
            name: ",".join(map(str, value)) if name in _LISTS else str(value)
            for name, value in made.items()
            if value != ()
        }

    def revised(self, fields: Mapping[str, str], found: Mapping[int, Use | None] = {}) -> Self:
        """Read a form, where a list is typed with commas and an empty field says nothing.

        Only what differs from `as_typed`, and from the uses that were `found`, is a change.
        """
        given, shown, uses = dict(self), self.as_typed(), dict[int, str](self.uses)
        for name in fields.keys() & given.keys() - {"uses"}:
            if not (text := fields[name].strip()):
                if name in shown:
                    del given[name]
            elif text != shown.get(name):
                given[name] = _LISTED.findall(text) if name in _LISTS else text
        for number, use in found.items():
            if (said := fields.get(f"use-{number}")) == "":
                uses.pop(number, None)
            elif said and (said != use or number in uses):
                uses[number] = said
        is_same_sheet = given.get("sheet") == self.sheet  # another numbers its columns otherwise
        return self._checked(given | {"uses": uses if is_same_sheet else {}})

    def answered(self, question: Question, answer: Sequence[str]) -> Self:
        answer, option = [each for each in answer if each.strip()], question.option
        if not answer and option != "reverse":
            raise BadInput("Answer the question first.")
        if option == "answers":
            return self._ordered(question.choices, answer)
        if option == "use":
            number, _, use = answer[0].partition("=")
            return self._checked(dict(self) | {"uses": dict[Any, str](self.uses) | {number: use}})
        if option == "blank":
            answer = [*self.blank, *answer]
        return self._checked(dict(self) | {option: answer if option in _LISTS else answer[0]})

    @property
    def scoring(self) -> str:
        """Write, for the audit log, the settings that overrule the school's rules."""
        typed = self.as_typed()
        return "; ".join(
            f"{it}={typed[it]}" for it in ("weights", "trim_percent", "within") if it in typed
        )

    def for_ratings(self, min_group: int, rules: Rules | None = None) -> ratings.Options:
        rules = rules or Rules()
        ranking = rules.ranking
        if self.within:
            within = () if self.within == "school" else (self.within,)
            ranking = ranking.model_copy(update={"within": within})
        given = self.model_dump(include=set(ratings.Options.model_fields), exclude_none=True)
        return ratings.Options(
            **{"trim_percent": rules.trim_percent} | given,
            school_weights=rules.weights,
            ranking=ranking,
            min_group=min_group,
        )

    def departs_from(self, rules: Rules) -> bool:
        """To say what the file's own weights mean is no departure, unless the school has some."""
        only_explains = self.weights in ("stated", "rest") and not rules.weights
        ranking = self.for_ratings(2, rules).ranking
        return (
            bool(self.weights and not only_explains)
            or self.trim_percent not in (None, rules.trim_percent)
            or set(ranking.within) != set(rules.within)
        )

    def for_training(self) -> learning.TrainOptions:
        return learning.TrainOptions(
            self.target,
            self.features,
            pass_mark=self.pass_mark,
            bad=self.bad,
            hidden=self.hidden,
            uses=self.uses,
            repeats=self.repeats,
        )

    def for_prediction(self) -> learning.RunOptions:
        return learning.RunOptions(self.progress, uses=self.uses, repeats=self.repeats)

    def _ordered(self, offered: Sequence[str], ranked: Sequence[str]) -> Self:
        if self.answers:
            raise BadInput(
                "A file can have one scale of unusual words. Delete the other's columns."
            )
        if len(set(ranked)) < max(2, len(ranked)):
            raise BadInput("Put two or more answers in order, each of them once.")
        left_out = [each for each in offered if each not in ranked]
        # Usual words keep their five points, even if nobody chose some of them.
        answers = () if left_out and all(map(word_in, ranked)) else ranked
        return self._checked(dict(self) | {"answers": answers, "blank": [*self.blank, *left_out]})

    @classmethod
    def _checked(cls, given: dict[str, Any]) -> Self:
        try:
            choices = cls.model_validate(given)
        except ValidationError as error:
            if error.errors()[0]["loc"][0] in (
                "uses",
                "hidden_rows",
                "abnormal",
                "repeats",
                "within",
            ):
                raise BadInput("Choose one of the options.") from None
            typed = str(error.errors()[0]["input"])[:40]
            raise BadInput(
                "The setting “{typed}” is not a number that fits there.", typed=typed
            ) from None
        choices.for_training()  # each refuses what is out of its range
        choices.for_prediction()
        choices.for_ratings(2)
        return choices

    @field_validator("progress", mode="before")
    @classmethod
    def _share(cls, typed: object) -> object:
        quantity = quantity_in(typed) if isinstance(typed, str) else None
        return typed if quantity is None or quantity.unit is Unit.MINUTES else quantity.value
