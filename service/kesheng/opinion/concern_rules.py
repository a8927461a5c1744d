"""Match the rules of concerns.toml, which explains their notation."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from kesheng.text.normalize import normalize

RULES = Path(__file__).with_name("concerns.toml")

# Every gap is bounded, which keeps the search linear in the length of the text.
NEAR = r"[^,.。!?;\n不没]{0,6}?"
FAR = r"[^\n]{0,24}?"
ADJACENT_CHARACTERS = 16
NEARBY_CHARACTERS = 30
ANY = "any"
_TWO_FIXED_CHARACTERS = re.compile(r"\w\w(?![?*{])")
_SPACE_BESIDE_CHINESE = re.compile(r" (?:(?<![a-z] )|(?![a-z]))")


@dataclass(frozen=True, slots=True)
class _Rule:
    concern: str
    pattern: re.Pattern[str]
    only_near: re.Pattern[str]
    unless_near: re.Pattern[str]
    unless_before: re.Pattern[str]
    unless_after: re.Pattern[str]

    def is_excused(self, match: re.Match[str]) -> bool:
        text, (start, end) = match.string, match.span()
        nearby = max(start - NEARBY_CHARACTERS, 0), end + NEARBY_CHARACTERS
        return bool(
            self.unless_before.search(text, max(start - ADJACENT_CHARACTERS, 0), start)
            or self.unless_after.match(text, end, end + ADJACENT_CHARACTERS)
            or self.unless_near.search(text, *nearby)
            or not self.only_near.search(text, *nearby)
        )


class Rulebook:
    def __init__(self, concerns: Iterable[str]) -> None:
        table = tomllib.loads(RULES.read_text(encoding="utf-8"))
        self._lists: dict[str, list[str]] = {
            name: words.split() for name, words in table["lists"].items()
        }
        self._respelled = dict.fromkeys(table["innocent"].split(), "□") | {
            variant: word
            for word, variants in table["spellings"].items()
            for variant in variants.split()
        }
        self._variant = re.compile("|".join(sorted(self._respelled, key=len, reverse=True)))
        # A rule is tried only where it can start: by first character, then by second or ANY.
        self._rules_at: dict[str, dict[str, list[_Rule]]] = {}
        for concern in concerns:
            for group in table[concern]:
                conditions = (
                    self._compile(group.get("only_near", ".")),
                    self._compile(group.get("unless_near", "")),
                    self._compile(group.get("unless_before", ""), then=r"\Z"),
                    self._compile(group.get("unless_after", "")),
                )
                for line in group["rules"].strip().splitlines():
                    rule = _Rule(concern, self._compile(line), *conditions)
                    for first, second in self._openings(line):
                        self._rules_at.setdefault(first, {ANY: []}).setdefault(second, []).append(
                            rule
                        )

    def respell(self, text: str) -> str:
        """`text` in the rules' spelling, with innocent look-alikes blanked."""
        plain = _SPACE_BESIDE_CHINESE.sub("", normalize(text))
        return self._variant.sub(lambda variant: self._respelled[variant[0]], plain)

    def search(self, plain: str) -> Iterator[str]:
        """The concern of each match in a respelled text."""
        for position, by_second in enumerate(map(self._rules_at.get, plain)):
            if by_second:
                for rule in by_second[ANY] + by_second.get(plain[position + 1 : position + 2], []):
                    match = rule.pattern.match(plain, position)
                    if match and not rule.is_excused(match):
                        yield rule.concern

    def _compile(self, lines: str, then: str = "") -> re.Pattern[str]:
        either = "|".join(map(self._expand, lines.strip().splitlines())) or "(?!)"
        return re.compile(f"(?:{either}){then}")

    def _expand(self, line: str) -> str:
        gaps = {"+": "", "~": NEAR, "…": FAR}
        return "".join(
            gaps[part] if part in gaps else f"(?:{'|'.join(self._choices(part))})"
            for part in line.split()
        )

    def _choices(self, part: str) -> Iterator[str]:
        for choice in part.split("|"):
            for word in self._lists[choice[1:]] if choice.startswith("@") else [choice]:
                is_latin = word.isascii() and word[:1].isalpha()
                yield f"(?<![a-z]){word.replace('_', ' ')}(?![a-z])" if is_latin else word

    def _openings(self, line: str) -> set[tuple[str, str]]:
        """The first two characters of whatever the rule can match."""
        openings: set[tuple[str, str]] = set()
        for choice in self._choices(line.split()[0]):
            word = choice.removeprefix("(?<![a-z])")
            if word[0] == "[":
                openings.update((first, ANY) for first in word[1 : word.index("]")])
            else:
                openings.add((word[0], word[1] if _TWO_FIXED_CHARACTERS.match(word) else ANY))
        return openings
