"""Try a model on a bundled clip before trusting it with students' comments."""

from functools import partial
from pathlib import Path

from kesheng.pretrained.trial import try_model

# The weakest usable model gets a fifth wrong, and a model for another language everything.
_MAX_CHARACTER_ERROR = 0.5


def understands_mandarin(folder: Path, device: str = "cpu") -> bool:
    """Tell whether a model transcribes a bundled clip.

    If it cannot run at all, raise BadInput or, where its files are not to blame, MachineFault.
    """
    return try_model(partial(_character_error, folder, device)) <= _MAX_CHARACTER_ERROR


def _character_error(folder: Path, device: str) -> float:
    from kesheng.samples import clips
    from kesheng.speech.engines import load_recognizer
    from kesheng.speech.scoring import count_errors, spoken_characters
    from kesheng.speech.transcript import transcribe_file

    clip = clips()[0]
    heard = transcribe_file(clip.path, load_recognizer(folder, device=device)).text
    return count_errors(clip.text, heard) / len(spoken_characters(clip.text))
