"""Try a model on a bundled clip before trusting it with students' comments."""

import subprocess
import sys
from pathlib import Path

from kesheng.errors import BadInput, KeshengError

# The weakest usable model gets a fifth wrong, and a model for another language everything.
_MAX_CHARACTER_ERROR = 0.5
_REFUSED_STATUS = 3


def understands_mandarin(folder: Path, device: str = "cpu") -> bool:
    """Raises BadInput if the model cannot run at all.

    It runs in a child process: damaged files can crash an engine, and the model's memory and
    open files go back to the system at once.
    """
    child = subprocess.run(
        [sys.executable, "-P", "-X", "utf8", "-m", __name__, str(folder), device],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    verdict = child.stdout.strip().rpartition("\n")[2]
    if child.returncode == _REFUSED_STATUS:
        raise BadInput(verdict)
    if child.returncode:
        last_words = child.stderr.strip().rpartition("\n")[2] or f"status {child.returncode}"
        suspect = "may be damaged" if device == "cpu" else "CUDA's libraries may be missing"
        raise BadInput(f"The model crashed its engine, and {suspect}: {last_words}")
    return float(verdict) <= _MAX_CHARACTER_ERROR


def _character_error(folder: Path, device: str) -> float:
    from kesheng.samples import clips
    from kesheng.speech.engines import load_recognizer
    from kesheng.speech.scoring import count_errors, spoken_characters
    from kesheng.speech.transcript import transcribe_file

    clip = clips()[0]
    heard = transcribe_file(clip.path, load_recognizer(folder, device=device)).text
    return count_errors(clip.text, heard) / len(spoken_characters(clip.text))


if __name__ == "__main__":
    try:
        print(_character_error(Path(sys.argv[1]), sys.argv[2]))
    except KeshengError as error:
        print(*str(error).split())
        sys.exit(_REFUSED_STATUS)
