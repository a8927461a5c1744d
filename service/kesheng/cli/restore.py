from pathlib import Path

import click

from kesheng.cli.options import EXISTING_FILE
from kesheng.cli.output import notices
from kesheng.operations.restore import restore
from kesheng.settings import load_settings


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option("--replace", is_flag=True, help="Erase the data that is there now.")
def command(file: Path, replace: bool) -> None:
    """Put a backup in place, on SQLite or PostgreSQL. Stop the service first."""
    manifest, failed_comments, failed_lectures = restore(load_settings(), file, replace=replace)
    counts = manifest.row_counts
    notices.print(
        f"Restored {counts['lessons']:,} lessons and {counts['comments']:,} comments, "
        f"as of {manifest.made_at.astimezone():%Y-%m-%d %H:%M}."
    )
    if failed_comments or failed_lectures:
        notices.print(
            "A backup holds no audio, so what was waiting to be transcribed is now marked as "
            f"failed. Comments: {failed_comments:,}. Lectures: {failed_lectures:,}."
        )
