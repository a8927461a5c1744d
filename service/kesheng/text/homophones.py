"""Undo a recogniser's slips, such as 语宿 for 语速 and 讲戒胎藏粗 for 讲解太仓促.

A recogniser gets syllables right far more often than tones and characters. So around a stretch that
people do not write, the text is decoded again from its sounds, as a pinyin keyboard would do it.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import inf, log
from operator import add, attrgetter

from kesheng.text.features import START
from kesheng.text.lexicon import JUDGEMENTS, ROLES
from kesheng.text.sounds import Sound, rough_sound, rough_sounds, syllable
from kesheng.text.usage import Usage
from kesheng.text.words import Word

LONGEST_WORD_CHARACTERS = 4
SPELLINGS_OF_A_SOUND = 4
MIN_SIGHTINGS = 0.5
# Costs are negative log-probabilities. Slips come together, so the first costs more than the rest.
FIRST_SLIP_COST = 4.5
FURTHER_SLIP_COST = 1.0
ODDNESS_DISCOUNT = 15.0  # off the first, times the share of the text that is odd
SAME_SOUND_COST = 1.5  # for each character
LIKE_SOUND_COST = 3.5
REAL_WORD_COST = 1.0  # where what was written is a word as well
SLIP_REACH_CHARACTERS = 14
# One of these, gained or lost, would reverse the meaning.
NEGATING = frozenset("不没")

_CHINESE = re.compile("[一-鿿]+")


class Homophones:
    def __init__(self, usage: Usage, familiar: Iterable[str]) -> None:
        """`familiar` pairs of characters are those that people write."""
        self._usage = usage
        self._spellings: dict[Sound, list[tuple[str, float]]] = {}
        known = [word for word, seen in usage.sightings.items() if seen >= MIN_SIGHTINGS]
        for word in sorted(filter(_CHINESE.fullmatch, known), key=usage.chance, reverse=True):
            for sound in rough_sounds(word):
                spellings = self._spellings.setdefault(sound, [])
                if len(spellings) < SPELLINGS_OF_A_SOUND:
                    spellings.append((word, usage.chance(word)))
        self._within_words = {pair for sound in self._spellings for pair in pairwise(sound)}
        self._familiar = set(familiar)
        self._familiar.update(pair for word in known for pair in map(add, word, word[1:]))

    def repair(self, text: str, words: Sequence[Word]) -> str:
        """Replace each slip in `text`, which `words` were cut from, at the same offset."""
        odd = self._odd_pairs(text)
        if not odd:
            return text
        oddness = (len(odd) - 1) / len(text)
        first_slip_cost = max(FIRST_SLIP_COST - ODDNESS_DISCOUNT * oddness, FURTHER_SLIP_COST)
        pieces: list[str] = []
        done = 0
        for start, end in self._suspect_stretches(text, words, odd):
            heard = text[start:end]
            if end > done and self._respell(heard, first_slip_cost, wary=True) != heard:
                reach = _whole_words(
                    words, start - SLIP_REACH_CHARACTERS, end + SLIP_REACH_CHARACTERS
                )
                first, last = max(reach[0], done), reach[1]
                pieces += (
                    text[done:first],
                    self._respell(text[first:last], FURTHER_SLIP_COST, wary=False),
                )
                done = last
        return "".join(pieces) + text[done:]

    def _odd_pairs(self, text: str) -> list[int]:
        """Find where two characters stand that people do not write together."""
        return [
            at
            for at, pair in enumerate(map(add, text, text[1:]))
            if pair not in self._familiar and pair.isalpha() and not pair.isascii()
        ]

    def _suspect_stretches(
        self, text: str, words: Sequence[Word], odd: Iterable[int]
    ) -> list[tuple[int, int]]:
        """Find the stretch around each odd pair that sounds like part of a word."""
        stretches: list[tuple[int, int]] = []
        for at in odd:
            if (span := self._span_like_a_word(text, at)) and not self._are_known(words, at):
                start, end = _whole_words(words, span[0] - 1, span[1] + 1)
                if stretches and start < stretches[-1][1]:
                    earlier_start, earlier_end = stretches.pop()
                    start, end = min(start, earlier_start), max(end, earlier_end)
                stretches.append((start, end))
        return stretches

    def _span_like_a_word(self, text: str, pair_at: int) -> tuple[int, int] | None:
        """Return the longest span that holds the pair and sounds like a word."""
        if rough_sound(text[pair_at : pair_at + 2]) in self._within_words:
            for length in range(LONGEST_WORD_CHARACTERS, 1, -1):
                for start in range(max(pair_at + 2 - length, 0), pair_at + 1):
                    if rough_sound(text[start : start + length]) in self._spellings:
                        return start, start + length
        return None

    def _are_known(self, words: Sequence[Word], pair_at: int) -> bool:
        """Tell whether the pair only joins two known words, as 正使 does in 真正使用."""
        first = bisect_right(words, pair_at, key=attrgetter("end"))
        joined = [word.text for word in words[first : first + 2] if word.start < pair_at + 2]
        return all(len(word) > 1 and word in self._usage.sightings for word in joined)

    def _respell(self, text: str, slip_cost: float, *, wary: bool) -> str:
        """Decode the text again. `wary` is for what may have been typed, and skips bold guesses."""
        return _CHINESE.sub(lambda run: self._decode(run[0], slip_cost, wary), text)

    def _decode(self, heard: str, slip_cost: float, wary: bool) -> str:
        """Find the likeliest words for these sounds, where each respelled word has a cost."""
        sound, size = rough_sound(heard), len(heard)
        costs, words = [0.0] + [inf] * size, [START] * (size + 1)  # of the best way to each place
        for start in range(size):
            share, followers = self._usage.after(words[start])
            for end in range(start + 1, min(start + LONGEST_WORD_CHARACTERS, size) + 1):
                written = heard[start:end]
                if chance := self._usage.chance(written):
                    cost = costs[start] - log(share * chance + followers.get(written, 0))
                    if cost < costs[end]:
                        costs[end], words[end] = cost, written
                is_word = chance > 0 and len(written) > 1
                for word, chance in self._spellings.get(sound[start:end], ()):
                    cost = costs[start] + slip_cost - log(share * chance + followers.get(word, 0))
                    if cost < costs[end] and not (wary and _is_bold(word, written, is_word)):
                        cost += sum(map(_mishearing_cost, word, written)) + REAL_WORD_COST * is_word
                        if cost < costs[end]:
                            costs[end], words[end] = cost, word
        meant = []
        while size:
            meant.append(words[size])
            size -= len(words[size])
        return "".join(reversed(meant))


def _is_bold(meant: str, written: str, is_word: bool) -> bool:
    """Tell whether a guess makes a judgement (不幸 to 不行), or alters a short sound (偏强)."""
    if is_word and ROLES.get(meant) in JUDGEMENTS:
        return True
    return len(meant) <= 2 and any(
        syllable(a) != syllable(b) for a, b in zip(meant, written, strict=True)
    )


def _mishearing_cost(meant: str, heard: str) -> float:
    if meant == heard:
        return 0.0
    if meant in NEGATING or heard in NEGATING:
        return inf
    return SAME_SOUND_COST if syllable(meant) == syllable(heard) else LIKE_SOUND_COST


def _whole_words(words: Sequence[Word], start: int, end: int) -> tuple[int, int]:
    """Return the stretch, widened to the edges of words and kept within the text."""
    first = bisect_right(words, start, key=attrgetter("end"))
    last = bisect_left(words, end, hi=len(words) - 1, key=attrgetter("end"))
    return words[first].start, words[last].end
