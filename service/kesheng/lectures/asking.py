"""Find the questions in a passage by their wording, since recognisers write few question marks.

Cues propose clauses, and two logistic regressions say whether each asks, and whether it is open.
"""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from kesheng.lectures.question_cues import TAG, Clause, clauses_of, features, may_ask

Kind = Literal["open", "closed"]

BUNDLED_WEIGHTS = Path(__file__).with_name("bundled") / "questions.json"
_MIN_LOG_ODDS = 0.2  # where precision and recall nearly meet in cross-validation
_MAX_LEAD_IN_CHARACTERS = 30
_CLASS = "大家|同学们?|你们?|各位"
# These finish the question before them: its other half, or a word to the class.
_OTHER_HALF = re.compile("还是(?!要|得|那|刚才|以|先)|或者")
_PROMPT = re.compile(
    f"(?:{_CLASS}|[那好来给先再都]|可以|仔细)*"
    "(?:想一?想?|思考|考虑|猜一?猜?|回[忆想]|算一?算?|讨论)一?[下看]?[啊吧]?"
)
_FOLLOW_UP = re.compile(
    f"(?:{_CLASS}|[有没人谁还])*"
    "(?:知道|记得|认得|印象|[找看]到|[看算]出来)[了的]?[吗不没]?有?[啊呀]?"
)
# This only turns to the class, and leaves the question to the next clause.
_OPENING = re.compile(
    "(?:有没有(?:想|考虑|注意|发现)[过到]?|知不知道|记不记得|告诉我|[谁你].{0,3}说(?:说看?|一下)?)$"
)


class Asked(NamedTuple):
    start: int
    end: int
    kind: Kind


class Weights(NamedTuple):
    """Each maps a feature to what it adds to the log-odds."""

    asks: Mapping[str, float]
    is_open: Mapping[str, float]


@cache
def bundled_weights() -> Weights:
    return Weights(**json.loads(BUNDLED_WEIGHTS.read_text(encoding="utf-8")))


def find_questions(
    text: str, pauses: Sequence[int] = (), weights: Weights | None = None
) -> list[Asked]:
    """Return the place of each question, with the clauses that lead up to it.

    `pauses` are the places in the text at which the speaker paused.
    """
    clauses = clauses_of(text, pauses)
    found: list[Asked] = []
    lead_in: list[int] = []
    for index, clause in enumerate(clauses):
        lead_in = [at for at in lead_in if clause.start - at <= _MAX_LEAD_IN_CHARACTERS]
        lead_in.append(clause.start)
        follows_one = bool(found) and found[-1].end == clauses[index - 1].end
        if follows_one and _continues(clause.words):
            found[-1] = found[-1]._replace(end=clause.end)
        elif kind := _kind(clauses, index, weights or bundled_weights()):
            is_opened = follows_one and _OPENING.search(clauses[index - 1].words)
            found.append(Asked(found.pop().start if is_opened else lead_in[0], clause.end, kind))
        elif clause.mark not in ("。", "！", "；", "？") and not TAG.fullmatch(clause.words):
            continue
        lead_in = []
    return found


def written_out(words: str) -> str:
    """End a question that was found with its mark, and without a last 想一想."""
    *earlier, last = clauses_of(words)
    if earlier and _PROMPT.fullmatch(last.words):
        words = words[: earlier[-1].end]
    return f"{words.strip()}？"


def _kind(clauses: Sequence[Clause], index: int, weights: Weights) -> Kind | None:
    if not may_ask(clauses[index]):
        return None
    seen = features(clauses, index)
    if sum(weights.asks.get(each, 0) for each in seen) < _MIN_LOG_ODDS:
        return None
    return "open" if sum(weights.is_open.get(each, 0) for each in seen) > 0 else "closed"


def _continues(words: str) -> bool:
    return bool(_OTHER_HALF.match(words) or _PROMPT.fullmatch(words) or _FOLLOW_UP.fullmatch(words))
