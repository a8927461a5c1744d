"""`kesheng evaluate opinion` measures agreement with labelled comments."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from kesheng.cli.labelled_options import labelled_options, read_rows
from kesheng.cli.options import EXISTING_FILE, EXISTING_FOLDER
from kesheng.cli.output import json_option, print_json, results
from kesheng.cli.reading_progress import read_with_progress
from kesheng.cli.school_model import prepare_encoder, school_reader
from kesheng.errors import BadInput
from kesheng.opinion.comment import SENTIMENTS
from kesheng.opinion.evaluation import Figures, Prediction, measure
from kesheng.opinion.school.saved import SchoolModel
from kesheng.settings import load_settings


@click.command()
@click.argument("file", type=EXISTING_FILE)
@labelled_options
@click.option(
    "--opinion-model",
    type=EXISTING_FOLDER,
    help="A folder made by `kesheng train`, in place of the model in use.",
)
@json_option
def command(file: Path, opinion_model: Path | None, as_json: bool, **reading: Any) -> None:
    """Measure how well sentiment is read.

    FILE is a table of comments with sentiments, stars or grades. Four or five stars count as
    positive and one or two as negative. Three are left out.
    """
    settings = load_settings()
    rows = [(row.sentiment, row.text) for row in read_rows([file], **reading) if row.sentiment]
    if opinion_model:
        model = SchoolModel.load(opinion_model)
        prepare_encoder(settings)
        reader = model.reader(settings)
    else:
        reader = school_reader(settings)
    comments = read_with_progress(reader, [text for _, text in rows])
    predictions = [Prediction(label, each) for (label, _), each in zip(rows, comments, strict=True)]
    if not predictions:
        raise BadInput(f"{file} has only middle ratings, which imply no sentiment.")
    figures = measure(predictions)
    if as_json:
        print_json({"version": reader.version, **asdict(figures)})
        return
    results.print(f"Model              {reader.version}")
    print_figures(figures)


def print_figures(figures: Figures) -> None:
    results.print(f"Rows               {figures.rows}")
    if figures.balanced_accuracy is not None:
        results.print(f"Balanced accuracy  {figures.balanced_accuracy:.3f} (sign of polarity)")
    results.print(f"Macro-F1           {figures.macro_f1:.3f}")
    results.print(f"Accuracy           {figures.accuracy:.3f}")
    results.print(f"Calibration error  {figures.calibration_error:.3f}")
    results.print("Label, read as   " + "".join(f"{name:>10}" for name in SENTIMENTS))
    for label, counts in figures.confusion.items():
        results.print(f"  {label:15}" + "".join(f"{count:10}" for count in counts.values()))
