"""What can be said about a questionnaire file."""

from collections.abc import Mapping
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, field_validator

from kesheng.estimators.options import Distance
from kesheng.ratings.rules import Ranking, TrimPercent, Weight, listed_weights, named_weights
from kesheng.tables.account import Use

MAX_CLUSTERS = 20
USES = (
    *(Use.ITEM, Use.REVERSED, Use.OVERALL, Use.TEACHER, Use.COURSE, Use.TERM, Use.GROUP),
    *(Use.OPEN_ANSWERS, Use.RESPONDENT, Use.QUESTION, Use.ANSWER),
    *(Use.CLASS_SIZE, Use.DEPARTMENT, Use.COURSE_KIND, Use.LEFT_OUT),
)
Weighting = Literal["equal", "stated", "rest"]


class Options(BaseModel):
    """A column is given by its heading or its number. What is left unset is found from the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    uses: Mapping[int, Use] = {}  # by the account's numbers; it overrules all that follows

    items: tuple[str, ...] = ()  # "Q1..Q9" stands for a run of columns
    group: tuple[str, ...] = ()  # in place of teacher, course and term
    teacher: str | None = None
    course: str | None = None
    term: str | None = None
    overall: str | None = None

    scale: str | None = None  # of numbers or letters: "0-10", "A-D"
    best: str | None = None  # one end of that scale: "1", "5", "A", "满意"
    points: int | None = Field(default=None, ge=2, le=11)  # how many a scale of words has
    answers: tuple[str, ...] = ()  # a scale of words, best first
    blank: tuple[str, ...] = ()  # answers that mean no answer
    reverse: tuple[str, ...] | None = None  # items worded negatively; () says that none is

    # By name, or in the items' order, or as typed: "教学态度=20,教学内容=80" or "20,80".
    weights: Weighting | Mapping[str, Weight] | tuple[Weight, ...] | None = None
    school_weights: Mapping[str, Weight] = {}  # they overrule the file's, if they fit its items
    trim_percent: TrimPercent = 0  # of each group's responses, at each end
    ranking: Ranking = Ranking()

    k: int | None = Field(default=None, ge=1, le=MAX_CLUSTERS)
    distance: Distance = "cooccurrence"
    abnormal: Literal["leave-out", "correct"] = "leave-out"
    min_group: int = Field(default=3, ge=2)

    @field_validator("weights", mode="before")
    @classmethod
    def _typed(cls, given: object) -> object:
        if not isinstance(given, str) or given in get_args(Weighting):
            return given
        return listed_weights(given) or named_weights(given)
