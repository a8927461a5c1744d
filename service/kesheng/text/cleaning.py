"""The published cleaning of training comments. It drops 太差了, so live reading never uses it."""

from collections.abc import Iterable

from kesheng.text.segmenters import segment

MIN_DISTINCT_WORDS = 3
MAX_SINGLE_CHARACTER_SHARE = 0.8


def survives_cleaning(texts: Iterable[str]) -> list[bool]:
    """Tell for each text whether it is the first of its wording and has enough real words."""
    seen: set[str] = set()
    kept = []
    for words in map(segment, texts):
        wording = "".join(words)
        kept.append(
            wording not in seen
            and len(set(words)) >= MIN_DISTINCT_WORDS
            and sum(len(word) == 1 for word in words) <= MAX_SINGLE_CHARACTER_SHARE * len(words)
        )
        seen.add(wording)
    return kept
