"""The texts that the bundled model learns from."""

import csv
import gzip
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kesheng.errors import BadInput
from kesheng.opinion.comment import SENTIMENTS

HELD_OUT = "heldout.tsv"


class Example(NamedTuple):
    text: str
    label: str  # a sentiment, or stars from "1" to "5"
    source: str  # "corpus", "review clauses", "review comments" or "stars"
    course: str | None  # None for the project's own sentences


def read_examples(reviews_file: Path, labels_folder: Path) -> list[Example]:
    """Everything meant for training: never the reviews' test split, nor the held-out corpus."""
    examples = [
        Example(row["text"], row["label"], "corpus", None)
        for path in sorted((labels_folder / "corpus").glob("*.tsv"))
        if path.name != HELD_OUT
        for row in _labelled_rows(path, "text")
    ]
    folder = labels_folder / "review_labels"
    reviews = _training_reviews(reviews_file, folder / "reviews.sha256")
    seen = set()
    for name, columns in ("clauses", ("row", "start", "end")), ("comments", ("row",)):
        path = folder / f"{name}.tsv"
        for row in _labelled_rows(path, *columns):
            if (review := reviews.get(row["row"])) is None:
                raise BadInput(f"{path} labels row {row['row']}, which is no training review.")
            text = review.text[int(row.get("start", 0)) : int(row.get("end", len(review.text)))]
            examples.append(Example(text, row["label"], f"review {name}", review.course))
            seen.add(review.text)
    for review in reviews.values():
        if review.text not in seen:
            seen.add(review.text)
            examples.append(review)
    return examples


def _training_reviews(path: Path, digest_file: Path) -> dict[str, Example]:
    # The labels are offsets into the raw text, so another copy would train on the wrong words.
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    if digest not in digest_file.read_text(encoding="utf-8").split():
        raise BadInput(f"{path} is not the file that was labelled: see {digest_file}.")
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        return {
            str(number): Example(row["text"], row["stars"], "stars", row["course"])
            for number, row in enumerate(csv.DictReader(file))
            if row["split"] == "train"
        }


def _labelled_rows(path: Path, *columns: str) -> Iterator[dict[str, str]]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise BadInput(f"{path} must be saved as UTF-8.") from None
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    for row in rows:
        if row.get("label") not in SENTIMENTS or not all(map(row.get, columns)):
            needs = f"{', '.join(columns)} and a label ({', '.join(SENTIMENTS)})"
            raise BadInput(f"{path}, line {rows.line_num}: a row needs {needs}.")
        yield row
