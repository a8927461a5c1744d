"""A digest's lists of points, worded in the reader's language for pages and sheets."""

from collections.abc import Callable
from typing import NamedTuple

from kesheng.feedback.documents import has_subject
from kesheng.opinion.digest import Digest, Point
from kesheng.web.language import _, in_language

MAIN_POINTS = 3  # of the strengths, and of the problems


class Section(NamedTuple):
    heading: str
    points: list[tuple[str, Point]]  # each with its label, which may be empty
    takes_replies: bool  # praise needs none


def digest_sections(digest: Digest) -> list[Section]:
    listed: list[tuple[str, tuple[Point, ...], Callable[[Point], str], bool]] = [
        (_("Strengths"), digest.strengths[:MAIN_POINTS], _label, False),
        (_("Problems"), digest.problems[:MAIN_POINTS], _label, True),
        (_("Improvements noticed"), digest.improvements, _what_got_better, False),
        (_("Suggestions"), digest.suggestions, _subject, True),
        (_("Questions"), digest.questions, _subject, True),
        (_("Room and equipment (not scored)"), digest.room, _subject, True),
    ]
    return [
        Section(heading, [(label(it), it) for it in points], takes_replies)
        for heading, points, label, takes_replies in listed
        if points
    ]


def _label(point: Point) -> str:
    return in_language(point, "label")


def _subject(point: Point) -> str:
    return _label(point) if has_subject(point) else ""


def _what_got_better(point: Point) -> str:
    """The label names the old fault, and alone it would read as a complaint."""
    if not has_subject(point):
        return _("Better in general")
    return _("“%(label)s” has got better") % {"label": _label(point)}
