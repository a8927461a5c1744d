"""Which way a word points before any negator turns it: 1 for good, -1 for bad, 0 for neither."""

from collections.abc import Sequence

from kesheng.text.lexicon import AMPLE, SCANT, TRYING, Role
from kesheng.text.words import Word

# Of a thing that there can be much or little of.
WORTH: dict[Role | None, int] = {Role.PRAISE: 1, Role.ASSET: 1, Role.COMPLAINT: -1, Role.BURDEN: -1}
SUBJECT_REACH_WORDS = 5


def valence(words: Sequence[Word], index: int) -> int:
    word = words[index]
    if word.role is not Role.MEASURE:
        return WORTH.get(word.role, 0)
    in_excess = index > 0 and words[index - 1].role is Role.EXCESS
    amount = (word.text in AMPLE) - (word.text in SCANT)
    if amount and (subject := subject_of(words, index)) is not None:
        role = words[subject].role
        # There can be too many examples, but not too much gained.
        if not in_excess or role in (Role.PRAISE, Role.COMPLAINT):
            return amount * WORTH[role]
    return -1 if in_excess or word.text in TRYING else 0


def subject_of(words: Sequence[Word], index: int) -> int | None:
    """The thing that a word such as 多 or 没有 comes after: 废话 in 废话一句都没有."""
    for earlier in range(index - 1, max(index - SUBJECT_REACH_WORDS, 0) - 1, -1):
        if words[earlier].role in WORTH:
            return earlier
    return None
