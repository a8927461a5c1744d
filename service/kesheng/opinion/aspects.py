"""Which sides of the class each clause is about."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Self

from kesheng.opinion.aspect_list import Aspect, AspectList, read_aspect_list
from kesheng.opinion.comment import Sentiment
from kesheng.text.clauses import TURNS, Clause

BUNDLED_ASPECTS = Path(__file__).with_name("aspects.toml")


class Aspects(Mapping[str, Aspect]):
    """The aspects by key, in the order of their file."""

    def __init__(self, listed: AspectList) -> None:
        self._by_key = listed.aspects
        self._unscored = {key for key, aspect in self.items() if not aspect.scored}
        self._topics: dict[str, list[str]] = {}
        self._signs: dict[str, list[str]] = {}
        for key, aspect in self.items():
            for word in aspect.topics:
                self._topics.setdefault(word, []).append(key)
            for word in aspect.signs:
                self._signs.setdefault(word, []).append(key)
        self.words = [*self._topics, *self._signs]
        self._mention = _any_of([*self.words, *listed.ignored])
        self._teaching = _any_of(listed.teaching)
        # Everything that can change a reading, which labels and advice cannot.
        self.definition = json.dumps(
            [self._topics, self._signs, sorted(self._unscored), listed.ignored, listed.teaching]
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a file in the form of aspects.toml, which supplies the lists that it leaves out."""
        listed = read_aspect_list(path)
        omitted = AspectList.model_fields.keys() - listed.model_fields_set
        usual = {name: getattr(read_aspect_list(BUNDLED_ASPECTS), name) for name in omitted}
        return cls(listed.model_copy(update=usual))

    def __getitem__(self, key: str) -> Aspect:
        return self._by_key[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_key)

    def __len__(self) -> int:
        return len(self._by_key)

    def are_scored(self, keys: Sequence[str]) -> bool:
        """Whether an opinion on these aspects counts for the teacher. A general one does."""
        return not keys or not self._unscored.issuperset(keys)

    def assign(self, clauses: Sequence[Clause], labels: Sequence[Sentiment]) -> list[list[str]]:
        """The aspects of each clause. One that names no topic may go on with the last one's."""
        assigned: list[list[str]] = []
        for index, clause in enumerate(clauses):
            text = clause.text
            mentions = self._mention.findall(text)
            topics = [key for word in mentions for key in self._topics.get(word, ())]
            keys = topics or [key for word in mentions for key in self._signs.get(word, ())]
            if not (topics or clause.opens_sentence or index == 0):
                lead_in = labels[index - 1] == "neutral"  # 那个作业，太多了
                goes_on = labels[index - 1] == labels[index] and clause.words[0].role not in TURNS
                if self.are_scored(assigned[-1]):
                    keys = keys or (assigned[-1] if lead_in else [])
                elif (lead_in or goes_on) and not self._teaching.search(text):
                    keys = assigned[-1]  # 话筒坏了，根本听不清
            if keys and keys[0] in self._unscored:
                keys = keys[:1]  # in 投影太暗课件看不清, the rest is the consequence
            assigned.append(list(dict.fromkeys(keys)))
        return assigned


@cache
def bundled_aspects() -> Aspects:
    return Aspects.load(BUNDLED_ASPECTS)


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(words, key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
