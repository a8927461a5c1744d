"""CPU time for a comment, alone and in bulk, beside SnowNLP's sentiment, and the encoder's memory.

python benchmarks/opinion_speed.py reviews.csv.gz models/talk/heldout/lessons.txt

SnowNLP is no dependency: `pip install --target build/snownlp snownlp`, and put that folder on
PYTHONPATH. The comments are all different, and the readers take turns so that other load on the
machine falls on all. Pin it to one core, as with `taskset -c 0`.
"""

import argparse
import csv
import gzip
import random
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

import psutil
from snownlp import SnowNLP

from kesheng.bundling.marked import read_marked
from kesheng.opinion.reader import bundled_reader
from kesheng.settings import load_settings

COMMENTS, TURN_COMMENTS = 800, 400

ReadAll = Callable[[Sequence[str]], Iterable[object]]


def compare(readers: dict[str, ReadAll], texts: Sequence[str]) -> None:
    spent_s = dict.fromkeys(readers, 0.0)
    for start in range(0, len(texts), TURN_COMMENTS):
        for name, read_all in readers.items():
            began_s = time.process_time()
            list(read_all(texts[start : start + TURN_COMMENTS]))
            spent_s[name] += time.process_time() - began_s
    print(f"{len(texts)} comments of {fmean(map(len, texts)):.0f} characters")
    for name, seconds in spent_s.items():
        ratio = seconds / spent_s["SnowNLP"]
        print(f"  {name:20}{1000 * seconds / len(texts):7.2f} ms, {ratio:5.2f} times SnowNLP's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("talk", type=Path)
    arguments = parser.parse_args()
    with gzip.open(arguments.reviews, "rt", encoding="utf-8", newline="") as file:
        reviews = sorted({row["text"] for row in csv.DictReader(file) if row["split"] == "test"})
    reviews = random.Random(0).sample(reviews, COMMENTS)
    talk = sorted({each.text for each in read_marked(arguments.talk)})

    bayes = bundled_reader(load_settings(reader="naive-bayes"))
    before = psutil.Process().memory_info().rss
    reader = bundled_reader(load_settings(reader="encoder"))
    readers: dict[str, ReadAll] = {
        "alone": partial(map, reader.read),
        "in bulk": reader.read_many,
        "naive Bayes alone": bayes.read_many,
        "SnowNLP": partial(map, lambda text: SnowNLP(text).sentiments),
    }
    for read_all in readers.values():
        list(read_all(["老师讲得很好"]))  # loading is not timed
    compare(readers, talk)
    compare(readers, reviews)
    grown_mb = (psutil.Process().memory_info().rss - before) / 1e6
    print(f"A second reader, with the encoder, added {grown_mb:.0f} MB")


if __name__ == "__main__":
    main()
