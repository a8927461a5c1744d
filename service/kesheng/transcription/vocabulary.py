"""A recogniser that knows the classroom's words, and a course's own."""

from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

from kesheng.audio.pcm import Samples
from kesheng.errors import BadInput, KeshengError
from kesheng.pretrained.workspace import Observer
from kesheng.settings import Settings
from kesheng.speech.engines import Layout, layout_of, load_recognizer
from kesheng.speech.recognizer import AligningRecognizer, Recognizer, Utterance
from kesheng.tables import Format, format_of, read_list, read_table
from kesheng.text.glossary import parse_hotwords
from kesheng.text.proofreading import proofread
from kesheng.text.spelling import Speller
from kesheng.transcription.language_model import fetch_language_model, language_model


def read_vocabulary_file(path: Path) -> tuple[str, ...]:
    """Return the words of a text file or a workbook."""
    is_workbook = format_of(path) is Format.WORKBOOK
    table = read_table(path) if is_workbook else read_list(path, quoted=False)
    # What looks like a heading may be the first word.
    cells = [*table.columns, *(cell for row in table.rows for cell in row.cells)]
    try:
        words = parse_hotwords("\n".join(cells))
    except KeshengError as error:
        raise type(error)("{path}: {error}", path=path, error=error) from None
    if not words:
        raise BadInput("{path} holds no term of two or more characters.", path=path)
    return words


@lru_cache(maxsize=32)
def _speller(hotwords: tuple[str, ...]) -> Speller:
    return Speller(hotwords)


class InformedRecognizer:
    """It corrects what an engine hears by the language, the shipped terms and `hotwords`."""

    def __init__(
        self, engine: Recognizer, settings: Settings, hotwords: tuple[str, ...] = ()
    ) -> None:
        self._engine, self._settings, self._speller = engine, settings, _speller(hotwords)

    def transcribe(self, samples: Samples) -> Utterance:
        return self.respell(self._engine.transcribe(samples))

    def transcribe_with_times(self, samples: Samples) -> Utterance:
        if isinstance(self._engine, AligningRecognizer):
            return self.respell(self._engine.transcribe_with_times(samples))
        return self.transcribe(samples)

    def respell(self, heard: Utterance) -> Utterance:
        done, rest = "", heard.text
        for text, ear in heard.pieces:
            before, _, rest = rest.partition(text)
            done += before + proofread(text, ear, self._speller, language_model(self._settings))
        return Utterance(self._speller.correct(done + rest), heard.words)


def load_engine(
    settings: Settings, folder: Path, observer: Observer | None, threads: int | None = None
) -> Recognizer:
    """Load a speech model and, on another core meanwhile, what corrects it.

    With no observer to tell, nothing is downloaded.
    """
    with ThreadPoolExecutor() as others:
        if layout_of(folder) is Layout.WHISPER:
            if observer:
                fetch_language_model(settings, observer)
            others.submit(language_model, settings)
        others.submit(_speller, ())
        return load_recognizer(folder, threads=threads, device=settings.device)
