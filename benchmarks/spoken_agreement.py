"""How often a spoken comment is given the same sentiment as its text.

python benchmarks/spoken_agreement.py CLIPS SPEECH_MODEL_FOLDER

speak_comments.py makes the clips. Transcripts are kept beside them, so a second run is quick.
"""

import argparse
from pathlib import Path

from scipy.stats import binomtest

from kesheng.opinion.reader import bundled_reader
from kesheng.settings import Settings
from kesheng.speech.engines import load_recognizer
from kesheng.speech.lanes import in_lanes
from kesheng.speech.transcript import transcribe_file
from kesheng.transcription.vocabulary import InformedRecognizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("model", type=Path)
    arguments = parser.parse_args()
    recognizer = InformedRecognizer(load_recognizer(arguments.model), Settings())
    reader = bundled_reader()

    def agrees(said: Path) -> bool:
        heard = said.with_suffix(f".{arguments.model.name}")
        if not heard.exists():
            transcript = transcribe_file(said.with_suffix(".wav"), recognizer)
            heard.write_text(transcript.text, encoding="utf-8")
        typed, spoken = (reader.read(path.read_text(encoding="utf-8")) for path in (said, heard))
        return typed.sentiment == spoken.sentiment

    agreements = list(in_lanes(agrees, sorted(arguments.clips.glob("*.said"))))
    same, clips = sum(agreements), len(agreements)
    low, high = binomtest(same, clips).proportion_ci(method="wilson")
    print(f"Model {reader.version} with {arguments.model.name}")
    print(f"Same sentiment in {same} of {clips}: {same / clips:.1%} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
