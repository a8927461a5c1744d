"""Declare the paths and options that several commands take."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., None])

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

hidden_rows_option = click.option(
    "--hidden-rows", is_flag=True, help="Read the rows that a workbook hides too."
)
sheet_option = click.option(
    "--sheet", help="The workbook's sheet, if several hold tables, or `all` for all alike."
)
