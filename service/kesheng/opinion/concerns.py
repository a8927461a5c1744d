"""Comments that a person must look at before the teacher does."""

from kesheng.opinion.reader import bundled_reader
from kesheng.opinion.topics import Concern


def find_concerns(text: str) -> tuple[Concern, ...]:
    """The reasons, if any, why a person should read this comment, in the order of `CONCERNS`."""
    return bundled_reader().read(text).concerns
