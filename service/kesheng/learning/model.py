"""A trained model as JSON text: weights and summary figures, with no student's row."""

import hashlib
import json
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import model_validator

from kesheng.errors import BadInput, Message
from kesheng.learning.base import ModelPart
from kesheng.learning.evaluation import Scores
from kesheng.learning.features import Feature
from kesheng.learning.outcome import Outcome
from kesheng.learning.predictor import Predictor

FORMAT, VERSION = "kesheng-outcome-model", 1
MAX_FILE_BYTES = 10_000_000
_THE_MODEL = Message.of("The model")


class Profile(ModelPart):
    """A feature among the students that a model learned from."""

    direction: int  # 1 if more went with doing better, -1 if with worse, 0 if neither clearly did
    goal: float | None  # the median of those who did well
    influence: float  # its mean effect on a prediction, whichever the sign


class Leaks(ModelPart):
    """What its trainer was warned of, and so must whoever uses it be."""

    columns: list[str]  # each may give the outcome away
    is_formula: bool  # together they do


class Model(ModelPart):
    features: list[Feature]
    profiles: list[Profile]
    predictor: Predictor
    students: int
    scores: Scores  # held out
    leaks: Leaks | None = None  # an older version did not keep them

    @property
    def outcome(self) -> Outcome:
        return self.predictor.outcome

    def to_json(self) -> str:
        content = self.model_dump(mode="json")
        document = {"format": FORMAT, "version": VERSION, "sha256": _digest(content)}
        return json.dumps(document | {"model": content}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes, name: str | Message = _THE_MODEL) -> Self:
        """Read what `to_json` wrote, or raise `BadInput`. Errors call the model `name`."""
        try:
            document = json.loads(text)
        except (ValueError, RecursionError):
            document = None
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise BadInput(
                "{name} is damaged, or is not a model from `kesheng predict train`.", name=name
            )
        if document.get("version") != VERSION:
            raise BadInput(
                "{name} was made by another version of Kesheng. Train it again.", name=name
            )
        damaged = BadInput("{name} is damaged or was edited. Train it again.", name=name)
        if document.get("sha256") != _digest(document.get("model")):
            raise damaged
        try:
            return cls.model_validate(document.get("model"))
        except (ValueError, IndexError):
            raise damaged from None

    @classmethod
    def load(cls, path: Path) -> Self:
        with path.open("rb") as file:
            return cls.from_json(file.read(MAX_FILE_BYTES), path.name)

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        # A forecast raises if the profiles, encodings and layers do not fit each other.
        if len(self.features) != len(self.profiles):
            raise ValueError("A feature lacks its profile.")
        self.predictor.forecast(np.zeros((1, len(self.profiles))))
        return self


def _digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode("ascii")).hexdigest()
