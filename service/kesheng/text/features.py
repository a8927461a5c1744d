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

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise
from typing import Generic, TypeVar

from kesheng.text.clauses import Clause
from kesheng.text.lexicon import JUDGEMENTS, Role
from kesheng.text.memo import Memo
from kesheng.text.scope import Scope
from kesheng.text.sounds import syllable
from kesheng.text.valence import valence

START = "^"  # stands before the first word or role of a clause
MARKS = frozenset(Scope)
ASSERTED = frozenset({Scope.STATED, Scope.NEGATED, Scope.RELIEVED})
TELLING_ROLES = frozenset(Role) - {Role.PARTICLE}

Value = TypeVar("Value", complex, tuple[str, ...])


class FeatureSums(Generic[Value]):
    """Adds up a value for each feature: its name in training, and its log-odds in reading.

    `value_of(name, nothing)` works as `dict.get` does. What needs no neighbouring word is added
    up once for each word.
    """

    def __init__(
        self, value_of: Callable[[str, Value], Value], nothing: Value, expected: Iterable[str] = ()
    ) -> None:
        """`expected` words are added up now, and others when they are met."""
        self._value_of: Callable[[str, Value], Value] = value_of
        self._nothing: Value = nothing
        self._of_word: dict[Scope, Memo[str, tuple[Value, str, str]]] = {
            scope: Memo(partial(self._sum_word, str(scope))) for scope in Scope
        }
        self._of_role: Memo[tuple[str, Role, str, str, bool], Value] = Memo(
            lambda key: self._sum_role(*key)
        )
        self._of_ending: Memo[tuple[str, str, bool], Value] = Memo(
            lambda key: self._sum_ending(*key)
        )
        self._of_word[Scope.STATED].fill(expected)

    def by_word(self, clause: Clause) -> list[Value]:
        """The sum of each word's features, a pair going to its second word."""
        value_of, nothing = self._value_of, self._nothing
        sums = []
        last, last_sound, last_role = START, "", START
        for word, scope in zip(clause.words, clause.scopes, strict=True):
            text, role = word.text, word.role
            total, mark, sound = self._of_word[scope][text]
            total += value_of(f"p{mark}{last} {text}", nothing)
            # A misheard word falls apart into characters, which still sound like it.
            if sound and last_sound:
                total += value_of(f"s{mark}{last_sound} {sound}", nothing)
            if role and role in TELLING_ROLES:
                judged = text if role in JUDGEMENTS else ""
                total += self._of_role[last_role, role, judged, mark, clause.follows_wish]
                last_role = role
            sums.append(total)
            last, last_sound = text, sound
        sums[-1] += value_of(f"p{mark}{last} $", nothing)
        sums[-1] += self._of_ending[last_role, mark, JUDGEMENTS.isdisjoint(clause.roles)]
        deciding_word, lean = _lean(clause)
        sums[deciding_word] += value_of(lean, nothing)
        return sums

    def _sum_word(self, mark: str, word: str) -> tuple[Value, str, str]:
        """With the scope's mark and, if the word is a single character, its syllable."""
        characters = "" if word.isascii() else word
        sounds = list(map(syllable, characters))
        names = [f"w{mark}{word}"]
        names += [f"c{mark}{character}" for character in characters]
        names += [f"s{mark}{first} {second}" for first, second in pairwise(sounds)]
        return self._sum(names), mark, sounds[0] if len(sounds) == 1 else ""

    def _sum_role(
        self, last_role: str, role: Role, judged: str, mark: str, follows_wish: bool
    ) -> Value:
        names = [f"r{mark}{role}", f"t{mark}{last_role} {role}"]
        if judged:
            names.append(f"x{mark}{last_role} {judged}")
            if follows_wish:
                names.append(f"r{mark}{role} after a wish")
        return self._sum(names)

    def _sum_ending(self, last_role: str, mark: str, judges_nothing: bool) -> Value:
        return self._sum([f"t{mark}{last_role} $", *["tno judgement"] * judges_nothing])

    def _sum(self, names: list[str]) -> Value:
        total = self._nothing
        for name in names:
            total += self._value_of(name, self._nothing)
        return total


features_by_word = FeatureSums[tuple[str, ...]](lambda name, _: (name,), ()).by_word


def _lean(clause: Clause) -> tuple[int, str]:
    """The last word that points either way, and the last two ways that the clause has pointed."""
    words, scopes = clause.words, clause.scopes
    if scopes[-1] not in ASSERTED:
        return -1, f"l{scopes[-1]}"
    deciding_word, signs = -1, ""
    for index, word in enumerate(words):
        scope = scopes[index]
        if not (scope or word.role in JUDGEMENTS):
            continue
        if scope is Scope.RELIEVED:
            sign = "+"
        elif scope is Scope.NEGATED:
            sign = "-" if word.role in JUDGEMENTS or word.role is Role.ASSET else ""
        else:
            sign = ("", "+", "-")[valence(words, index)]
        if sign:
            deciding_word, signs = index, signs.removesuffix(sign) + sign
    return deciding_word, f"l={signs[-2:]}"


def words_of(feature: str) -> list[str]:
    """The word or the pair of words that a feature counts, in whatever scope. Others have none."""
    return feature[len(group_of(feature)) :].split(" ") if feature[0] in "wp" else []


def group_of(feature: str) -> str:
    """Kind and scope. Features of a group tend to deserve the same weight."""
    return feature[:2] if feature[1] in MARKS else feature[0]
