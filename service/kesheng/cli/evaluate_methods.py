"""`kesheng evaluate comments` and `ratings`: the published method beside its alternatives."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

from kesheng.cli.analyses import split_list
from kesheng.cli.labelled_options import labelled_options, read_rows
from kesheng.cli.options import EXISTING_FILE, FILE, sheet_option
from kesheng.cli.output import json_option, notices, print_json, results
from kesheng.opinion.study import protocol, tasks
from kesheng.tables import read_table
from kesheng.tables.answers import read_answers

PLOT_FORMATS = (".png", ".svg", ".pdf")


def _check_plot(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    """Fail now, not after minutes of work."""
    if path and path.suffix.lower() not in PLOT_FORMATS:
        raise click.BadParameter(f"its name must end in {', '.join(PLOT_FORMATS)}.")
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}.")
    return path


draws_option = partial(
    click.option,
    "--draws",
    type=click.IntRange(min=2),
    show_default=True,
    help="How often to draw 240 training and 80 test rows.",
)
max_rows_option = click.option(
    "--max-rows",
    type=click.IntRange(min=protocol.TRAIN_ROWS + protocol.TEST_ROWS),
    default=10_000,
    show_default=True,
    help="A larger file is sampled down to this.",
)
plot_option = click.option(
    "--plot",
    type=FILE,
    callback=_check_plot,
    help="Draw the results in this .png, .svg or .pdf file.",
)


@click.command()
@click.argument("file", type=EXISTING_FILE)
@labelled_options
@draws_option(default=20)
@max_rows_option
@plot_option
@json_option
def comments(
    file: Path, draws: int, max_rows: int, plot: Path | None, as_json: bool, **reading: Any
) -> None:
    """Compare classifiers, segmenters and representations.

    Each learns to tell FILE's positive comments from its negative ones. At most half of
    --max-rows are taken from either side.
    """
    task = tasks.comments_task(read_rows([file], **reading), max_rows)
    if not tasks.has_word2vec():
        notices.print("word2vec is left out. It needs gensim: pip install gensim.")
    _compare(task, draws, plot, as_json)


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option("--target", required=True, help="The item to predict.")
@click.option("--items", multiple=True, metavar="A,B,...", help="The items to predict it from.")
@sheet_option
@draws_option(default=200)
@max_rows_option
@plot_option
@json_option
def ratings(
    file: Path,
    target: str,
    items: tuple[str, ...],
    sheet: str | None,
    draws: int,
    max_rows: int,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Compare classifiers on a questionnaire.

    Each predicts one item's answer from the others: by default those numbered like it, or else
    every column with few different values.
    """
    table = read_table(file, sheet=sheet)
    answers = read_answers(table, target, split_list(items, table.columns))
    notices.print(f"Predicting {target} from {', '.join(answers.items)}.")
    _compare(tasks.ratings_task(answers.rows, answers.targets, max_rows), draws, plot, as_json)


def _compare(task: protocol.Task, draws: int, plot: Path | None, as_json: bool) -> None:
    measure = "balanced accuracy" if task.balanced else "accuracy"
    notices.print(f"Comparing on {len(task.labels):,} rows. This can take minutes.")
    comparisons = [protocol.repeated_draws(task, draws), protocol.cross_validation(task)]
    if as_json:
        print_json({"measure": measure, "comparisons": list(map(asdict, comparisons))})
    else:
        for comparison in comparisons:
            _print_results(comparison, measure)
    if plot:
        from kesheng.opinion.study.plot import save_plot  # matplotlib is slow to load

        save_plot(comparisons, measure, plot)


def _print_results(comparison: protocol.Results, measure: str) -> None:
    results.print(f"{comparison.protocol}: {measure} and 95% interval")
    for name, each in comparison.accuracy.items():
        results.print(f"   {each.value:.3f}   {each.low:.3f} to  {each.high:.3f}  {name}")
    results.print("Paired differences")
    for pair in comparison.differences:
        gain = f"{pair.gain.value:+.3f}  {pair.gain.low:+.3f} to {pair.gain.high:+.3f}"
        results.print(f"  {gain}  ({pair.method}) over ({pair.over})")
    results.print()
