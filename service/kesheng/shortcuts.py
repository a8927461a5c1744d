"""The few calls that most programs want, offered as `kesheng.read_comment` and so on.

They use the settings and models that the `kesheng` command would, and download a missing model.
Input that cannot be used raises a `kesheng.errors.KeshengError` that names the cause.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path

from kesheng.classroom.comment_files import read_comments
from kesheng.feedback.documents import Analysis
from kesheng.opinion.answers import read_answers
from kesheng.opinion.comment import Comment
from kesheng.opinion.reader import OpinionReader
from kesheng.school_model import files
from kesheng.settings import Settings, load_settings
from kesheng.speech.choice import chosen_model
from kesheng.speech.recognizer import Recognizer
from kesheng.speech.shelf import SpeechShelf
from kesheng.speech.transcript import Transcript, transcribe_file
from kesheng.store.connections import open_database
from kesheng.tables.account import Use
from kesheng.text.glossary import parse_hotwords
from kesheng.transcription.vocabulary import InformedRecognizer, load_engine


def read_comment(text: str) -> Comment:
    """Return one comment's sentiment, aspects, remarks and concerns."""
    return _reader().read(text)


def analyze_file(
    path: str | Path,
    *,
    column: str | Sequence[str] | None = None,
    sheet: str | None = None,
    hidden_rows: bool = False,
    uses: Mapping[int, str] | None = None,
) -> Analysis:
    """Return the `comments`, `summary` and `digest` of a text file, CSV or workbook.

    Name the `column` of comments, or several, or the `sheet` only if they are not found.
    `uses` says what a numbered column's question asks, as in `{3: "to improve"}`.
    """
    told = {number: Use(use) for number, use in (uses or {}).items()}
    said = read_comments(Path(path), column=column, uses=told, sheet=sheet, hidden_rows=hidden_rows)
    reader = _reader()
    comments = read_answers(reader, (each.text for each in said), (each.asks for each in said))
    return Analysis.of(list(comments), reader, [each.respondent for each in said])


def transcribe(
    path: str | Path, *, model: str | None = None, hotwords: Iterable[str] = ()
) -> Transcript:
    """Return the `text` and timed `segments` of a recording or video.

    `model` is a name or a folder, and `hotwords` are the names and terms to expect.
    """
    words = parse_hotwords(hotwords if isinstance(hotwords, str) else "\n".join(hotwords))
    settings = load_settings(model=model)
    return transcribe_file(Path(path), InformedRecognizer(_engine(settings), settings, words))


def _reader() -> OpinionReader:
    settings = load_settings()
    if settings.database_url:
        _copy_shared_model(settings)
    return files.reader_in_use(settings)


@cache
def _copy_shared_model(settings: Settings) -> None:
    with open_database(settings) as database:
        files.refresh(database, settings)


@lru_cache(maxsize=1)
def _engine(settings: Settings) -> Recognizer:
    shelf = SpeechShelf(settings.models)
    folder = chosen_model(shelf, settings.model, settings.device)
    return load_engine(settings, folder, shelf.observer)
