"""Hold a school's model, and save and load its folder."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from kesheng.errors import BadInput
from kesheng.opinion.aspects import Aspects
from kesheng.opinion.labelled import Labelled, fingerprint
from kesheng.opinion.model import BUNDLED_MODEL, OpinionModel
from kesheng.opinion.reader import OpinionReader
from kesheng.settings import Settings

if TYPE_CHECKING:
    from kesheng.opinion.study.text_model import TextModel

LEARNED_FILE = "learned.json"


@dataclass(frozen=True, eq=False)
class SchoolModel:
    counts: OpinionModel
    # Made to a recipe. It judges in place of the counts, which stay for a later training.
    recipe_model: "TextModel | None" = None
    # Fingerprints of the comments learned from, and of those counted, each with its label.
    learned: frozenset[str] = frozenset()

    def reader(
        self, settings: Settings | None = None, aspects: Aspects | None = None
    ) -> OpinionReader:
        return OpinionReader(
            self.counts, aspects=aspects, classifier=self.recipe_model, settings=settings
        )

    def has_seen(self, row: Labelled) -> bool:
        return fingerprint(row.text) in self.learned

    def has_counted(self, row: Labelled) -> bool:
        return _counted_key(row) in self.learned

    def learned_with(self, rows: Iterable[Labelled], *, counted: bool) -> frozenset[str]:
        keys = ((fingerprint(row.text), _counted_key(row))[: 1 + counted] for row in rows)
        return self.learned.union(*keys)

    def save(self, folder: Path) -> None:
        self.counts.save(folder)
        (folder / LEARNED_FILE).write_text(json.dumps(sorted(self.learned)), encoding="utf-8")
        if self.recipe_model:
            self.recipe_model.save(folder)

    @classmethod
    def load(cls, folder: Path | None) -> Self:
        """Load the model in a folder or, given None, the bundled one."""
        folder = folder or BUNDLED_MODEL
        counts, recipe_model, learned = OpinionModel.load(folder), None, []
        if (folder / "recipe.json").exists():
            from kesheng.opinion.study.text_model import TextModel  # scikit-learn is slow to load

            recipe_model = TextModel.load(folder)
        if (folder / LEARNED_FILE).exists():
            try:
                learned = json.loads((folder / LEARNED_FILE).read_bytes())
            except ValueError:
                raise BadInput("{folder} holds a damaged opinion model.", folder=folder) from None
        return cls(counts, recipe_model, frozenset(learned))


def _counted_key(row: Labelled) -> str:
    return f"{fingerprint(row.text)} {row.label}"
