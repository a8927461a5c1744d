"""Train the weights by which the lecture report finds questions.

python -m models.questions.train
"""

import json
import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression

from kesheng.lectures.asking import BUNDLED_WEIGHTS, Asked, Kind, Weights
from kesheng.lectures.question_cues import clauses_of, features, may_ask

FOLDER = Path(__file__).parent
SEED = 0
RETELLINGS = 3
MIN_CLAUSES_WITH_A_FEATURE = 8
INVERSE_PENALTY = 0.05
ASKING_FEATURES = 6000
KIND_FEATURES = 3000
_PIECE = re.compile(r"\{(?P<open>.+?)\}|\[(?P<closed>.+?)\]|[^\[{]+")


class Passage(NamedTuple):
    text: str
    questions: list[Asked]


def marked_files() -> list[list[str]]:
    return [file.read_text(encoding="utf-8").splitlines() for file in sorted(FOLDER.glob("*.txt"))]


def unmarked(line: str) -> Passage:
    text, questions = "", []
    for piece in _PIECE.finditer(line):
        words = piece[piece.lastgroup or 0]
        if piece.lastgroup:
            questions.append(Asked(len(text), len(text) + len(words), piece.lastgroup))
        text += words
    return Passage(text, questions)


def trained(lines: Sequence[str]) -> Weights:
    chance = random.Random(SEED)
    retold = [line for _ in range(RETELLINGS) for line in _retold(lines, chance)]
    rows = [row for line in [*lines, *retold] for row in _examples(unmarked(line))]
    return Weights(
        asks=_fitted([(seen, kind is not None) for seen, kind in rows], ASKING_FEATURES),
        is_open=_fitted([(seen, kind == "open") for seen, kind in rows if kind], KIND_FEATURES),
    )


def _retold(lines: Sequence[str], chance: random.Random) -> Iterator[str]:
    """Run lines together, and lose or mistake their punctuation, as recognisers do."""
    for index in range(len(lines)):
        line = "".join(_ended(it, chance) for it in lines[index : index + chance.choice((1, 2))])
        lost = chance.choice((0, 0, 0.3, 1))
        yield "".join(it for it in line if it not in "，。？" or chance.random() >= lost)


def _ended(line: str, chance: random.Random) -> str:
    if line.rstrip("]}")[-1] in "。？！":
        return line
    shares = (4, 2, 4) if line[-1] in "]}" else (10, 9, 1)
    return line + chance.choices("，。？", shares)[0]


def _examples(passage: Passage) -> Iterator[tuple[list[str], Kind | None]]:
    clauses = clauses_of(passage.text)
    for index, clause in enumerate(clauses):
        if may_ask(clause):
            around = (q for q in passage.questions if q.start < clause.end and clause.start < q.end)
            # A set's order differs from run to run, and so would the sums.
            yield sorted(features(clauses, index)), next((q.kind for q in around), None)


def _fitted(rows: Sequence[tuple[list[str], bool]], most_features: int) -> dict[str, float]:
    """Fit once to find the strongest features, and again with those alone."""
    seen, answers = zip(*rows, strict=True)
    counter = CountVectorizer(analyzer=list, min_df=MIN_CLAUSES_WITH_A_FEATURE)
    counts = counter.fit_transform(seen)
    model = LogisticRegression(
        C=INVERSE_PENALTY, fit_intercept=False, solver="liblinear", dual=True, random_state=SEED
    )
    strongest = SelectFromModel(model, threshold=0, max_features=most_features).fit(counts, answers)
    model.fit(strongest.transform(counts), answers)
    names = strongest.get_feature_names_out(counter.get_feature_names_out())
    weights = zip(names, model.coef_[0].round(2).tolist(), strict=True)
    return {name: weight for name, weight in weights if weight}


def main() -> None:
    weights = trained([line for lines in marked_files() for line in lines])
    text = json.dumps(weights._asdict(), ensure_ascii=False, separators=(",", ":"))
    BUNDLED_WEIGHTS.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
