"""The options and the report shared by commands that read labelled comments."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from kesheng.classroom.labelled_files import read_labelled
from kesheng.cli.options import Command, sheet_option
from kesheng.cli.output import notices
from kesheng.opinion.labelled import STARS, Labelled


def labelled_options(command: Command) -> Command:
    """Add the options that `read_rows` takes as keyword arguments."""
    options = [
        click.option("--column", help="The column of comments, if it is not found by itself."),
        click.option("--label-column", help="The column of labels, if it is not found by itself."),
        click.option(
            "--read",
            "meanings",
            metavar="LABEL=MEANING,...",
            callback=_parse_meanings,
            help="What labels stand for: positive, negative, neutral, mixed, 1 to 5 stars or skip.",
        ),
        sheet_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def read_rows(files: Iterable[Path], **options: Any) -> list[Labelled]:
    """Read the files' labelled comments, and print how each file was read."""
    rows = []
    for path in files:
        file = read_labelled(path, **options)
        read_as = ", ".join(
            f"{written} = {label}{'/5' * (label in STARS)}"
            for written, label in file.read_as.items()
        )
        notices.print(
            f"{path}: {len(file.rows):,} comments in column {file.column!r}, with labels in "
            f"{file.label_column!r} read as {read_as}."
            + (f" {file.unlabelled:,} more have no label." if file.unlabelled else "")
        )
        rows += file.rows
    return rows


def _parse_meanings(_: click.Context, __: click.Parameter, value: str | None) -> dict[str, str]:
    pairs = [re.split("[=＝]", pair) for pair in re.split("[,，]", value or "") if pair.strip()]
    if any(len(pair) != 2 for pair in pairs):
        raise click.BadParameter('write it as "1=positive,0=negative".')
    return {written.strip(): meant.strip() for written, meant in pairs}
