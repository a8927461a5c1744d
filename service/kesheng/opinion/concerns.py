"""Find the comments that a person must look at before the teacher does."""

from kesheng.opinion.reader import bundled_reader
from kesheng.opinion.topics import Concern


def find_concerns(text: str) -> tuple[Concern, ...]:
    """Return the reasons, if any, why a person should read a comment, in `CONCERNS`'s order."""
    return bundled_reader().read(text).concerns
