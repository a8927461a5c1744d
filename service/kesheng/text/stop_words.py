"""Stop words found in a corpus, since stock lists drop 不是, 没有 and 但是."""

from collections import Counter
from collections.abc import Sequence

from kesheng.text.lexicon import ROLES, Role

CANDIDATES = 30
# Character n-grams cut across the lexicon's words, so these protect any token that holds them.
NEGATING_OR_CONTRASTING = frozenset("不没无未非别但却虽")


def corpus_stop_words(documents: Sequence[Sequence[str]]) -> set[str]:
    """Find the tokens among both the most frequent and the most widespread in the documents."""
    occurrences = Counter(token for tokens in documents for token in tokens)
    spread = Counter(token for tokens in documents for token in set(tokens))
    return set(filter(_carries_no_opinion, _commonest(occurrences) & _commonest(spread)))


def _commonest(counts: Counter[str]) -> set[str]:
    return set(sorted(counts, key=lambda token: (-counts[token], token))[:CANDIDATES])


def _carries_no_opinion(token: str) -> bool:
    plays_no_part = ROLES.get(token) in (None, Role.PARTICLE, Role.FILLER)
    return plays_no_part and NEGATING_OR_CONTRASTING.isdisjoint(token)
