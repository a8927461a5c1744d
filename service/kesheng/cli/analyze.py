from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from kesheng.classroom.comment_files import holds_text, read_comments
from kesheng.classroom.documents import Analysis
from kesheng.cli.output import json_option, notices, print_json
from kesheng.cli.report import print_comment, print_summary
from kesheng.cli.speech_model import model_option, prepare_model
from kesheng.errors import BadInput
from kesheng.opinion.reader import bundled_reader
from kesheng.settings import load_settings
from kesheng.speech.engines import load_recognizer
from kesheng.speech.transcript import transcribe_file


@click.command()
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--column", help="The table's column of comments, if it is not found by itself.")
@click.option("--sheet", help="The workbook's sheet, if several hold tables.")
@model_option
@json_option
def command(
    files: Sequence[Path], column: str | None, sheet: str | None, model: str | None, as_json: bool
) -> None:
    """Score recordings (one comment each), text files (one a line) or tables."""
    reader = bundled_reader()
    comments = []
    for text in _texts(files, column, sheet, model):
        comments.append(reader.read(text))
        if not as_json:
            print_comment(comments[-1])
    analysis = Analysis.of(comments)
    if as_json:
        print_json(analysis.model_dump(mode="json"))
    else:
        print_summary(analysis.summary)


def _texts(
    files: Sequence[Path], column: str | None, sheet: str | None, model: str | None
) -> Iterator[str]:
    recognizer = None
    for path in files:
        if holds_text(path):
            yield from (comment.text for comment in read_comments(path, column=column, sheet=sheet))
            continue
        recognizer = recognizer or load_recognizer(prepare_model(load_settings(), model))
        try:
            text = transcribe_file(path, recognizer).text
        except BadInput as error:
            raise BadInput(f"{path}: {error}") from None
        if text:
            yield text
        else:
            notices.print(f"{path}: no speech was found.")
