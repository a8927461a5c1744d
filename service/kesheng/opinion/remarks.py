"""Cut a comment into the points that it makes, each a whole thought that can be quoted."""

from collections.abc import Collection, Iterator, Sequence
from itertools import dropwhile, groupby, product

import numpy as np

from kesheng.estimators.arrays import Floats
from kesheng.opinion.aspects import Aspects
from kesheng.opinion.blend import Chances
from kesheng.opinion.comment import Remark
from kesheng.opinion.topics import (
    ASPECT_OF,
    FAULTING,
    FAULTS,
    KINDS,
    KNOWN_ASPECTS,
    NOTHING,
    PRAISING,
    QUESTION_TOPICS,
    QUESTIONS,
    ROOM,
    SIGN_OF,
    TOPICS,
)
from kesheng.text.clauses import OPENERS, Clause
from kesheng.text.lexicon import Role
from kesheng.text.words import Word

# What a new remark must gain, in log-probability summed over its characters.
COST_BETWEEN_CLAUSES = 15.0
COST_WITHIN_A_CLAUSE = 25.0
SECOND_ASPECT_SHARE = 0.35

_STATES = [
    (NOTHING, NOTHING),
    *product(PRAISING + FAULTING, ASPECT_OF),
    *product(["question"], QUESTION_TOPICS),
]
_KIND_OF_STATE = np.array([KINDS.index(kind) for kind, _ in _STATES])
_TOPIC_OF_STATE = np.array([TOPICS.index(topic) for _, topic in _STATES])
_SIGN_OF_KIND = np.array(list(SIGN_OF.values()))
_SIGN_OF_STATE = _SIGN_OF_KIND[_KIND_OF_STATE]
_ASPECTS = (*KNOWN_ASPECTS, None)
_IN_ASPECT = np.array([[ASPECT_OF.get(topic, "") == each for topic in TOPICS] for each in _ASPECTS])
_LEAD_IN = OPENERS | {Role.FILLER}


def find_remarks(
    words: Sequence[Word],
    clauses: Sequence[Clause],
    chances: Chances,
    signs: Collection[int],
    aspects: Aspects,
) -> Iterator[Remark]:
    """`signs` has 1 if the comment praises and -1 if it faults. Each gets at least one remark."""
    weights = np.array([len(word.text) if _is_spoken(word) else 0 for word in words])
    scores = chances.kinds[:, _KIND_OF_STATE] + chances.topics[:, _TOPIC_OF_STATE]
    scores = _held_to(signs, scores * weights[:, None], chances.kinds, weights)
    edges = {at for each in clauses for at in (each.words[0].start, each.words[-1].end)}
    costs = [COST_BETWEEN_CLAUSES if w.start in edges else COST_WITHIN_A_CLAUSE for w in words]
    path = _best_path(scores, costs)
    for state, run in groupby(np.flatnonzero(weights).tolist(), path.__getitem__):
        (kind, topic), places = _STATES[state], list(run)
        if kind == NOTHING:
            continue
        # A quote stands better without its 嗯 or 但是.
        first = next(dropwhile(lambda at: words[at].role in _LEAD_IN, places), places[0])
        said, share = words[first : places[-1] + 1], weights[places] / weights[places].sum()
        keys: tuple[str, ...] = ()
        if kind != "question":
            found, topic = _subject(share @ np.exp(chances.topics[places]))
            keys = aspects.of_remark("".join(word.text for word in said), found)
        alike = SIGN_OF[kind] == _SIGN_OF_KIND
        yield Remark(
            start=said[0].start,
            end=said[-1].end,
            kind=kind,
            topic=topic if topic in QUESTIONS or topic in FAULTS else None,
            aspects=keys,
            confidence=min(share @ np.exp(chances.kinds[places]) @ alike, 1.0),
        )


def _is_spoken(word: Word) -> bool:
    """Punctuation belongs to no remark, apart from a question mark or a face."""
    return word.text.isalnum() or word.role not in (None, Role.FILLER)


def _held_to(signs: Collection[int], scores: Floats, kinds: Floats, weights: np.ndarray) -> Floats:
    """Rule out an opinion that the comment lacks, and tie any other to its likeliest word."""
    for sign in {1, -1}.difference(signs):
        # Its words then say nothing, and do not turn into the opposite opinion.
        scores[:, 0] = np.maximum(scores[:, 0], scores[:, sign == _SIGN_OF_STATE].max(axis=1))
        scores[:, sign == _SIGN_OF_STATE] = -np.inf
    is_free = weights > 0
    for sign in sorted(signs)[: is_free.sum()]:
        likeliest = np.where(is_free, kinds[:, sign == _SIGN_OF_KIND].max(axis=1), -np.inf).argmax()
        scores[likeliest, sign != _SIGN_OF_STATE] = -np.inf
        is_free[likeliest] = False
    return scores


def _best_path(scores: Floats, costs: Sequence[float]) -> list[int]:
    """Find each word's state by Viterbi's method, where a change before a word has that cost."""
    totals, choices = scores[0], []
    for row, cost in zip(scores[1:], costs[1:], strict=True):
        best = int(totals.argmax())
        changed = totals[best] - cost
        choices.append((best, totals < changed))
        totals = np.maximum(totals, changed) + row
    path = [int(totals.argmax())]
    for best, has_changed in reversed(choices):
        path.append(best if has_changed[path[-1]] else path[-1])
    return path[::-1]


def _subject(by_topic: Floats) -> tuple[list[str], str]:
    """Return the one or two likeliest aspects, and the likeliest topic of the first."""
    by_aspect = _IN_ASPECT @ by_topic
    first, second = np.argsort(-by_aspect)[:2]
    is_shared = by_aspect[second] > SECOND_ASPECT_SHARE * by_aspect.sum()
    aspects = [_ASPECTS[at] for at in (first, second)[: 1 + is_shared]]
    # What comes of the room is not the teacher's doing, nor the other way about.
    if ROOM in aspects:
        del aspects[1:]
    return list(filter(None, aspects)), TOPICS[(by_topic * _IN_ASPECT[first]).argmax()]
