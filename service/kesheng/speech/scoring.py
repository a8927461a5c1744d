"""Measure how far a transcript is from what was said, however either is spelled."""

import unicodedata
import warnings

import cn2an
import jiwer

from kesheng.speech.writing import simplify


def spoken_characters(text: str) -> str:
    """Reduce a text to simplified characters and lower-case letters, with digits spelled out."""
    text = simplify(unicodedata.normalize("NFKC", text))
    with warnings.catch_warnings(action="ignore"):  # about numbers that it leaves as they are
        text = cn2an.transform(text, "an2cn")
    return "".join(filter(str.isalnum, text.lower().replace("〇", "零")))


def count_errors(said: str, heard: str) -> int:
    """Count substitutions, deletions and insertions between the spoken characters of two texts."""
    edits = jiwer.process_characters(spoken_characters(said), spoken_characters(heard))
    return edits.substitutions + edits.deletions + edits.insertions
