"""Training, predictions and groups, as the terminal shows them."""

from collections.abc import Iterable

from kesheng.cli.output import notices, results
from kesheng.learning import Grouping, Predictions, Training
from kesheng.learning.base import Notice
from kesheng.learning.evaluation import Evaluation
from kesheng.learning.outcome import Outcome

STUDENTS_SHOWN = 40
_SCORES = {
    "mean_error": ("mean error", ".2f"),
    "accuracy": ("accuracy", ".1%"),
    "coverage": ("90% covers", ".1%"),
    "auc": ("AUC", ".3f"),
    "recall": ("recall", ".0%"),
    "precision": ("precision", ".0%"),
}


def print_training(training: Training) -> None:
    model, skipped = training.model, len(training.without_outcome)
    without = f", and {skipped:,} left out for having no result" if skipped else ""
    results.print(f"{training.file}: {model.students:,} students{without}")
    results.print(f"At risk means: {_bad(model.outcome)}")
    results.print(f"Features: {', '.join(feature.name for feature in model.features)}")
    if training.left_out:
        results.print(f"Not used: {', '.join(training.left_out)}")
    _print_scores("Held out, same classes", training.same_class)
    if training.other_classes:
        _print_scores("Held out, other classes", training.other_classes)
    results.print(f"\nModel saved: {model.predictor.method}", style="bold")


def print_predictions(run: Predictions) -> None:
    listed = run.at_risk()
    results.print(f"Features: {', '.join(feature.name for feature in run.model.features)}")
    results.print(
        f"{len(listed):,} of {len(run.predictions):,} students are at risk "
        f"({_bad(run.model.outcome)})",
        style="bold",
    )
    for each in listed[:STUDENTS_SHOWN]:
        interval = " ({} to {})".format(*each.interval) if each.interval else ""
        reasons = ", ".join(f"{name} {value}" for name, value, effect in each.drivers if effect < 0)
        results.print(f"{each.risk:4.0%}  {each.student.label}  {each.value}{interval}  {reasons}")
    if len(listed) > STUDENTS_SHOWN:
        results.print(f"... and {len(listed) - STUDENTS_SHOWN:,} more, in the workbook and --json.")
    if lacking := [each.student.label for each in run.predictions if run.lacks_records(each)]:
        results.print(f"Mostly blank, so worth asking about: {', '.join(lacking[:STUDENTS_SHOWN])}")
    if run.grouping:
        print_grouping(run.grouping)


def print_grouping(grouping: Grouping) -> None:
    results.print(f"\n{len(grouping.groups)} groups by behaviour", style="bold")
    for group in grouping.groups:
        results.print(f"{group.size:6,}  {group.name}  {group.traits}")
    for each in grouping.unusual[:STUDENTS_SHOWN]:
        label = grouping.students[each.student].label
        results.print(f"Unusual: {label}  {each.feature} {each.value} (median {each.class_median})")


def print_warnings(warnings: Iterable[Notice]) -> None:
    for each in warnings:
        notices.print(f"Warning: {each.english}", style="yellow")


def _print_scores(heading: str, evaluation: Evaluation) -> None:
    shown = {
        name: how for name, how in _SCORES.items() if getattr(evaluation.scores, name) is not None
    }
    labels = "".join(f"{label:>12}" for label, _ in shown.values())
    results.print(f"\n{heading:24}{labels}", style="bold")
    for method, scores in evaluation.by_name().items():
        figures = (
            "-" if (value := getattr(scores, name)) is None else format(value, spec)
            for name, (_, spec) in shown.items()
        )
        results.print(f"{method:24}{''.join(f'{figure:>12}' for figure in figures)}")


def _bad(outcome: Outcome) -> str:
    if outcome.kind == "mark":
        return f"{outcome.name} under {outcome.pass_mark:g}"
    return f"{outcome.name} is {' or '.join(each.name for each in outcome.levels if each.is_bad)}"
