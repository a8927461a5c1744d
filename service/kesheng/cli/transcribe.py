"""`kesheng transcribe`: recordings to JSON and text."""

import re
from pathlib import Path

import click
from rich.markup import escape

from kesheng.cli.output import notices, results
from kesheng.cli.speech_model import model_option, prepare_model
from kesheng.errors import BadInput, KeshengError
from kesheng.settings import load_settings
from kesheng.speech.engines import load_recognizer
from kesheng.speech.export import FORMATS, output_names, write_transcript
from kesheng.speech.transcript import transcribe_file


def _parse_formats(_context: click.Context, _option: click.Parameter, value: str) -> list[str]:
    formats = list(dict.fromkeys(re.findall(r"\w+", value.lower())))
    if not formats or not set(formats) <= FORMATS.keys():
        raise click.BadParameter(f"{value!r}. Choose from {', '.join(FORMATS)}.")
    return formats


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path))
@click.option(
    "--format",
    "formats",
    default=",".join(FORMATS),
    show_default=True,
    callback=_parse_formats,
    help="What to write, with commas between.",
)
@click.option(
    "--output",
    default=".",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write into. By default, the current one.",
)
@model_option
def command(paths: tuple[Path, ...], formats: list[str], output: Path, model: str | None) -> None:
    """Turn audio or video files into text, and print where it was written."""
    recordings = list({path.resolve(): path for path in paths}.values())
    if not any(path.is_file() for path in recordings):  # before a long download
        raise BadInput(f"{recordings[0]} is not a file.")
    output.mkdir(parents=True, exist_ok=True)
    recognizer = load_recognizer(prepare_model(load_settings(), model))

    failed_count = 0
    for path, name in zip(recordings, output_names(recordings), strict=True):
        try:
            with notices.status(f"Transcribing {escape(str(path))}"):
                transcript = transcribe_file(path, recognizer)
            for file_format in formats:
                results.print(str(write_transcript(transcript, output, name, file_format)))
        except (KeshengError, OSError) as error:
            cause = f"{path}: {getattr(error, 'strerror', None) or error}"
            if len(recordings) == 1:
                raise BadInput(cause) from None
            notices.print(cause)
            failed_count += 1
        else:
            if not transcript.segments:
                notices.print(f"{path}: no speech was found.")
    if failed_count:
        raise BadInput(f"{failed_count} of {len(recordings)} recordings could not be transcribed.")
