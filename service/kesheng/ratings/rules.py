"""What a school's rules may say of a questionnaire's score and rank."""

import re
import unicodedata
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from kesheng.errors import BadInput

MAX_TRIM_PERCENT = 25
_MAX_WEIGHTS_CHARACTERS = 10_000
_NUMBER = r"(\d{1,6}(?:\.\d{1,6})?)\s*[%％分]?"
_BETWEEN = r"[,，、;；\s]"
_NAMED = re.compile(rf"([^\n]+?)\s*[=＝:：]\s*{_NUMBER}(?:{_BETWEEN}+|$)")

Within = Literal["department", "kind", "size"]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
TrimPercent = Annotated[float, Field(ge=0, le=MAX_TRIM_PERCENT)]


class Ranking(BaseModel):
    """It says which groups are ranked, and among whom."""

    model_config = ConfigDict(frozen=True)

    min_rate_percent: int = Field(default=50, ge=0, le=100)
    min_responses: int = Field(default=10, ge=0, le=1000)  # where the class's size is unknown
    within: tuple[Within, ...] = ("kind",)  # peers are alike in all of these


def named_weights(typed: str) -> dict[str, float]:
    """Read 教学态度=20, 教学内容=30, with commas or on lines of their own."""
    if len(typed) > _MAX_WEIGHTS_CHARACTERS:
        raise BadInput("The weights are too long.")
    weights: dict[str, float] = {}
    rest = typed.strip()
    while rest:
        found = _NAMED.match(rest)
        if found is None or found[1] in weights:
            raise BadInput(
                "“{typed}” is not a weight. Write each item once, as in 教学态度=20.",
                typed=rest.splitlines()[0][:40],
            )
        weights[found[1]], rest = float(found[2]), rest[found.end() :]
    if weights and not any(weights.values()):
        raise BadInput("At least one weight must be above 0.")
    return weights


def listed_weights(typed: str) -> tuple[float, ...]:
    """Read 20,30,50. Anything else gives none."""
    parts = re.split(f"{_BETWEEN}+", unicodedata.normalize("NFKC", typed).strip())
    found = [re.fullmatch(_NUMBER, part) for part in parts]
    return tuple(float(each[1]) for each in found if each) if all(found) else ()
