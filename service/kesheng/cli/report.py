"""Comments and scores, as the terminal shows them."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from kesheng.classroom.documents import Group
from kesheng.cli.output import results
from kesheng.opinion.comment import Comment
from kesheng.opinion.digest import Digest, Point
from kesheng.opinion.grade import FIRM_OPINIONS, Summary

COLOURS = {"positive": "green", "negative": "red", "mixed": "yellow", "neutral": "dim"}
POINTS_SHOWN = 3


def print_comment(comment: Comment) -> None:
    text = Text(_one_line(comment.text))
    for words in comment.evidence:
        text.stylize("green" if words.weight > 0 else "red", words.start, words.end)
    label = (f"{comment.sentiment:<8} {comment.polarity:+.2f}  ", COLOURS[comment.sentiment])
    results.print(Text.assemble(label, text))


def print_summary(summary: Summary) -> None:
    counts = ", ".join(f"{count} {sentiment}" for sentiment, count in summary.sentiment)
    results.print(f"\nComments: {summary.count} ({counts})")
    if summary.interval is None or summary.grade_probabilities is None:
        results.print("No score: no comment gives an opinion of the teaching.")
        return
    low, high = summary.interval
    results.print(
        f"Score {summary.score:.1f} (95% interval {low:.0f}-{high:.0f}), grade {summary.grade}",
        style="bold",
    )
    chances = (f"{grade} {chance:.0%}" for grade, chance in summary.grade_probabilities.items())
    results.print(f"Had everyone spoken: {', '.join(chances)}")
    if summary.provisional:
        results.print(f"This is provisional: it rests on fewer than {FIRM_OPINIONS} opinions.")


def print_digest(digest: Digest) -> None:
    if digest.respondents < 2:  # it would only repeat the comment
        return
    if digest.changes:
        results.print("\nNext time", style="bold")
    for change in digest.changes:
        results.print(f"{_describe(change)}\n       {change.advice_en}")
    for heading, points in [
        ("Strengths", digest.strengths),
        ("Problems", digest.problems),
        ("Suggestions", digest.suggestions),
        ("Questions", digest.questions),
        ("Room and equipment (not scored)", digest.room),
    ]:
        if points:
            results.print(f"\n{heading}", style="bold")
        for point in points[:POINTS_SHOWN]:
            results.print(_describe(point))


def print_concerns(comments: Sequence[Comment]) -> None:
    flagged = [comment for comment in comments if comment.concerns]
    if flagged:
        results.print("\nFor a person to read", style="bold red")
    for comment in flagged:
        results.print(f"  {', '.join(comment.concerns)}: {_one_line(comment.text)}")


def print_groups(groups: Sequence[Group]) -> None:
    if not groups:
        return
    table = Table("Rank", "Name", "Opinions", "Score", "Interval", "Grade", "To change", box=None)
    for group in groups:
        summary = group.summary
        table.add_row(
            str(group.rank or "-"),
            _one_line(group.name or "(blank)"),
            str(summary.opinions),
            "-" if summary.score is None else f"{summary.score:.1f}",
            "{:.0f}-{:.0f}".format(*summary.interval) if summary.interval else "-",
            f"{summary.grade}{'*' if summary.provisional else ''}" if summary.grade else "-",
            "; ".join(change.label_en for change in group.digest.changes),
        )
    results.print(table, soft_wrap=False)
    if any(group.summary.provisional and group.summary.grade for group in groups):
        results.print(f"* Provisional, with fewer than {FIRM_OPINIONS} opinions, so not ranked.")


def _describe(point: Point) -> str:
    return f"{point.count:5}  {point.label_en}: {_one_line(' / '.join(point.quotes))}"


def _one_line(text: str) -> str:
    """A line break or an escape code in a comment must not pass for our own output."""
    return "".join(character if character.isprintable() else " " for character in text)
