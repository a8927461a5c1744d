"""Which sides of the class each clause is about."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path

from kesheng.opinion.comment import Sentiment
from kesheng.text.clauses import TURNS, Clause

BUNDLED_ASPECTS = Path(__file__).with_name("aspects.toml")


class Aspects:
    def __init__(self, definition: str) -> None:
        """`definition` is TOML in the form of aspects.toml."""
        self.definition = definition
        table = tomllib.loads(definition)
        aspects = table["aspects"].items()
        self._unscored = {key for key, aspect in aspects if not aspect.get("scored", True)}
        self._topics = {word: key for key, aspect in aspects for word in aspect["topics"].split()}
        self._signs = {word: key for key, aspect in aspects for word in aspect["signs"].split()}
        self.words = [*self._topics, *self._signs]
        self._mention = _any_of([*self.words, *table["ignored"].split()])
        self._teaching = _any_of(table["teaching"].split())

    def are_scored(self, keys: Sequence[str]) -> bool:
        """Whether an opinion on these aspects counts for the teacher. A general one does."""
        return not keys or not self._unscored.issuperset(keys)

    def assign(self, clauses: Sequence[Clause], labels: Sequence[Sentiment]) -> list[list[str]]:
        """The aspects of each clause. One that names no topic may go on with the last one's."""
        assigned: list[list[str]] = []
        for index, clause in enumerate(clauses):
            text = clause.text
            mentions = self._mention.findall(text)
            topics = [self._topics[word] for word in mentions if word in self._topics]
            keys = topics or [self._signs[word] for word in mentions if word in self._signs]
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


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(words, key=len, reverse=True))))
