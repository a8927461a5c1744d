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

from itertools import pairwise

from kesheng.text.clauses import Clause
from kesheng.text.lexicon import JUDGEMENTS, Role
from kesheng.text.memo import Memo
from kesheng.text.negation import valence
from kesheng.text.scope import Scope
from kesheng.text.sounds import syllable

START = "^"  # stands before the first word or role of a clause
MARKS = frozenset(Scope)
ASSERTED = frozenset({Scope.STATED, Scope.NEGATED, Scope.RELIEVED})
TELLING_ROLES = frozenset(Role) - {Role.PARTICLE}


def features_by_word(clause: Clause) -> list[list[str]]:
    """List each word's features, a pair going to its second word."""
    by_word = []
    last, last_sound, last_role = START, "", START
    for word, scope in zip(clause.words, clause.scopes, strict=True):
        text, role, mark = word.text, word.role, str(scope)
        own, sound = _of_word[mark, text]
        names = [*own, f"p{mark}{last} {text}"]
        # A misheard word falls apart into characters, which still sound like it.
        if sound and last_sound:
            names.append(f"s{mark}{last_sound} {sound}")
        if role and role in TELLING_ROLES:
            names += f"r{mark}{role}", f"t{mark}{last_role} {role}"
            if role in JUDGEMENTS:
                names.append(f"x{mark}{last_role} {text}")
                if clause.follows_wish:
                    names.append(f"r{mark}{role} after a wish")
            last_role = role
        by_word.append(names)
        last, last_sound = text, sound
    by_word[-1] += f"p{mark}{last} $", f"t{mark}{last_role} $"
    if JUDGEMENTS.isdisjoint(clause.roles):
        by_word[-1].append("tno judgement")
    deciding_word, lean = _lean(clause)
    by_word[deciding_word].append(lean)
    return by_word


def _own_features(mark: str, word: str) -> tuple[list[str], str]:
    """List what needs no neighbour, and give the word's syllable if it is a single character."""
    characters = "" if word.isascii() else word
    sounds = list(map(syllable, characters))
    names = [f"w{mark}{word}"]
    names += [f"c{mark}{character}" for character in characters]
    names += [f"s{mark}{first} {second}" for first, second in pairwise(sounds)]
    return names, sounds[0] if len(sounds) == 1 else ""


_of_word = Memo[tuple[str, str], tuple[list[str], str]](lambda key: _own_features(*key))


def _lean(clause: Clause) -> tuple[int, str]:
    """Find the last word that points either way, and the last two ways the clause has pointed."""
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
    """List the word or pair of words that a feature counts, in any scope. Other kinds have none."""
    return feature[len(group_of(feature)) :].split(" ") if feature[0] in "wp" else []


def group_of(feature: str) -> str:
    """Return a feature's kind and scope. Those of a group tend to deserve the same weight."""
    return feature[:2] if feature[1] in MARKS else feature[0]
