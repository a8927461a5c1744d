from pathlib import Path

import click

from kesheng.classroom.operations.backup import back_up
from kesheng.cli.output import notices, results
from kesheng.cli.waiting import stop_on_sigterm
from kesheng.settings import load_settings


@click.command()
@click.argument("destination", metavar="FILE|FOLDER", type=click.Path(path_type=Path))
def command(destination: Path) -> None:
    """Save everything but audio, even while the service runs, and print the file's name."""
    stop_on_sigterm()  # or half a backup would be left behind
    path, manifest = back_up(load_settings(), destination)
    counts = manifest.row_counts
    notices.print(
        f"Saved {counts['lessons']:,} lessons and {counts['comments']:,} comments. "
        "The file holds them unmasked, so guard it like the database."
    )
    results.print(str(path))
