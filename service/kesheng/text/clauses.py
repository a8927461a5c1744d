"""Split words into clauses, each with one thing to say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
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
LOOKING_BACK = frozenset({Role.EXPECTATION, Role.PAST})
MEANINGFUL = frozenset(Role) - {Role.FILLER}
NEW_STARTS = frozenset({"希望", "建议", "要是", "如果", "请问", "能不能", "其他", "其余"})
TRAILING = frozenset({"时", "的", "地方", "之处"})
SUBJECTS = frozenset({None, Role.ASSET, Role.BURDEN})

MIN_GUESSED_CLAUSE_CHARACTERS = 4
PAUSE_LOG_ODDS = 0.5
# Between a judgement and the subject of the next one: 课不错 | 考试太难.
NEW_POINT_LOG_ODDS = 1.5
SPACE_LOG_ODDS = 3.0  # a space is often a pause, but speakers also hesitate in mid-clause


@dataclass(slots=True)
class Clause:
    words: list[Word]
    opens_sentence: bool
    follows_wish: bool = False
    # An earlier belief that the comment goes on to correct: 本来以为很水，结果特别精彩.
    superseded: bool = False
    texts: list[str] = field(init=False)  # of each word
    text: str = field(init=False)
    roles: set[Role | None] = field(init=False)
    scopes: list[Scope] = field(init=False)  # of each word

    def __post_init__(self) -> None:
        self.texts = [word.text for word in self.words]
        self.text = "".join(self.texts)
        self.roles = {word.role for word in self.words}
        self.scopes = scopes(self.words, self.text, self.roles)

    def has(self, role: Role) -> bool:
        return role in self.roles


def split_clauses(words: Sequence[Word], pauses: Pauses) -> list[Clause]:
    """List the clauses that speak for the student now: no greetings, and no abandoned beliefs."""
    clauses: list[Clause] = []
    wishing = looks_back = False
    for phrase, opens_sentence in split_phrases(words):
        for part in _split_at_pauses(phrase, pauses):
            opens = opens_sentence and part[0] is phrase[0]
            follows_wish = wishing and not opens and part[0].role not in TURNS
            clause = Clause(part, opens, follows_wish)
            clauses.append(clause)
            wishing = follows_wish or Role.WISH in clause.roles
            looks_back = looks_back or not LOOKING_BACK.isdisjoint(clause.roles)
    if looks_back:
        _mark_superseded(clauses)
    return [clause for clause in clauses if not (clause.superseded or clause.text in FORMULAS)]


def split_phrases(words: Sequence[Word]) -> Iterator[tuple[list[Word], bool]]:
    """Yield the words between punctuation marks, and whether they open a sentence."""
    phrase: list[Word] = []
    opens_sentence = True
    for word in words:
        if word.text in CLAUSE_ENDS:
            if phrase:
                # A question mark is the one mark that says something.
                yield [*phrase, word] if word.role else phrase, opens_sentence
                phrase, opens_sentence = [], False
            opens_sentence |= word.text in SENTENCE_ENDS
        elif word.role in MEANINGFUL or (word.role is None and word.text.isalnum()):
            phrase.append(word)
    if phrase:
        yield phrase, opens_sentence


def _split_at_pauses(phrase: list[Word], pauses: Pauses) -> list[list[Word]]:
    parts = []
    last_judged = len(phrase) - 1
    while last_judged and phrase[last_judged].role not in JUDGEMENTS:
        last_judged -= 1
    start, latest_judged = 0, -1
    has_judged = False  # whether the clause so far ends in a judgement
    for index in range(1, len(phrase)):
        left, right = phrase[index - 1], phrase[index]
        if left.role in JUDGEMENTS:
            has_judged, latest_judged = True, index - 1
        elif has_judged:
            has_judged = left.text in ("了", "啦")
        if left.role in UNFINISHED or right.text in TRAILING:
            continue
        before, after = left.end - phrase[start].start, phrase[-1].end - right.start
        shorter_side = before if before < after else after
        if right.role in OPENERS:
            is_boundary = shorter_side > 2 or has_judged  # not 感觉 | 就是…
        elif right.text in NEW_STARTS:
            is_boundary = start <= latest_judged and index + 1 < len(phrase) - 1
        elif (
            shorter_side < MIN_GUESSED_CLAUSE_CHARACTERS
            and not has_judged
            and left.end == right.start
        ):
            continue
        else:
            is_new_point = has_judged and right.role in SUBJECTS and index < last_judged
            is_boundary = _is_pause(left, right, shorter_side, pauses, is_new_point=is_new_point)
        if is_boundary and right.role is not Role.WISH_END:
            parts.append(phrase[start:index])
            start = index
    parts.append(phrase[start:])
    return parts


def _is_pause(
    left: Word, right: Word, shorter_side_characters: int, pauses: Pauses, *, is_new_point: bool
) -> bool:
    spaced = left.end < right.start and not (left.text.isascii() or right.text.isascii())
    shortest = 2 if spaced else MIN_GUESSED_CLAUSE_CHARACTERS - is_new_point
    if shorter_side_characters < shortest:
        return False
    hints = spaced * SPACE_LOG_ODDS + is_new_point * NEW_POINT_LOG_ODDS
    return pauses.log_odds(left, right) + hints > PAUSE_LOG_ODDS


def _mark_superseded(clauses: list[Clause]) -> None:
    earlier: list[Clause] = []  # since the sentence's first 以为 or 本来
    for clause, following in pairwise(clauses):
        turn = next((word.role for word in following.words[:2] if word.role in TURNS), None)
        clause.superseded = clause.has(Role.EXPECTATION) or bool(turn and clause.has(Role.PAST))
        if earlier or clause.has(Role.EXPECTATION) or clause.has(Role.PAST):
            earlier.append(clause)
        # 以为很水，很无聊，结果…: all up to the turn was the belief.
        if turn is Role.OUTCOME or (turn and any(each.has(Role.EXPECTATION) for each in earlier)):
            for belief in earlier:
                belief.superseded = True
        if turn or following.opens_sentence:
            earlier = []
