"""`kesheng train`: rebuild the opinion model from its sources."""

from dataclasses import asdict
from pathlib import Path
from typing import get_args

import click

from kesheng.cli.evaluate_opinion import print_figures
from kesheng.cli.output import json_option, notices, print_json, results
from kesheng.estimators.naive_bayes import Weighting
from kesheng.opinion.reader import OpinionReader
from kesheng.opinion.sources import read_examples
from kesheng.opinion.training import train


@click.command()
@click.argument("reviews", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--labels",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    required=True,
    help="The repository's models folder, with corpus/ and review_labels/.",
)
@click.option(
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The folder for model.npz and model.json.",
)
@click.option(
    "--weighting",
    type=click.Choice(get_args(Weighting)),
    default="fitted",
    show_default=True,
    help="How naive Bayes weighs its features.",
)
@json_option
def command(reviews: Path, labels: Path, output: Path, weighting: Weighting, as_json: bool) -> None:
    """Train the opinion model, and print its cross-validated figures.

    REVIEWS is reviews.csv.gz, the course reviews that the labels point into.
    """
    examples = read_examples(reviews, labels)
    output.mkdir(parents=True, exist_ok=True)  # fail now, not after minutes of training
    model, figures = train(examples, weighting, report=notices.print)
    model.save(output)
    version = OpinionReader(model).version
    if as_json:
        by_source = {source: asdict(each) for source, each in figures.items()}
        print_json({"version": version, "cross_validation": by_source})
        return
    for source, each in figures.items():
        results.print(f"Cross-validated on the {source}")
        print_figures(each)
        results.print()
    results.print(f"Saved model {version}, with {len(model.features):,} features, in {output}.")
