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


def digest_sections(digest: Digest) -> list[Section]:
    listed: list[tuple[str, tuple[Point, ...], Callable[[Point], str]]] = [
        (_("Strengths"), digest.strengths[:MAIN_POINTS], _label),
        (_("Problems"), digest.problems[:MAIN_POINTS], _label),
        (_("Improvements noticed"), digest.improvements, _what_got_better),
        (_("Suggestions"), digest.suggestions, _subject),
        (_("Questions"), digest.questions, _subject),
        (_("Room and equipment (not scored)"), digest.room, _subject),
    ]
    return [
        Section(heading, [(label(point), point) for point in points])
        for heading, points, label in listed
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
