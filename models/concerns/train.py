"""Rebuild the weights that back up the rules for concerns.

python models/concerns/train.py reviews.csv.gz
"""

import csv
import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from kesheng.opinion.concern_model import BIAS, WEIGHTS, windows
from kesheng.opinion.concern_rules import Rulebook
from kesheng.opinion.concerns import CONCERNS

HERE = Path(__file__).parent
# Chosen by cross-validation on development.tsv, to flag about one ordinary comment in a thousand.
INVERSE_PENALTY = 0.3
ALARM_LOG_ODDS = 0.6
ROW_WEIGHTS = {"development": 10.0, "classroom": 1.0, "review": 0.2}
SMALLEST_WEIGHT = 0.03


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def ordinary_comments(reviews: Path) -> Iterator[tuple[str, str]]:
    for path in sorted((HERE.parent / "corpus").glob("*.tsv")):
        if path.stem != "heldout":
            yield from (("classroom", row["text"]) for row in read_tsv(path))
    with gzip.open(reviews, "rt", encoding="utf-8", newline="") as file:
        texts = {row["text"] for row in csv.DictReader(file) if row["split"] == "train"}
    yield from (("review", text) for text in sorted(texts))


def examples(reviews: Path) -> Iterator[tuple[str, str, list[str]]]:
    """The source, label and features of each."""
    rules = Rulebook(CONCERNS)
    for row in read_tsv(HERE / "development.tsv"):
        present = {each for window in windows(rules.respell(row["text"])) for each in window}
        yield "development", row["concern"], sorted(present)
    for source, text in ordinary_comments(reviews):
        plain = rules.respell(text)
        if not any(rules.search(plain)):
            yield from ((source, "none", sorted(window)) for window in windows(plain))


def train(reviews: Path) -> dict[str, object]:
    sources, named, rows = zip(*examples(reviews), strict=True)
    labels = np.array(named)
    # Reviews weigh in on these features and add none, so no student's wording is shipped.
    own = [row for source, row in zip(sources, rows, strict=True) if source != "review"]
    vectorizer = CountVectorizer(analyzer=list).fit(own)
    counts, names = vectorizer.transform(rows), vectorizer.get_feature_names_out()
    concerning = labels != "none"

    def fit(rows: np.ndarray, targets: np.ndarray) -> LogisticRegression:
        weights = np.array([ROW_WEIGHTS[source] for source in sources])
        model = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000)
        return model.fit(counts[rows], targets[rows], weights[rows])

    def table(weights: np.ndarray, bias: float) -> dict[str, float]:
        weights = weights + bias * (names == BIAS)
        kept = np.abs(weights) >= SMALLEST_WEIGHT
        return dict(zip(names[kept], weights[kept].round(2).tolist(), strict=True))

    alarm, kinds = fit(np.ones_like(concerning), concerning), fit(concerning, labels)
    return {
        "alarm": table(alarm.coef_[0], alarm.intercept_[0] - ALARM_LOG_ODDS),
        "kinds": dict(zip(kinds.classes_, map(table, kinds.coef_, kinds.intercept_), strict=True)),
    }


if __name__ == "__main__":
    document = json.dumps(train(Path(sys.argv[1])), ensure_ascii=False, separators=(",", ":"))
    WEIGHTS.write_text(document + "\n", encoding="utf-8")
