"""Split words into clauses, each with one thing to say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kesheng.text.lexicon import FORMULAS, JUDGEMENTS, MODIFIERS, Role
from kesheng.text.pauses import Pauses
from kesheng.text.scope import Scope, scopes
from kesheng.text.words import Word

SENTENCE_ENDS = frozenset("。.!?;\n")
CLAUSE_ENDS = SENTENCE_ENDS | frozenset(",:~…()【】")
TURNS = frozenset({Role.CONTRAST, Role.OUTCOME})
OPENERS = TURNS | {Role.CONCESSION, Role.ADDITION}
# These lean on the next word, so no pause after them ends a clause.
UNFINISHED = MODIFIERS | OPENERS | {Role.WISH, Role.EXPECTATION}

MIN_GUESSED_CLAUSE_CHARACTERS = 4
PAUSE_LOG_ODDS = 0.5
SPACE_LOG_ODDS = 3.0  # a space is often a pause, but speakers also hesitate in mid-clause


@dataclass(slots=True)
class Clause:
    words: list[Word]
    scopes: list[Scope]  # of each word
    opens_sentence: bool
    follows_wish: bool = False
    # An earlier belief that the comment goes on to correct: 本来以为很水，结果特别精彩.
    superseded: bool = False

    @property
    def text(self) -> str:
        return "".join(word.text for word in self.words)

    def has(self, role: Role) -> bool:
        return role in [word.role for word in self.words]


def split_clauses(words: Sequence[Word], pauses: Pauses) -> list[Clause]:
    """The clauses that speak for the student now: no greetings, and no beliefs since given up."""
    clauses = [
        Clause(part, scopes(part), opens_sentence=opens_sentence and index == 0)
        for phrase, opens_sentence in split_phrases(words)
        for index, part in enumerate(_split_at_pauses(phrase, pauses))
    ]
    for earlier, clause in pairwise(clauses):
        continues = not clause.opens_sentence and clause.words[0].role not in TURNS
        clause.follows_wish = continues and (earlier.follows_wish or earlier.has(Role.WISH))
    _mark_superseded(clauses)
    return [clause for clause in clauses if not (clause.superseded or clause.text in FORMULAS)]


def split_phrases(words: Sequence[Word]) -> Iterator[tuple[list[Word], bool]]:
    """The words between punctuation marks, and whether they open a sentence."""
    phrase: list[Word] = []
    opens_sentence = True
    for word in words:
        if word.text in CLAUSE_ENDS:
            if phrase:
                # A question mark is the one mark that says something.
                yield [*phrase, word] if word.role else phrase, opens_sentence
                phrase, opens_sentence = [], False
            opens_sentence |= word.text in SENTENCE_ENDS
        elif word.role is not Role.FILLER and (word.role or word.text.isalnum()):
            phrase.append(word)
    if phrase:
        yield phrase, opens_sentence


def _split_at_pauses(phrase: list[Word], pauses: Pauses) -> Iterator[list[Word]]:
    clause = [phrase[0]]
    for left, right in pairwise(phrase):
        shorter_side = min(left.end - clause[0].start, phrase[-1].end - right.start)
        if _is_boundary(left, right, shorter_side, pauses):
            yield clause
            clause = []
        clause.append(right)
    yield clause


def _is_boundary(left: Word, right: Word, shorter_side_characters: int, pauses: Pauses) -> bool:
    if left.role in UNFINISHED or right.role is Role.WISH_END:
        return False
    if right.role in OPENERS:
        return shorter_side_characters > 2 or left.role in JUDGEMENTS  # not 感觉 | 就是…
    spaced = left.end < right.start and not (left.text.isascii() or right.text.isascii())
    if shorter_side_characters < (2 if spaced else MIN_GUESSED_CLAUSE_CHARACTERS):
        return False
    return pauses.log_odds(left, right) + spaced * SPACE_LOG_ODDS > PAUSE_LOG_ODDS


def _mark_superseded(clauses: list[Clause]) -> None:
    expected: list[Clause] = []
    for clause, following in pairwise(clauses):
        turns = any(word.role in TURNS for word in following.words[:2])
        expects = clause.has(Role.EXPECTATION)
        clause.superseded = expects or (turns and clause.has(Role.PAST))
        if expects or expected:
            expected.append(clause)
        if turns:  # 以为很水，很无聊，结果…: all up to the turn was the belief
            for belief in expected:
                belief.superseded = True
        if turns or following.opens_sentence:
            expected = []
