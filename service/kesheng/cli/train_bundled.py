"""`kesheng train --labels`: rebuild the bundled opinion model from its sources."""

from dataclasses import asdict
from pathlib import Path

from kesheng.cli.evaluate_opinion import print_figures
from kesheng.cli.output import notices, print_json, results
from kesheng.estimators.naive_bayes import Weighting
from kesheng.opinion.reader import OpinionReader
from kesheng.opinion.sources import read_examples
from kesheng.opinion.training import train


def rebuild(reviews: Path, labels: Path, output: Path, weighting: Weighting, as_json: bool) -> None:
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
