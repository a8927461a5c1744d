"""Read classes' answers whose groups are known, as models/answers/README.md describes them."""

import csv
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

ALONE = "-"


class AnswerSet(NamedTuple):
    name: str
    question: str
    texts: list[str]
    groups: list[str]  # an answer like no other has a name of its own, which begins with ALONE


def read_answer_sets(path: Path) -> list[AnswerSet]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    sets = []
    for name, grouped in groupby(sorted(rows, key=itemgetter("class")), itemgetter("class")):
        own = list(grouped)
        groups = [f"{ALONE}{n}" if r["group"] == ALONE else r["group"] for n, r in enumerate(own)]
        sets.append(AnswerSet(name, own[0]["question"], [row["text"] for row in own], groups))
    return sets
