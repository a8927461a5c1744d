"""What exactly a complaint is about: too fast is not too slow, nor unheard not understood."""

import re
import tomllib
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path

from kesheng.opinion.comment import Document


class Fault(Document):
    """faults.toml explains the fields."""

    aspects: tuple[str, ...]
    label: str
    label_en: str
    said: re.Pattern[str]
    denied: re.Pattern[str]
    opposite: str | None = None
    advice: str
    advice_en: str

    def applies_to(self, keys: Collection[str]) -> bool:
        return not keys or any(key in self.aspects for key in keys)


@cache
def known_faults() -> Mapping[str, Fault]:
    table = tomllib.loads(Path(__file__).with_name("faults.toml").read_text(encoding="utf-8"))
    return {key: Fault.model_validate(fault) for key, fault in table.items()}
