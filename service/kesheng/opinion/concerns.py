"""Comments that a person must look at before the teacher does."""

import re
from typing import Literal

from kesheng.text.normalize import normalize

Concern = Literal["harassment", "discrimination", "self_harm", "abuse"]

_PATTERNS: dict[Concern, re.Pattern[str]] = {
    "harassment": re.compile("性骚扰|霸凌|猥亵|动手动脚|威胁我|辱骂|体罚"),
    "discrimination": re.compile("(?<![不反])歧视|重男轻女|地域黑"),
    "self_harm": re.compile("想自杀|不想活|自残|割腕|活着没意思"),
    "abuse": re.compile("傻逼|脑残|去死|他妈的|滚蛋"),
}


def find_concerns(text: str) -> tuple[Concern, ...]:
    """The reasons, if any, why a person should read this comment."""
    folded = normalize(text)
    return tuple(concern for concern, pattern in _PATTERNS.items() if pattern.search(folded))
