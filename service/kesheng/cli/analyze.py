from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import click

from kesheng.classroom.comment_files import WrittenComment, holds_text, read_comments
from kesheng.cli import report
from kesheng.cli.options import EXISTING_FILE, sheet_option
from kesheng.cli.output import json_option, notices, print_json
from kesheng.cli.reading_progress import read_with_progress
from kesheng.cli.school_model import school_reader
from kesheng.cli.speech_model import hotwords_option, load_informed, model_options, prepare_model
from kesheng.errors import BadInput
from kesheng.feedback.documents import Analysis, analyze_groups
from kesheng.settings import load_settings
from kesheng.speech.lanes import in_lanes
from kesheng.speech.recognizer import Recognizer
from kesheng.speech.transcript import transcribe_file


@click.command()
@click.argument("files", nargs=-1, required=True, type=EXISTING_FILE)
@click.option("--column", help="The table's column of comments, if it is not found by itself.")
@sheet_option
@click.option("--group", "--group-by", metavar="COLUMN", help="Score each course or teacher too.")
@hotwords_option
@model_options()
@json_option
def command(
    files: tuple[Path, ...],
    column: str | None,
    sheet: str | None,
    group: str | None,
    hotwords: tuple[str, ...],
    model: str | None,
    device: str | None,
    as_json: bool,
) -> None:
    """Score recordings (one comment each), text files (one a line) or tables."""
    settings = load_settings(device=device)
    reader = school_reader(settings)
    read = partial(read_comments, column=column, sheet=sheet, group_by=group)
    recordings = [path for path in files if not holds_text(path)]
    heard = _listen(
        recordings, lambda: load_informed(settings, prepare_model(settings, model), hotwords)
    )

    comments, group_names = [], []
    for path in files:
        said = next(heard) if path in recordings else read(path)
        group_names += [each.group for each in said]
        for comment in read_with_progress(reader, [each.text for each in said]):
            comments.append(comment)
            if not (as_json or group):
                report.print_comment(comment)

    analysis = Analysis.of(comments, reader)
    groups = analyze_groups(comments, group_names, reader) if group else []
    if as_json:
        by_group = {"groups": [each.model_dump(mode="json") for each in groups]} if group else {}
        print_json(analysis.model_dump(mode="json") | by_group)
        return
    report.print_groups(groups)
    report.print_summary(analysis.summary)
    report.print_digest(analysis.digest)
    report.print_concerns(comments)


def _listen(
    paths: Sequence[Path], load: Callable[[], Recognizer]
) -> Iterator[list[WrittenComment]]:
    """Yield each recording's comment, if any. The model loads when the first is asked for."""
    for path, text in zip(paths, in_lanes(partial(_hear, load()), paths), strict=True):
        if not text:
            notices.print(f"{path}: no speech was found.")
        yield [WrittenComment(text)] if text else []


def _hear(recognizer: Recognizer, path: Path) -> str:
    try:
        return transcribe_file(path, recognizer).text
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
