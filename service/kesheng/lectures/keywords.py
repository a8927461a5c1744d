"""A lecture's key terms: the nouns that it repeats and everyday Chinese does not."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from importlib.metadata import distribution
from math import log
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from kesheng.speech.timing import TimedSegment
from kesheng.text.segmenters import segment as cut_into_words

_MAX_TERMS = 15
_MIN_MENTIONS = 2
_NOUN_TAGS = ("n", "vn", "j")  # with abbreviations
_GRAMMAR_CHARACTERS = set("这那是不个越了的我你么就还")
_UNLISTED_RARITY = 12.0  # the median of jieba's table
_CLASSROOM_TALK = (
    "同学 同学们 老师 大家 问题 例子 内容 时候 东西 地方 意思 上课 下课 "
    "这节 上节 下节 没关系 ok ppt"
)


class KeyTerm(BaseModel):
    term: str
    times_s: list[float]


class Noun(NamedTuple):
    spelling: str
    rarity: float  # in everyday Chinese
    times_s: list[float]

    def weight(self, mentions: int) -> float:
        return (1 + log(mentions)) * self.rarity


def key_terms(nouns: Sequence[Noun]) -> list[KeyTerm]:
    """List the key terms, the best by TF-IDF first."""
    best = sorted(nouns, key=lambda noun: noun.weight(len(noun.times_s)), reverse=True)
    return [
        KeyTerm(term=noun.spelling, times_s=[round(at_s, 1) for at_s in noun.times_s])
        for noun in best[:_MAX_TERMS]
    ]


def repeated_nouns(segments: Sequence[TimedSegment]) -> list[Noun]:
    mentions = defaultdict(list)
    spellings: dict[str, str] = {}
    for segment in segments:
        for spelling, at_s in _timed_words(segment):
            word = spelling.lower()
            spellings.setdefault(word, spelling)
            mentions[word].append(at_s)
    repeated = {
        word
        for word, times_s in mentions.items()
        if len(times_s) >= _MIN_MENTIONS and len(word) > 1 and not word.isnumeric()
    } - set(_CLASSROOM_TALK.split())
    tags, rarities = _look_up(repeated, "dict.txt"), _look_up(repeated, "analyse/idf.txt")
    return [
        Noun(spellings[word], float(rarities.get(word, _UNLISTED_RARITY)), mentions[word])
        for word in sorted(repeated)
        if _is_noun(word, tags.get(word))
    ]


def _is_noun(word: str, tag: str | None) -> bool:
    if tag is None or tag == "l":  # a new word or a set phrase: a term, unless like 是不是
        return not _GRAMMAR_CHARACTERS & set(word)
    return tag.startswith(_NOUN_TAGS)


def _timed_words(segment: TimedSegment) -> Iterator[tuple[str, float]]:
    text = "".join(character.lower()[0] for character in segment.text)
    position = 0
    for word in cut_into_words(text):
        if (found := text.find(word, position)) >= 0:  # unless normalising respelled it
            position = found + len(word)
            yield segment.text[found:position], segment.spans[found][0]


def _look_up(words: Collection[str], table: str) -> dict[str, str]:
    """Read the last column of one of jieba's tables. Its own loaders would hold all of each."""
    path = Path(str(distribution("jieba").locate_file(f"jieba/{table}")))
    with path.open(encoding="utf-8") as lines:
        return {row[0]: row[-1] for row in map(str.split, lines) if row and row[0] in words}
