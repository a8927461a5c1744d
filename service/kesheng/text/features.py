"""What naive Bayes counts in a clause.

A feature's name is its kind, its scope's mark, and its content:

    w  word                       w¬清楚
    p  pair of words              p讲 得
    c  character                  c¬清
    s  pair of syllables          ske jian (课件, and a misheard 课剑)
    r  role                       r¬praise
    t  pair of roles              texcess measure (太快, 有点少)
    x  judgement after a role     xexcess 快
"""

from functools import lru_cache
from itertools import pairwise

from kesheng.text.clauses import Clause
from kesheng.text.homophones import syllable
from kesheng.text.lexicon import JUDGEMENTS, ROLES, Role
from kesheng.text.scope import Scope


def features_by_word(clause: Clause) -> list[list[str]]:
    """Each word's features, a pair going to its second word."""
    features = []
    last_text = last_sound = last_role = "^"
    for word, scope in zip(clause.words, clause.scopes, strict=True):
        own, first_sound, final_sound = _own_features(word.text, scope)
        found = [*own, f"p{scope}{last_text} {word.text}", f"s{scope}{last_sound} {first_sound}"]
        if word.role and word.role is not Role.PARTICLE:
            role = f"{scope}{word.role}"
            found += f"r{role}", f"t{scope}{last_role} {word.role}"
            if word.role in JUDGEMENTS:
                found.append(f"x{scope}{last_role} {word.text}")
                if clause.follows_wish:
                    found.append(f"r{role} after a wish")
            last_role = word.role
        features.append(found)
        last_text, last_sound = word.text, final_sound
    features[-1] += f"p{scope}{last_text} $", f"t{scope}{last_role} $"
    if not any(word.role in JUDGEMENTS for word in clause.words):
        features[-1].append("tno judgement")
    return features


def group_of(feature: str) -> str:
    """Kind and scope. Features of a group tend to deserve the same weight."""
    return feature[:2] if feature[1] in (Scope.NEGATED, Scope.WISHED) else feature[0]


def is_wording(feature: str) -> bool:
    """Whether it stands for a word as written or for its role, not for a fragment or a sound."""
    return feature[0] in "wr"


@lru_cache(maxsize=65_536)
def _own_features(word: str, scope: Scope) -> tuple[tuple[str, ...], str, str]:
    """The features that need no neighbour, and the word's first and final syllables."""
    if word.isascii():
        return (f"w{scope}{word}",), word, word
    sounds = [syllable(character) for character in word]
    if scope is Scope.NEGATED and ROLES.get(word) is Role.COMPLAINT:
        return (f"w{scope}{word}",), sounds[0], sounds[-1]  # or 没什么不好 would count as ¬好
    features = (
        f"w{scope}{word}",
        *(f"c{scope}{character}" for character in word),
        *(f"s{scope}{first} {second}" for first, second in pairwise(sounds)),
    )
    return features, sounds[0], sounds[-1]
