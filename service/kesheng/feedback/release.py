"""The release rule: whose comments join the next snapshot.

A score that moved just after a student tapped "send" would name that student. So figures move
only by a group, drawn at random from a larger one.
"""

from collections.abc import Mapping
from random import Random


def group_size(opinions: int, *, min_group: int, final: bool) -> int:
    """Of this many waiting respondents with an opinion, return how many to release."""
    # A whole group stays behind until the end, so that the last snapshot is no lone straggler's.
    size = opinions - (0 if final else min_group)
    return size if size >= min_group else 0


def choose_release(
    has_opinion: Mapping[str, bool], *, min_group: int, final: bool, random: Random
) -> set[str]:
    """Choose among the waiting respondents. An empty set means no new snapshot."""
    with_opinion = sorted(respondent for respondent in has_opinion if has_opinion[respondent])
    size = group_size(len(with_opinion), min_group=min_group, final=final)
    riding_along = has_opinion.keys() - with_opinion
    return set(random.sample(with_opinion, size)) | riding_along if size else set()
