"""Each epoch's examples, varied as a recogniser and a talkative student would vary them."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce

from kesheng.bundling.marked import concerns_marked
from kesheng.bundling.sources import Example
from kesheng.opinion.comment import sentiment_of
from kesheng.text.normalize import normalize
from kesheng.text.sounds import rough_sound

# How often an epoch shows each example of a source.
SHOWN = {"talk": 1.3, "corpus": 0.6, "concerns": 0.8, "review comments": 0.9, "review clauses": 0.5}
JOINED_SHARE = 0.3
MAX_JOINED_CHARACTERS = 80
# A student often tucks a report between ordinary remarks.
TUCKED_SHARE = 0.2
UNPUNCTUATED_SHARE = 0.3
MISHEARD_SHARE = 0.4
# A recogniser gets most comments nearly right, and in a few it misses the tone of every other word.
MOST_MISHEARD_CHARACTER_SHARE = 0.6
# Of misheard characters, these keep only their initial or their final.
OTHER_SOUND_SHARE = 0.15
PAUSES = "，。！？；、,.!?; "


class Homophones:
    def __init__(self, examples: Sequence[Example]) -> None:
        seen = Counter(character for each in examples for character in normalize(each.text))
        self._spellings: dict[str, dict[str, float]] = defaultdict(dict)
        for character, count in seen.items():
            if not character.isascii() and (sound := rough_sound(character)[0]).isascii():
                self._spellings[sound][character] = count**0.5
        sounds = list(self._spellings)
        self._akin = {one: [other for other in sounds if _are_akin(one, other)] for one in sounds}

    def mishear(self, character: str) -> str:
        sound = rough_sound(character)[0]
        if character.isascii() or sound not in self._akin:
            return character
        if random.random() < OTHER_SOUND_SHARE:
            sound = random.choice(self._akin[sound])
        spellings = self._spellings[sound]
        return random.choices(list(spellings), list(spellings.values()))[0]


def epoch_of(examples: Sequence[Example], homophones: Homophones) -> list[Example]:
    shown = [each for each in examples for _ in range(int(SHOWN[each.source] + random.random()))]
    random.shuffle(shown)
    epoch, waiting = [], None
    for example in shown:
        if example.course or not example.label or random.random() > JOINED_SHARE:
            epoch.append(example)
        elif waiting is None:
            waiting = example
        elif len(waiting.text + example.text) > MAX_JOINED_CHARACTERS:
            epoch.append(waiting)
            waiting = example
        else:
            waiting = _joined(waiting, example)
            if random.random() < 2 / 3:
                epoch.append(waiting)
                waiting = None
    return [_as_recognised(each, homophones) for each in (*epoch, *_tucked(examples))]


def _tucked(examples: Sequence[Example]) -> Iterator[Example]:
    """Yield reports among other remarks, and the others alone, so that length tells nothing."""
    short = [each for each in examples if each.label and each.marks and len(each.text) < 25]
    ordinary = [each for each in short if not concerns_marked(each.marks)]
    praise = [each for each in ordinary if each.label == "positive"]
    for report in examples:
        if concerns_marked(report.marks) and random.random() < TUCKED_SHARE:
            others = random.sample(random.choice([ordinary, praise]), random.randint(1, 5))
            if random.random() < 0.4:
                yield reduce(_joined, others)
            others.insert(random.randint(0, len(others)), report)
            yield reduce(_joined, others)


def _joined(first: Example, second: Example) -> Example:
    lead = first.text + ("" if first.text[-1] in PAUSES else random.choice("，，，。 "))
    moved = (m._replace(start=m.start + len(lead), end=m.end + len(lead)) for m in second.marks)
    labels = {first.label, second.label}
    label = sentiment_of(
        praises=bool(labels & {"positive", "mixed"}), faults=bool(labels & {"negative", "mixed"})
    )
    return first._replace(text=lead + second.text, label=label, marks=(*first.marks, *moved))


def _as_recognised(example: Example, homophones: Homophones) -> Example:
    characters = list(example.text)
    if random.random() < MISHEARD_SHARE:
        share = random.triangular(0, MOST_MISHEARD_CHARACTER_SHARE, 0)
        for at, character in enumerate(characters):
            if random.random() < share:
                characters[at] = homophones.mishear(character)
    if random.random() < UNPUNCTUATED_SHARE:
        # A space makes no token, and leaves the marks where they are.
        characters = [" " if each in PAUSES else each for each in characters]
    elif characters[-1].isalnum() and random.random() < 0.3:
        characters.append("。")
    text = "".join(characters)
    return example._replace(text=text) if text.strip() else example


def _are_akin(first: str, second: str) -> bool:
    """Tell whether two rough syllables share their initial or their final, as ke and ge do."""
    first_final, second_final = (re.sub("^[^aeiouv]*", "", each) for each in (first, second))
    same_initial = first.removesuffix(first_final) == second.removesuffix(second_final)
    return (first + second).isascii() and (same_initial or first_final == second_final)
