"""A questionnaire's analysis, as the terminal shows it."""

from collections.abc import Sequence

from kesheng.cli.output import results
from kesheng.ratings import Analysis, GroupResult, OwnResults
from kesheng.ratings.phrases import by_scale
from kesheng.ratings.results import Clustering, Grading, Item

GROUPS_SHOWN = 40
LINES_SHOWN = 12


def print_analysis(analysis: Analysis) -> None:
    reading = analysis.reading
    results.print(f"{reading.file}\nResponses: {analysis.responses:,}")
    _print_items(reading.items)
    grouping = f"by {', '.join(reading.group)}" if reading.group else "see --group"
    results.print(f"Groups: {len(analysis.groups):,} ({grouping})")
    if reading.left_out:
        results.print(f"Not used: {', '.join(reading.left_out)}")

    lines = [str(flag.line) for flag in analysis.flags[:LINES_SHOWN]]
    lines += ["..."] * (len(analysis.flags) > LINES_SHOWN)
    where = f" (lines {', '.join(lines)}), still counted in the scores" if lines else ""
    results.print(f"Abnormal: {len(analysis.abnormal):,}{where}")
    results.print(f"One answer throughout: {len(analysis.uniform):,}")

    results.print(f"\nScore {analysis.score:.1f} of 100", style="bold")
    for each in analysis.indicators:
        weakest = "  (weakest)" * (each.name == analysis.weakest)
        results.print(f"{each.score:6.1f}  mean {each.mean:.2f}  {each.name}{weakest}")
    _print_clusters("Responses", analysis)
    for heading, standings in (("Teachers", analysis.teachers), ("Courses", analysis.courses)):
        if standings and standings.clustering:
            _print_clusters(heading, standings.clustering)
    if analysis.grading:
        _print_grading(analysis.grading)
    _print_groups(analysis.groups)


def print_own(own: OwnResults) -> None:
    results.print(f"Items: {'、'.join(own.items)}")
    _print_groups(own.terms)
    if len(own.classes) > len(own.terms):
        _print_groups(own.classes)


def _print_items(items: list[Item]) -> None:
    for names, best, worst, span, _ in by_scale(items):
        results.print(f"Items: {names}\n  best {best}, worst {worst}, counted as {span}")


def _print_clusters(heading: str, clustering: Clustering) -> None:
    results.print(
        f"\n{heading}: {clustering.k} clusters (elbow at {clustering.elbow})", style="bold"
    )
    total = sum(each.size for each in clustering.clusters)
    for each in clustering.clusters:
        mode = " ".join(f"{point:g}" for point in each.mode)
        trend = f", {each.trend}" if each.trend else ""
        results.print(f"{each.score:6.1f}  {each.name}  {each.size / total:.0%}{trend}  ({mode})")


def _print_grading(grading: Grading) -> None:
    results.print(
        f"\nOverall grade: {grading.accuracy:.0%} right when held out "
        f"(unweighted {grading.unweighted_accuracy:.0%}, "
        f"guessing {grading.commonest_accuracy:.0%})",
        style="bold",
    )
    for item, share in grading.weights.items():
        results.print(f"{share:6.0%}  {item}")


def _print_groups(groups: Sequence[GroupResult]) -> None:
    results.print("\n score   95% interval  cleaned      place  responses", style="bold")
    for each in groups[:GROUPS_SHOWN]:
        figures = "withheld: too few responses"
        if each.interval:
            cleaned = "" if each.cleaned_score is None else f"{each.cleaned_score:.1f}"
            place = f"{each.place.rank} of {each.place.of}" if each.place else ""
            low, high = each.interval
            figures = f"{each.score:6.1f}  {low:5.1f} - {high:5.1f}  {cleaned:>7}  {place:>9}"
        results.print(f"{figures:41}  {each.count:9,}  {each.name}")
    if len(groups) > GROUPS_SHOWN:
        results.print(f"... and {len(groups) - GROUPS_SHOWN:,} more: see the workbook or --json.")
