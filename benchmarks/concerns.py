"""How many concerns are found, and how many ordinary comments are flagged or masked.

python benchmarks/concerns.py LABELLED.tsv... [--reviews reviews.csv.gz] [--split test] [--show]
"""

import argparse
import csv
import gzip
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from time import process_time

from kesheng.opinion.concerns import CONCERNS, find_concerns
from kesheng.opinion.digest import digest
from kesheng.opinion.reader import bundled_reader
from kesheng.text.masking import find_personal


def report_labelled(path: Path, show_errors: bool) -> None:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    total, flagged, named = Counter[str](), Counter[str](), Counter[str]()
    for row in rows:
        label, found = row["concern"], find_concerns(row["text"])
        total[label] += 1
        flagged[label] += bool(found)
        named[label] += label in found
        if show_errors and not (label in found or (label == "none" and not found)):
            print(f"  {label}, found {found}: {row['text']}")
    print(path)
    for label in (*CONCERNS, "none"):
        print(f"{label:15} {flagged[label]} of {total[label]} flagged, {named[label]} as such")
    right = flagged.total() - flagged["none"]
    recall = right / (total.total() - total["none"])
    print(f"recall {recall:.2f}, precision {right / flagged.total():.2f}")


def report_reviews(path: Path, split: str) -> None:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file) if row["split"] == split]
    found = [concerns for concerns in map(find_concerns, texts) if concerns]
    kinds = Counter(concern for concerns in found for concern in concerns)
    print(f"{len(found)} of {len(texts)} reviews flagged: {dict(kinds)}")
    print(f"{sum(bool(find_personal(text)) for text in texts)} masked")
    reader = bundled_reader()
    for step in (find_concerns, find_personal, reader.read):
        print(f"{step.__name__:15} {microseconds_each(step, texts[:5000]):.0f} µs a review")
    votes = [[reader.read(text)] for text in texts[:20_000]]
    for size in (5000, 20_000):
        started = process_time()
        digest(votes[:size], reader.aspects)
        print(f"digest of {size}: {(process_time() - started) / size * 1e6:.0f} µs a review")


def microseconds_each(step: Callable[[str], object], texts: Sequence[str]) -> float:
    started = process_time()
    for text in texts:
        step(text)
    return (process_time() - started) / len(texts) * 1e6


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path, nargs="*")
    parser.add_argument("--reviews", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--show", action="store_true", help="list the labelled rows got wrong")
    arguments = parser.parse_args()
    for labelled in arguments.labelled:
        report_labelled(labelled, arguments.show)
    if arguments.reviews:
        report_reviews(arguments.reviews, arguments.split)
