"""Results go to standard output, and everything else to standard error."""

import json

import click
from rich.console import Console

# Without markup or emoji codes, a student's "[/b]" or ":smile:" stays text.
results = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
notices = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def print_json(document: object) -> None:
    click.echo(json.dumps(document, ensure_ascii=False, indent=2, allow_nan=False))
