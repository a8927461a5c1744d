"""How many concerns are found, and how many ordinary comments are flagged or masked.

python benchmarks/concerns.py LABELLED... [--reviews reviews.csv.gz] [--show]

A labelled file is marked talk (.txt), or has the columns `text` and `concern` (.tsv).
"""

import argparse
import csv
import gzip
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from kesheng.bundling.marked import concerns_marked, read_marked
from kesheng.opinion.reader import bundled_reader
from kesheng.text.masking import find_personal

REVIEWS = 5000


def labelled_rows(path: Path) -> Iterator[tuple[str, str, set[str]]]:
    """Yield each row's text, its kind and its concerns."""
    if path.suffix == ".txt":
        for text, marks, heading in read_marked(path):
            yield text, heading, concerns_marked(marks)
        return
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            yield row["text"], row["concern"], {row["concern"]} - {"none"}


def report_labelled(path: Path, show_errors: bool) -> None:
    rows, by_kind = list(labelled_rows(path)), defaultdict(Counter)
    comments = bundled_reader().read_many(text for text, *_ in rows)
    for (text, kind, concerns), comment in zip(rows, comments, strict=True):
        for group in kind, "all reports" if concerns else "all others":
            by_kind[group].update(
                rows=1,
                flagged=int(bool(comment.concerns)),
                named=int(not concerns.isdisjoint(comment.concerns)),
                praise=int(bool(concerns) and comment.teaching == "positive"),
            )
        if show_errors and bool(concerns) != bool(comment.concerns):
            print(f"  {kind}, found {comment.concerns}: {text}")
    print(f"{path.name:26} rows  flagged  rightly named  report read as praise")
    for kind, n in sorted(by_kind.items()):
        print(f"{kind:26}{n['rows']:5}{n['flagged']:9}{n['named']:15}{n['praise']:23}")


def report_reviews(path: Path) -> None:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file) if row["split"] == "test"]
    texts = random.Random(0).sample(texts, REVIEWS)
    found = [each.concerns for each in bundled_reader().read_many(texts) if each.concerns]
    kinds = Counter(concern for concerns in found for concern in concerns)
    print(f"{len(found)} of {len(texts)} reviews flagged: {dict(kinds)}")
    print(f"{sum(bool(find_personal(text)) for text in texts)} masked")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path, nargs="*")
    parser.add_argument("--reviews", type=Path)
    parser.add_argument("--show", action="store_true", help="list the labelled rows got wrong")
    arguments = parser.parse_args()
    for labelled in arguments.labelled:
        report_labelled(labelled, arguments.show)
    if arguments.reviews:
        report_reviews(arguments.reviews)
