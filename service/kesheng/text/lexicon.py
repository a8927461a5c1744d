"""The part that a word plays in an opinion."""

import re
import tomllib
from enum import StrEnum, auto
from pathlib import Path


class Role(StrEnum):
    """Each is a list in lexicon.toml, which explains it."""

    PRAISE = auto()
    COMPLAINT = auto()
    MEASURE = auto()
    ASSET = auto()
    BURDEN = auto()
    EXCESS = auto()
    DEGREE = auto()
    MORE = auto()
    NEGATOR = auto()
    IDIOM = auto()
    CONTRAST = auto()
    CONCESSION = auto()
    EXPECTATION = auto()
    PAST = auto()
    OUTCOME = auto()
    ADDITION = auto()
    WISH = auto()
    WISH_END = auto()
    SAME = auto()
    QUESTION = auto()
    ELSEWHERE = auto()
    FILLER = auto()
    PARTICLE = auto()


_lists = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))
WORDS: dict[Role, list[str]] = {role: _lists[role].split() for role in Role}
ROLES: dict[str, Role] = {word: role for role, words in WORDS.items() for word in words}
FORMULAS = frozenset(_lists["formula"].split())
AMPLE, SCANT, TRYING, STRONG, MILD = (
    frozenset(_lists[name].split()) for name in ("ample", "scant", "trying", "strong", "mild")
)
CLASSROOM = re.compile("|".join(_lists["classroom"].split()))
DEFINITION = repr([(name, words.split()) for name, words in _lists.items()])
JUDGEMENTS = frozenset({Role.PRAISE, Role.COMPLAINT, Role.MEASURE})
MODIFIERS = frozenset({Role.EXCESS, Role.DEGREE, Role.NEGATOR})
# Worth restoring when a recogniser has misspelled them.
TELLING_WORDS = [word for word, role in ROLES.items() if role not in (Role.IDIOM, Role.ELSEWHERE)]
