"""A recogniser that knows the classroom's words, and a course's own."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from kesheng.audio.pcm import Samples
from kesheng.errors import BadInput, KeshengError
from kesheng.speech.recognizer import AligningRecognizer, BiasableRecognizer, Recognizer, Utterance
from kesheng.tables import Format, format_of, read_list, read_table
from kesheng.text.glossary import borrow_hotwords, parse_hotwords
from kesheng.text.spelling import Speller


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
    """It corrects what an engine hears by the shipped list of words, and by `hotwords`."""

    def __init__(self, engine: Recognizer, hotwords: tuple[str, ...] = ()) -> None:
        self._engine, self._speller = engine, _speller(hotwords)

    def transcribe(self, samples: Samples) -> Utterance:
        return self.respell(self._engine.transcribe(samples), samples)

    def transcribe_with_times(self, samples: Samples) -> Utterance:
        if isinstance(self._engine, AligningRecognizer):
            return self.respell(self._engine.transcribe_with_times(samples), samples)
        return self.transcribe(samples)

    def respell(self, heard: Utterance, samples: Samples) -> Utterance:
        text = self._speller.correct(self._speller.choose(heard.text, heard.rivals), heard.doubt)
        engine = self._engine
        if isinstance(engine, BiasableRecognizer) and (suspects := self._speller.suspects(text)):
            # A prompt costs other characters, and seeps into unclear sound. So it is given only
            # where a term may have been said, and its reading lends only the terms.
            prompted = engine.transcribe_expecting(samples, suspects)
            text = borrow_hotwords(text, self._speller.correct(prompted.text), suspects)
        return replace(heard, text=text)
