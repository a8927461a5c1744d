"""What naive Bayes counts in a clause.

A feature's name is its kind, its scope's mark, and its content:

    w  word                       w¬清楚
    p  pair of words              p讲 得
    c  character                  c¬清
    s  pair of syllables          ske jian (课件, and a misheard 课剑)
    r  role                       r¬praise
    t  pair of roles              texcess measure (太快, 有点少)
    x  judgement after a role     xexcess 快
    l  lean of the whole clause   l=-+ (把枯燥的理论讲活了)
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from kesheng.text.clauses import Clause
from kesheng.text.homophones import syllable
from kesheng.text.lexicon import JUDGEMENTS, Role
from kesheng.text.scope import Scope
from kesheng.text.valence import valence

MARKS = frozenset(Scope)
ASSERTED = frozenset({Scope.STATED, Scope.NEGATED, Scope.RELIEVED})


def features_by_word(clause: Clause) -> list[list[str]]:
    """Each word's features, a pair going to its second word."""
    features = [wording_features(*wording) for wording in wordings(clause)]
    for index, feature in structure_features(clause):
        features[index].append(feature)
    return features


def wordings(clause: Clause) -> Iterator[tuple[str, str, Scope]]:
    """Each word with the one before it, and its scope."""
    texts = [word.text for word in clause.words]
    return zip(["^", *texts], texts, clause.scopes, strict=False)


def wording_features(last: str, word: str, scope: Scope) -> list[str]:
    features = [*_own_features(word, scope), f"p{scope}{last} {word}"]
    # A misheard word falls apart into characters, which still sound like it.
    if len(last) == len(word) == 1 and not (last.isascii() or word.isascii()):
        features.append(f"s{scope}{syllable(last)} {syllable(word)}")
    return features


def structure_features(clause: Clause) -> list[tuple[int, str]]:
    """The features of roles and of the whole clause, each with the index of its word."""
    features: list[tuple[int, str]] = []
    last_role = "^"
    for index, word in enumerate(clause.words):
        if (role := word.role) and role is not Role.PARTICLE:
            scope = clause.scopes[index]
            features += (index, f"r{scope}{role}"), (index, f"t{scope}{last_role} {role}")
            if role in JUDGEMENTS:
                features.append((index, f"x{scope}{last_role} {word.text}"))
                if clause.follows_wish:
                    features.append((index, f"r{scope}{role} after a wish"))
            last_role = role
    scope = clause.scopes[-1]
    features += (-1, f"p{scope}{word.text} $"), (-1, f"t{scope}{last_role} $"), _lean(clause)
    if clause.roles.isdisjoint(JUDGEMENTS):
        features.append((-1, "tno judgement"))
    return features


def _lean(clause: Clause) -> tuple[int, str]:
    """The last word that points either way, and the last two ways that the clause has pointed."""
    if clause.scopes[-1] not in ASSERTED:
        return -1, f"l{clause.scopes[-1]}"
    deciding_word, signs = -1, ""
    for index, (word, scope) in enumerate(zip(clause.words, clause.scopes, strict=True)):
        if not (scope or word.role in JUDGEMENTS):
            continue
        if scope is Scope.RELIEVED:
            sign = "+"
        elif scope is Scope.NEGATED:
            sign = "-" if word.role in JUDGEMENTS or word.role is Role.ASSET else ""
        else:
            sign = ("", "+", "-")[valence(clause.words, index)]
        if sign:
            deciding_word, signs = index, signs.removesuffix(sign) + sign
    return deciding_word, f"l={signs[-2:]}"


def group_of(feature: str) -> str:
    """Kind and scope. Features of a group tend to deserve the same weight."""
    return feature[:2] if feature[1] in MARKS else feature[0]


@lru_cache(maxsize=65_536)
def _own_features(word: str, scope: Scope) -> tuple[str, ...]:
    """The features that need no neighbour."""
    if word.isascii():
        return (f"w{scope}{word}",)
    return (
        f"w{scope}{word}",
        *(f"c{scope}{character}" for character in word),
        *(f"s{scope}{first} {second}" for first, second in pairwise(map(syllable, word))),
    )
