"""Match remarks to the sides of a class, as a school has listed them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Self

from kesheng.opinion.aspect_list import Aspect, AspectList, read_aspect_list
from kesheng.opinion.topics import KNOWN_ASPECTS, ROOM

BUNDLED_ASPECTS = Path(__file__).with_name("aspects.toml")


class Aspects(Mapping[str, Aspect]):
    """The aspects by key, in the order of their file."""

    def __init__(self, listed: AspectList) -> None:
        self._by_key = listed.aspects
        self.listed_json = listed.model_dump_json()
        self.words = [word for each in self.values() for word in (*each.topics, *each.signs)]
        longest_first = sorted([*self.words, *listed.ignored], key=len, reverse=True)
        self._mention = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
        # Everything that can change a reading, which labels and advice cannot.
        wording = {"__all__": {"label", "label_en", "advice", "advice_en"}}
        self.definition = listed.model_dump_json(exclude={"aspects": wording})

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a file in the form of aspects.toml."""
        return cls(read_aspect_list(path))

    @classmethod
    def parse(cls, listed_json: str) -> Self:
        return cls(AspectList.model_validate_json(listed_json))

    @classmethod
    def joined(cls, lists: Sequence["Aspects"]) -> Self:
        """Make one list, for naming aspects. The first list that has a key describes it."""
        by_key: dict[str, Aspect] = {}
        for each in lists:
            by_key |= {key: aspect for key, aspect in each.items() if key not in by_key}
        return cls(AspectList(aspects=by_key))

    def __getitem__(self, key: str) -> Aspect:
        return self._by_key[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_key)

    def __len__(self) -> int:
        return len(self._by_key)

    def are_scored(self, keys: Sequence[str]) -> bool:
        """Tell whether an opinion on these aspects counts for the teacher. A general one does."""
        return not keys or any(self[key].scored for key in keys)

    def of_remark(self, plain: str, found: Sequence[str]) -> tuple[str, ...]:
        """Settle between the aspects that the model `found` and the school's words."""
        mentions = set(self._mention.findall(plain))
        named = [key for key, each in self.items() if mentions.intersection(each.topics)]
        own = [key for key in named if key not in KNOWN_ASPECTS]
        listed = [key for key in found if key in self._by_key]
        if excluded := [key for key in own if not self[key].scored]:
            return tuple(excluded)
        if ROOM in found:  # which a school may have given another key
            return tuple(listed or [key for key in self if not self[key].scored][:1])
        suggested = [key for key, each in self.items() if mentions.intersection(each.signs)]
        # Only the model can tell 网络这门课太差 from 网络太差.
        return tuple(own + listed or [key for key in named or suggested if self[key].scored])


@cache
def bundled_aspects() -> Aspects:
    return Aspects.load(BUNDLED_ASPECTS)
