"""`kesheng evaluate opinion`: agreement with labelled comments."""

from dataclasses import asdict
from pathlib import Path

import click

from kesheng.cli.output import json_option, print_json, results
from kesheng.errors import BadInput
from kesheng.opinion.comment import SENTIMENTS
from kesheng.opinion.evaluation import Figures, Reading, measure
from kesheng.opinion.model import OpinionModel
from kesheng.opinion.reader import OpinionReader, bundled_reader
from kesheng.tables import read_table


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--opinion-model",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder made by `kesheng train`, in place of the bundled model.",
)
@json_option
def command(file: Path, opinion_model: Path | None, as_json: bool) -> None:
    """Measure how well sentiment is read.

    FILE is a table with the columns `text` and `label`: positive, negative, mixed or neutral.
    """
    rows = _labelled_texts(file)
    reader = OpinionReader(OpinionModel.load(opinion_model)) if opinion_model else bundled_reader()
    figures = measure([Reading(label, reader.read(text)) for text, label in rows])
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


def _labelled_texts(file: Path) -> list[tuple[str, str]]:
    table = read_table(file)
    texts, labels = table.values("text"), [label.lower() for label in table.values("label")]
    if not texts:
        raise BadInput(f"{file} has no rows.")
    for row, label in zip(table.rows, labels, strict=True):
        if label not in SENTIMENTS:
            known = ", ".join(SENTIMENTS)
            raise BadInput(f"{file}, row {row.number}: the label {label!r} is none of {known}.")
    return list(zip(texts, labels, strict=True))
