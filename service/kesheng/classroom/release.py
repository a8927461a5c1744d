"""The release rule: whose comments join the next snapshot.

A score that moved just after a student tapped "send" would name that student. So figures move
only by a group, drawn at random from a larger one.
"""

from collections.abc import Mapping
from random import Random


def choose_release(
    has_opinion: Mapping[str, bool], *, min_group: int, final: bool, random: Random
) -> set[str]:
    """Choose among the waiting respondents. An empty set means no new snapshot."""
    with_opinion = sorted(respondent for respondent in has_opinion if has_opinion[respondent])
    # A whole group stays behind until the end, so that the last snapshot is no lone straggler's.
    group_size = len(with_opinion) - (0 if final else min_group)
    if group_size < min_group:
        return set()
    riding_along = has_opinion.keys() - with_opinion
    return set(random.sample(with_opinion, group_size)) | riding_along
