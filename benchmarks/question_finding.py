"""How many of a teacher's questions the lecture report finds, and whether it tells their kind.

python -m benchmarks.question_finding development [--errors]
python -m benchmarks.question_finding heldout_a heldout_b

The transcripts in lecture_questions/ are model-written and model-labelled, in a recogniser's style.
A row is one passage. A found question counts if it overlaps a labelled one, one to one.
Tune only on `development`: reading the others' errors would spoil them.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from kesheng.lectures.asking import Asked, find_questions

FOLDER = Path(__file__).with_name("lecture_questions")


class Score(NamedTuple):
    passages: int
    questions: int
    precision: float
    recall: float
    right_kind: float  # open or closed, among those rightly found


def labelled(text: str, labels: str) -> Iterator[Asked]:
    end = 0
    for label in filter(None, labels.split("|")):
        kind, _, words = label.partition(":")
        start = text.index(words, end if words in text[end:] else 0)
        end = start + len(words)
        yield Asked(start, end, "open" if kind == "open" else "closed")


def score(path: Path, find: Callable[[str], list[Asked]], *, show_errors: bool = False) -> Score:
    counts: Counter[str] = Counter()
    with path.open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    for row in rows:
        text = row["text"]
        missed, found = sorted(labelled(text, row["questions"] or "")), find(text)
        counts.update(labelled=len(missed), found=len(found))
        errors = []
        for each in found:
            match = next((q for q in missed if q.start < each.end and each.start < q.end), None)
            if match:
                missed.remove(match)
                counts.update(right=1, same_kind=match.kind == each.kind)
            if not match or match.kind != each.kind:
                errors.append((f"not {each.kind}" if match else "extra", each))
        if show_errors:
            for fault, each in errors + [("missed", each) for each in missed]:
                print(f"{fault}: {text[each.start : each.end]}  in  {text}")
    right = counts["right"]
    return Score(
        passages=len(rows),
        questions=counts["labelled"],
        precision=round(right / counts["found"], 3),
        recall=round(right / counts["labelled"], 3),
        right_kind=round(counts["same_kind"] / right, 3),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--errors", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.sets:
        print(name, score(FOLDER / f"{name}.tsv", find_questions, show_errors=arguments.errors))


if __name__ == "__main__":
    main()
