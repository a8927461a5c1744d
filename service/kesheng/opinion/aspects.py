"""Which sides of the class each clause is about."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from operator import itemgetter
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
        longest_first = sorted(
            [*self.words, *listed.ignored], key=lambda word: (word[0], -len(word))
        )
        self._by_initial = {
            initial: tuple(words) for initial, words in groupby(longest_first, itemgetter(0))
        }
        self._teaching = _any_of(listed.teaching)
        self._conduct = _any_of(listed.conduct)
        self._effects = _any_of(listed.effects)
        # Everything that can change a reading, which labels and advice cannot.
        wording = {"__all__": {"label", "label_en", "advice", "advice_en"}}
        self.definition = listed.model_dump_json(exclude={"aspects": wording})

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
        """The aspects of each clause. One that names no topic may go on with a neighbour's."""
        assigned: list[list[str]] = []
        for index, clause in enumerate(clauses):
            keys, names_topic = self._mentioned(clause.text)
            if index and not clause.opens_sentence:
                earlier = assigned[-1]
                lead_in = labels[index - 1] == "neutral"  # 那个作业，太多了
                goes_on = labels[index - 1] == labels[index] and clause.words[0].role not in TURNS
                if not self.are_scored(earlier):
                    if (lead_in or goes_on) and self._may_be_the_room(clause, keys):
                        keys = earlier  # 话筒坏了，根本听不清
                elif not self.are_scored(keys):
                    if goes_on and earlier and self._may_be_the_room(clauses[index - 1], earlier):
                        assigned[-1] = keys  # 根本听不清，话筒坏了
                elif lead_in and not names_topic:
                    keys = keys or earlier
            assigned.append(keys)
        return assigned

    def _mentioned(self, text: str) -> tuple[list[str], bool]:
        """The aspects that the text speaks of, and whether it names them."""
        mentions = self._mentions(text)
        if not mentions:
            return [], False
        topics: list[str] = []
        signs: list[str] = []
        for word in mentions:
            topics += self._topics.get(word, ())
            signs += self._signs.get(word, ())
        if not self._unscored.isdisjoint(topics + signs) and self._conduct.search(text):
            topics = [key for key in topics if key not in self._unscored]
            signs = [key for key in signs if key not in self._unscored]
        keys = list(dict.fromkeys(topics or signs))
        if keys and keys[0] in self._unscored:
            keys = keys[:1]  # in 投影太暗课件看不清, the rest is the consequence
        return keys, bool(topics)

    def _mentions(self, text: str) -> list[str]:
        """The listed words in the text, the longest at each place."""
        found, free_from = [], 0
        for start, words in enumerate(map(self._by_initial.get, text)):
            if words and start >= free_from and text.startswith(words, start):
                for word in words:
                    if text.startswith(word, start):
                        found.append(word)
                        free_from = start + len(word)
                        break
        return found

    def _may_be_the_room(self, clause: Clause, keys: Sequence[str]) -> bool:
        """Whether a clause beside a remark on the room says no more than what came of it."""
        if self._effects.search(clause.text):
            return not self._conduct.search(clause.text)
        return not (keys or self._teaching.search(clause.text))


@cache
def bundled_aspects() -> Aspects:
    return Aspects.load(BUNDLED_ASPECTS)


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, words)) or "(?!)")
