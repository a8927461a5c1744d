"""How many of a teacher's questions the lecture report finds, and whether it tells their kind.

python -m benchmarks.question_finding cross-validation [--errors]
python -m benchmarks.question_finding heldout

All passages are model-written and model-labelled, in a recogniser's style. A found question counts
if it overlaps a labelled one, one to one. Tune only by cross-validation, which uses the training
passages in models/questions/: reading the held-out set's errors would spoil it.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from kesheng.lectures.asking import Asked, find_questions
from models.questions.train import Passage, marked_files, trained, unmarked

HELDOUT = Path(__file__).with_name("lecture_questions") / "heldout.tsv"
FOLDS = 5


class Score(NamedTuple):
    passages: int
    questions: int
    precision: float
    recall: float
    right_kind: float  # open or closed, among those rightly found


def heldout() -> Iterator[Passage]:
    with HELDOUT.open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            yield Passage(row["text"], sorted(_labelled(row["text"], row["questions"] or "")))


def _labelled(text: str, labels: str) -> Iterator[Asked]:
    end = 0
    for label in filter(None, labels.split("|")):
        kind, _, words = label.partition(":")
        start = text.index(words, end if words in text[end:] else 0)
        end = start + len(words)
        yield Asked(start, end, "open" if kind == "open" else "closed")


def cross_validated() -> Iterator[tuple[Passage, list[Asked]]]:
    """Leave out an unbroken part of every file in turn, since neighbouring lines are alike."""
    lines = [
        (FOLDS * index // len(file), line)
        for file in marked_files()
        for index, line in enumerate(file)
    ]
    for left_out in range(FOLDS):
        weights = trained([line for fold, line in lines if fold != left_out])
        for passage in (unmarked(line) for fold, line in lines if fold == left_out):
            yield passage, find_questions(passage.text, weights=weights)


def score(results: Iterable[tuple[Passage, list[Asked]]], *, show_errors: bool = False) -> Score:
    counts: Counter[str] = Counter()
    for (text, questions), found in results:
        counts.update(passages=1, labelled=len(questions), found=len(found))
        missed, errors = list(questions), []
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
        passages=counts["passages"],
        questions=counts["labelled"],
        precision=round(right / counts["found"], 3),
        recall=round(right / counts["labelled"], 3),
        right_kind=round(counts["same_kind"] / right, 3),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["cross-validation", "heldout"])
    parser.add_argument("--errors", action="store_true", help="list those of cross-validation")
    arguments = parser.parse_args()
    if arguments.set == "heldout":
        print(score((passage, find_questions(passage.text)) for passage in heldout()))
    else:
        print(score(cross_validated(), show_errors=arguments.errors))


if __name__ == "__main__":
    main()
