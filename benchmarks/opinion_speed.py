"""Comments read in a second of CPU time, beside SnowNLP's sentiment.

python benchmarks/opinion_speed.py reviews.csv.gz [--comments 4000]

SnowNLP is no dependency: `pip install --target build/snownlp snownlp`, and put that folder on
PYTHONPATH. The comments are distinct test reviews, and the two take turns so that other load on
the machine falls on both.
"""

import argparse
import csv
import gzip
import random
import time
from pathlib import Path

from snownlp import SnowNLP

from kesheng.opinion.reader import bundled_reader

TURN_COMMENTS = 500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("--comments", type=int, default=4000)
    arguments = parser.parse_args()
    with gzip.open(arguments.reviews, "rt", encoding="utf-8", newline="") as file:
        distinct = sorted({row["text"] for row in csv.DictReader(file) if row["split"] == "test"})
    texts = random.Random(0).sample(distinct, arguments.comments)

    readers = {"Kesheng": bundled_reader().read, "SnowNLP": lambda text: SnowNLP(text).sentiments}
    for read in readers.values():
        read("老师讲得很好")  # loading is not timed
    spent_s = dict.fromkeys(readers, 0.0)
    for start in range(0, len(texts), TURN_COMMENTS):
        for name, read in readers.items():
            began_s = time.process_time()
            for text in texts[start : start + TURN_COMMENTS]:
                read(text)
            spent_s[name] += time.process_time() - began_s

    for name, seconds in spent_s.items():
        print(f"{name}  {len(texts) / seconds:6.0f} comments a second")
    print(f"Ratio    {spent_s['SnowNLP'] / spent_s['Kesheng']:6.1f}")


if __name__ == "__main__":
    main()
