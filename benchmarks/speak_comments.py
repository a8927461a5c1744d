"""Make the synthetic clips for spoken_agreement.py and term_recall.py, in each voice in turn.

python -m benchmarks.speak_comments models/corpus/heldout.tsv VOICES CLIPS --every 4 --skip 2
python -m benchmarks.speak_comments benchmarks/term_sentences.tsv VOICES CLIPS

Run it in the environment that audio_samples/README.md describes.
"""

import argparse
import csv
from itertools import cycle
from pathlib import Path

from audio_samples.make_samples import Synthesiser, write_audio

CLIPS = 104  # thirteen in each of eight voices


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("comments", type=Path)
    parser.add_argument("voices", type=Path)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--every", type=int, default=1, help="speak one row in so many")
    parser.add_argument("--skip", type=int, default=0, help="rows to pass over at the start")
    arguments = parser.parse_args()
    lines = arguments.comments.read_text(encoding="utf-8").splitlines()
    rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    # The Mandarin phonemiser has no sounds for Latin letters.
    texts = [row["text"] for row in rows if not any(map(_is_latin, row["text"]))]
    voices = sorted(path.stem for path in arguments.voices.glob("z*.bin"))

    synthesiser = Synthesiser(arguments.voices)
    arguments.clips.mkdir(parents=True, exist_ok=True)
    chosen = texts[arguments.skip :: arguments.every][:CLIPS]
    for number, (text, voice) in enumerate(zip(chosen, cycle(voices))):
        clip = arguments.clips / f"{number:03}-{voice}.wav"
        write_audio(clip, synthesiser.speak(text, voice))
        clip.with_suffix(".said").write_text(text, encoding="utf-8")


def _is_latin(character: str) -> bool:
    return character.isascii() and character.isalpha()


if __name__ == "__main__":
    main()
