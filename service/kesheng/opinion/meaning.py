"""Group the answers to a question by what they mean, and label the groups."""

from collections.abc import Sequence

from kesheng.opinion.quotes import Mention, group_alike
from kesheng.opinion.reader import OpinionReader
from kesheng.text.normalize import normalize

MAX_LABEL_CHARACTERS = 14


def group_by_meaning(question: str, texts: Sequence[str], reader: OpinionReader) -> list[list[int]]:
    """Partition the texts' indices, the largest group first and its most typical member first."""
    order = sorted(range(len(texts)), key=texts.__getitem__)
    groups = group_alike(Mention(n, texts[n], normalize(texts[n]), 1.0) for n in order)
    return [[each.respondent for each in group] for group in sorted(groups, key=len, reverse=True)]


def label_groups(question: str, groups: Sequence[Sequence[str]]) -> list[str]:
    """Name each group in its own words."""
    return [group[0][:MAX_LABEL_CHARACTERS] for group in groups]
