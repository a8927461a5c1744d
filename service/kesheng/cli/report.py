"""Comments and scores, as the terminal shows them."""

from rich.text import Text

from kesheng.cli.output import results
from kesheng.opinion.comment import Comment
from kesheng.opinion.grade import Summary

COLOURS = {"positive": "green", "negative": "red", "mixed": "yellow", "neutral": "dim"}


def print_comment(comment: Comment) -> None:
    # A line break or an escape code in a comment must not pass for our own output.
    text = Text("".join(char if char.isprintable() else " " for char in comment.text))
    for words in comment.evidence:
        text.stylize("green" if words.weight > 0 else "red", words.start, words.end)
    label = (f"{comment.sentiment:<8} {comment.polarity:+.2f}  ", COLOURS[comment.sentiment])
    results.print(Text.assemble(label, text))


def print_summary(summary: Summary) -> None:
    counts = ", ".join(f"{count} {sentiment}" for sentiment, count in summary.sentiment)
    results.print(f"\nComments: {summary.count} ({counts})")
    if summary.interval is None:
        results.print("No score: no comment gives an opinion of the teaching.")
        return
    low, high = summary.interval
    results.print(
        f"Score {summary.score:.1f} (95% interval {low:.0f}-{high:.0f}), grade {summary.grade}",
        style="bold",
    )
