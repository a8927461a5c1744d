"""`kesheng transcribe` turns recordings into text, subtitles and lecture reports."""

import re
from collections import Counter
from functools import partial
from pathlib import Path

import click

from kesheng.cli.options import FOLDER
from kesheng.cli.output import notices, results
from kesheng.cli.speech_model import hotwords_option, load_informed, model_options, prepare_model
from kesheng.cli.transcribe_progress import show_progress
from kesheng.errors import BadInput
from kesheng.settings import load_settings
from kesheng.speech.batch.ledger import open_ledger
from kesheng.speech.batch.recordings import find_recordings
from kesheng.speech.batch.run import Batch, Done, Failed, model_fingerprint
from kesheng.speech.export import FORMATS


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
    default="json,txt",
    show_default=True,
    callback=_parse_formats,
    help=f"What to write, with commas between: {', '.join(FORMATS)}.",
)
@click.option("--report", is_flag=True, help="Also report on time, pace, questions and key terms.")
@click.option(
    "--output",
    default=".",
    type=FOLDER,
    help="The folder to write into. By default, the current one.",
)
@click.option(
    "--track",
    type=click.IntRange(min=1),
    metavar="N",
    help="The audio track, counted from 1. Otherwise the default one, or the one with speech.",
)
@hotwords_option
@model_options()
def command(
    paths: tuple[Path, ...],
    formats: list[str],
    report: bool,
    output: Path,
    track: int | None,
    hotwords: tuple[str, ...],
    model: str | None,
    device: str | None,
) -> None:
    """Turn audio or video files, and folders of them, into text. Prints the files it writes.

    Run it again to resume. Finished recordings are skipped, and edited transcripts are kept.
    """
    recordings = find_recordings(paths)
    if not recordings:
        raise BadInput(f"There is no audio or video file in {', '.join(map(str, paths))}.")
    if not any(recording.path.is_file() for recording in recordings):  # before a long download
        raise BadInput(f"{recordings[0].path} is not a file.")
    renderers = {name: FORMATS[name] for name in formats}
    if report:
        from kesheng.lectures.export import REPORT_FORMATS  # jieba is slow to load

        renderers |= REPORT_FORMATS
    settings = load_settings(device=device)
    folder = prepare_model(settings, model)
    load = partial(load_informed, settings, folder, hotwords)
    fingerprint = model_fingerprint(folder, hotwords)

    tally: Counter[str] = Counter()
    try:
        with open_ledger(output) as ledger, show_progress() as progress:
            batch = Batch(ledger, output, load, fingerprint, renderers, progress.update, track)
            for outcome in batch.run(recordings):
                if isinstance(outcome, Failed) and len(recordings) == 1:
                    raise BadInput(f"{outcome.path}: {outcome.cause}")
                progress.clear()
                tally[_announce(outcome)] += 1
    except KeyboardInterrupt:
        notices.print("Stopped. Run the same command to carry on from here.")
        raise click.exceptions.Exit(130) from None
    notices.print(", ".join(f"{count} {kind}" for kind, count in tally.items()) + ".")
    if failed_count := tally["failed"]:
        raise BadInput(f"{failed_count} of {len(recordings)} recordings could not be transcribed.")


def _announce(outcome: Done | Failed) -> str:
    """Print what happened, and return its name in the summary."""
    if isinstance(outcome, Failed):
        notices.print(f"{outcome.path}: {outcome.cause}")
        return "failed"
    if not outcome.has_speech:
        notices.print(f"{outcome.path}: no speech was found.")
    for file in outcome.files:
        if file.spared:
            beside = f" The new text is in {file.path}." if file.path != file.spared else ""
            notices.print(f"{file.spared} holds someone's own work, and was left alone.{beside}")
        if file.written:
            results.print(str(file.path))
    if outcome.recognized:
        return "transcribed"
    return "written from earlier work" if any(f.written for f in outcome.files) else "up to date"
