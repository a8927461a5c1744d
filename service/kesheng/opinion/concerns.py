"""Comments that a person must look at before the teacher does."""

from functools import cache
from typing import Literal, get_args

from kesheng.opinion.concern_model import ConcernModel
from kesheng.opinion.concern_rules import Rulebook

Concern = Literal["harassment", "discrimination", "self_harm", "abuse"]
CONCERNS: tuple[Concern, ...] = get_args(Concern)


def find_concerns(text: str) -> tuple[Concern, ...]:
    """The reasons, if any, why a person should read this comment, in the order of `CONCERNS`."""
    rules, model = _finders()
    plain = rules.respell(text)
    found = set(rules.search(plain))
    if found <= {"abuse"}:  # a report of harm may well swear
        found.update(model.search(plain))
    return tuple(filter(found.__contains__, CONCERNS))


@cache
def _finders() -> tuple[Rulebook, ConcernModel]:
    return Rulebook(CONCERNS), ConcernModel.load()
