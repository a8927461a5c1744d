"""Choose among like-sounding characters, by the language and by a recogniser's own doubt.

Scores and costs are natural logarithms.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from itertools import groupby
from math import log
from typing import NamedTuple

import numpy as np

from kesheng.networks.weights import Floats
from kesheng.text.dictionary import Entry, WordLattice
from kesheng.text.masked_model import Guesses, MaskedModel
from kesheng.text.mishearing import keeps_facts, slip
from kesheng.text.spelling import Speller, Swap

# Gives, for each of some texts, how unlikely the recogniser finds each of its characters.
Ear = Callable[[Sequence[str]], list[Floats]]

ROUNDS = 3  # a correction gives its neighbours a better context
LEAST_DOUBT = 0.03
# The recogniser's trust in a character counts this much against a word that would change it.
TRUST_WEIGHT = 0.7
# These only save time, on swaps that next to never win.
SHORTFALL, LEAST_WORD_GAIN, LEAST_UNHEARD_SCORE = 7.0, -5.0, -0.7
WORD_REACH, EAR_REACH, ROUND_REACH = 5, 3, 2  # in characters
LATIN_LIKENESS, MOST_LATIN_COST = 0.7, 6.0
# The language model learned from writers who put 的 for 得, and cannot know who 他 is.
_BLIND_SWAP = re.compile("[得地]的|[他她它]{2}")

# Short words are all alike, and those of an English sentence or a longer term are left alone.
_LONE_LATIN_WORD = re.compile("(?<![!-~])(?<![!-~] )[A-Za-z]{5,}(?! ?[!-~])")


class Evidence(NamedTuple):
    """Holds what speaks for a swap, or what each kind of evidence weighs."""

    words: float  # how much likelier the dictionary finds the text
    context: float  # how much likelier the language model finds the characters
    fit: float  # how likely it finds each of them
    slip: float  # how much less they sound like what was heard
    changes: float
    own_hotwords: float  # how many more of the course's own the text has
    sound: float = 0  # how much likelier the recogniser finds the text
    constant: float = 1


# From models/spelling/fit_weights.py.
WEIGHTS = Evidence(
    words=0.09,
    context=0.15,
    fit=0.22,
    slip=-0.58,
    changes=1.33,
    own_hotwords=2.67,
    sound=0.14,
    constant=0.1,
)
WEIGHTS_WITHOUT_MODEL = Evidence(
    words=0.26,
    context=0.0,
    fit=0.0,
    slip=-0.53,
    changes=1.07,
    own_hotwords=2.1,
    sound=0.24,
    constant=-1.44,
)


def proofread(heard: str, ear: Ear, speller: Speller, model: MaskedModel | None) -> str:
    """Respell what a recogniser heard, and leave its negations and numbers as they are."""
    weights = WEIGHTS if model else WEIGHTS_WITHOUT_MODEL
    proof, text = Proof(heard, ear, speller, model), heard
    places = proof.doubtful
    for _ in range(ROUNDS):
        weighed = proof.weigh(text, places).items()
        hopeful = {swap: it for swap, it in weighed if np.dot(weights, it) > LEAST_UNHEARD_SCORE}
        scores = {swap: np.dot(weights, it) for swap, it in proof.listen(text, hopeful).items()}
        changed: set[int] = set()
        for swap in sorted(scores, key=scores.__getitem__, reverse=True):
            # Its neighbour's change would outdate the evidence, so it waits for the next round.
            is_apart = changed.isdisjoint(swap.places(1))
            if scores[swap] > 0 and is_apart and speller.allows(text, swap):
                text = swap.made_in(text)
                changed.update(swap.places())
        places = {at for at in proof.doubtful if any(abs(at - it) <= ROUND_REACH for it in changed)}
    return _with_latin_hotwords(text, ear, speller)


class Proof:
    """Finds the swaps that one reading may need, and the evidence for each."""

    def __init__(self, heard: str, ear: Ear, speller: Speller, model: MaskedModel | None) -> None:
        self._heard, self._ear, self._speller = heard, ear, speller
        self._guesses = Guesses(model) if model else None
        [self._doubts] = ear([heard])
        self.doubtful = set(np.flatnonzero(self._doubts > LEAST_DOUBT).tolist())
        self._entries = [
            each._replace(cost=each.cost + self._distrust(each))
            for each in speller.misheard_in(speller.lattice(heard), SHORTFALL)
            if keeps_facts(heard, Swap(each.start, each.word).made_in(heard))
        ]
        lattice = WordLattice(heard, [*speller.written_in(heard), *self._entries])
        self._likeliest = "".join(lattice.cheapest_words())

    def weigh(self, text: str, places: set[int]) -> dict[Swap, Evidence]:
        """Give the evidence, short of the sound, for each swap that touches these places."""
        if not places:
            return {}
        offered = [*self._stretches(text), *self._words(text, places), *self._guessed(text, places)]
        swaps = [
            each
            for each in dict.fromkeys(offered)
            if not places.isdisjoint(each.places())
            and not _BLIND_SWAP.fullmatch(text[each.start : each.end] + each.characters)
            and self._speller.allows(text, each)
        ]
        readings = [
            (reading, swap.places_changed_in(text))
            for swap in swaps
            for reading in (swap.made_in(text), text)
        ]
        fits = self._guesses.fits(readings) if self._guesses else [0.0] * len(readings)
        return {
            swap: self._evidence(text, swap, new_fit, old_fit)
            for swap, new_fit, old_fit in zip(swaps, fits[::2], fits[1::2], strict=True)
        }

    def listen(self, text: str, weighed: dict[Swap, Evidence]) -> dict[Swap, Evidence]:
        pairs = ((swap.made_in(text), text, swap.end + EAR_REACH) for swap in weighed)
        gains = _gains(self._ear, [(new[:end], old[:end]) for new, old, end in pairs])
        return {
            swap: evidence._replace(sound=gain)
            for (swap, evidence), gain in zip(weighed.items(), gains, strict=True)
        }

    def _evidence(self, text: str, swap: Swap, new_fit: float, old_fit: float) -> Evidence:
        near = slice(max(0, swap.start - WORD_REACH), swap.end + WORD_REACH)
        heard, old, new = self._heard[near], text[near], swap.made_in(text)[near]
        speller, changes = self._speller, len(swap.places_changed_in(text))
        return Evidence(
            words=speller.lattice(old).cost - speller.lattice(new).cost,
            context=new_fit - old_fit,
            fit=new_fit / changes,
            slip=sum(map(slip, heard, new)) - sum(map(slip, heard, old)),
            changes=changes,
            own_hotwords=speller.count_own_hotwords(new) - speller.count_own_hotwords(old),
        )

    def _distrust(self, entry: Entry) -> float:
        changed = Swap(entry.start, entry.word).places_changed_in(self._heard)
        trust = sum(max(0, -log(self._doubts[at] + LEAST_DOUBT)) for at in changed)
        return entry.slip + TRUST_WEIGHT * trust

    def _stretches(self, text: str) -> Iterator[Swap]:
        """Yield each stretch in which the reading with the likeliest words differs."""
        for differs, run in groupby(range(len(text)), lambda at: text[at] != self._likeliest[at]):
            if differs:
                places = list(run)
                yield Swap(places[0], self._likeliest[places[0] : places[-1] + 1])

    def _words(self, text: str, places: set[int]) -> list[Swap]:
        written = self._speller.lattice(text)
        gains = [
            (gain, Swap.between(text, each.start, each.word))
            for each in self._entries
            if (gain := written.cost_between(each.start, each.end) - each.cost) > LEAST_WORD_GAIN
            and len(each.word) > 1
        ]
        ranked = dict.fromkeys(swap for _, swap in sorted(gains, reverse=True))
        return [swap for swap in ranked if not places.isdisjoint(swap.places())][: len(places)]

    def _guessed(self, text: str, places: set[int]) -> list[Swap]:
        found = self._guesses.sounding_like(self._heard, text, places) if self._guesses else ()
        return [Swap(*each) for each in found]


def _with_latin_hotwords(text: str, ear: Ear, speller: Speller) -> str:
    """Write PyTorch for Pytouch, unless the recogniser is sure that it was not said."""
    hotwords = list(filter(_LONE_LATIN_WORD.fullmatch, speller.latin))
    for word in reversed(list(_LONE_LATIN_WORD.finditer(text))):
        for like in get_close_matches(word[0].lower(), hotwords, 1, LATIN_LIKENESS):
            meant = text[: word.start()] + speller.latin[like] + text[word.end() :]
            if _gains(ear, [(meant, text)])[0] > -MOST_LATIN_COST:
                text = meant
    return text


def _gains(ear: Ear, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """Say how much likelier the recogniser finds the first text of each pair than the second."""
    costs = ear([text for pair in pairs for text in pair]) if pairs else []
    return [float(old.sum() - new.sum()) for new, old in zip(costs[::2], costs[1::2], strict=True)]
