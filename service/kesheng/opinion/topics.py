"""List the kinds of remark, and the things that a remark can be about."""

import tomllib
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel

RemarkKind = Literal["praise", "improvement", "complaint", "suggestion", "question"]
Concern = Literal["harassment", "discrimination", "self_harm", "misconduct", "danger", "abuse"]


class Topic(BaseModel, frozen=True, extra="forbid"):
    """A fault or a question, whose fields topics.toml explains."""

    label: str
    label_en: str
    aspect: str | None = None
    opposite: str | None = None
    much_like: tuple[str, ...] = ()
    for_office: bool = False
    advice: str = ""
    advice_en: str = ""


_LISTED = tomllib.loads(Path(__file__).with_name("topics.toml").read_text(encoding="utf-8"))
FAULTS = {key: Topic(**fields) for key, fields in _LISTED["faults"].items()}
QUESTIONS = {key: Topic(**fields) for key, fields in _LISTED["questions"].items()}
CONCERNS: tuple[Concern, ...] = get_args(Concern)

NOTHING = "nothing"  # the kind and the topic of words that hold no opinion and no question
GENERAL, ROOM = "general", "room"
KNOWN_ASPECTS = (
    *("content", "clarity", "pace", "interaction", "attitude"),
    *("workload", "guidance", "gain", "values", ROOM),
)
# An aspect is the topic of whatever none of its faults covers.
ASPECT_OF: dict[str, str | None] = {
    GENERAL: None,
    **{key: key for key in KNOWN_ASPECTS},
    **{key: fault.aspect for key, fault in FAULTS.items()},
}
QUESTION_TOPICS = ("subject", "other", *QUESTIONS)

# The models' outputs come in these orders.
KINDS: tuple[str, ...] = (NOTHING, *get_args(RemarkKind))
TOPICS: tuple[str, ...] = (NOTHING, *ASPECT_OF, *QUESTION_TOPICS, *CONCERNS)
PRAISING: tuple[RemarkKind, ...] = ("praise", "improvement")
FAULTING: tuple[RemarkKind, ...] = ("complaint", "suggestion")
SIGN_OF: dict[str, int] = {kind: (kind in PRAISING) - (kind in FAULTING) for kind in KINDS}
