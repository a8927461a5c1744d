"""Count the words and short phrases of classroom talk, which a dictionary made from news lacks.

python -m models.spelling.count_phrases
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import jieba

from kesheng.text.dictionary import CLASSROOM_PHRASES
from kesheng.text.sounds import Sound, rough_sound

MODELS = Path(__file__).parents[1]
SOURCES = ("corpus/*.tsv", "talk/*.txt", "questions/*.txt")
FOR_MEASUREMENT = ("corpus/heldout.tsv", "talk/development.txt")
MOST_WORDS, MOST_CHARACTERS, LEAST_COUNT = 3, 5, 3
# Some lines are misspelled on purpose, as a recogniser would write them: 版书 for 板书.
LEAST_SHARE_OF_ITS_SOUND = 0.2
_HAN_RUN = re.compile("[一-鿿]+")


def lines() -> Iterator[str]:
    paths = {path for source in SOURCES for path in MODELS.glob(source)}
    for path in sorted(paths - {MODELS / name for name in FOR_MEASUREMENT}):
        yield from path.read_text(encoding="utf-8").splitlines()


def phrases(line: str) -> Iterator[str]:
    for run in _HAN_RUN.findall(line):
        words = jieba.lcut(run, HMM=False)
        for size in range(1, MOST_WORDS + 1):
            yield from ("".join(words[at : at + size]) for at in range(len(words) - size + 1))


def main() -> None:
    counts = Counter(each for line in set(lines()) for each in phrases(line))
    commonest: Counter[Sound] = Counter()
    for phrase, count in counts.items():
        commonest[rough_sound(phrase)] = max(count, commonest[rough_sound(phrase)])
    rows = (
        f"{phrase} {count}\n"
        for phrase, count in sorted(counts.items())
        if count >= LEAST_COUNT and len(phrase) <= MOST_CHARACTERS
        if len(phrase) == 1 or count > LEAST_SHARE_OF_ITS_SOUND * commonest[rough_sound(phrase)]
    )
    CLASSROOM_PHRASES.write_text("".join(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
