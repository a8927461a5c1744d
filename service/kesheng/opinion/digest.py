"""Sum up what a class said, for the two minutes that a teacher has."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import starmap
from math import ceil
from typing import NamedTuple

from pydantic import Field

from kesheng.opinion.aspect_list import Aspect
from kesheng.opinion.comment import Comment, Document, Remark
from kesheng.opinion.quotes import Mention, choose_quotes, count_respondents, group_alike
from kesheng.opinion.topics import FAULTING, FAULTS, PRAISING, QUESTIONS, Topic
from kesheng.text.masking import mask
from kesheng.text.normalize import normalize

MAX_POINTS = 5
MAX_CHANGES = 2
MIN_CONFIDENCE = 0.5
# A change needs two respondents and this share of all, unless the class is tiny.
MIN_CHANGE_SHARE = 0.03
TINY_CLASS_RESPONDENTS = 4

GENERAL = Aspect(label="总体", label_en="In general")
_TOPIC_OF: dict[tuple[str | None, str], str] = {
    (it.aspect, it.label): key for key, it in (FAULTS | QUESTIONS).items()
}


class Point(Document):
    """Something that one or more respondents said."""

    aspect: str | None = Field(description="The aspect's key, or null if there is no one aspect.")
    label: str = Field(description="The aspect or, more exactly, the fault or question: 讲得太快.")
    label_en: str = Field(description="The label in English.")
    count: int = Field(description="Respondents who said it.")
    quotes: tuple[str, ...] = Field(
        description="Up to three, masked, each from another respondent, the most typical first."
    )

    @property
    def key(self) -> str:
        """Name its fault or question or else its aspect, as the next lesson's digest would."""
        return _TOPIC_OF.get((self.aspect, self.label), self.aspect or "")


class Change(Point):
    """Something to do differently next time. Its count takes in complaints and suggestions."""

    against: int = Field(
        description="Respondents who praised this, saw it improve, or asked for the reverse."
    )
    advice: str = Field(description="What to try.")
    advice_en: str = Field(description="The advice in English.")


class Digest(Document):
    """A class's main points. Each list has up to five, the most often made first."""

    respondents: int = Field(description="Those who said anything.")
    changes: tuple[Change, ...] = Field(description="The two different ones that most raised.")
    strengths: tuple[Point, ...] = Field(description="Praise of the teaching. General comes last.")
    problems: tuple[Point, ...] = Field(
        description="Complaints about it, with wishes on the same fault. General comes last."
    )
    improvements: tuple[Point, ...] = Field(default=(), description="What has got better.")
    suggestions: tuple[Point, ...] = Field(description="Other wishes, like ones together.")
    questions: tuple[Point, ...] = Field(description="Questions, like ones together.")
    room: tuple[Point, ...] = Field(description="Problems that are not the teacher's doing.")


def digest(votes: Iterable[Sequence[Comment]], aspects: Mapping[str, Aspect]) -> Digest:
    """Find a class's main points, from each respondent's comments. Flagged ones are left out."""
    tally = _Tally(aspects)
    for comments in filter(None, votes):
        tally.add_respondent(comments)
    return tally.digest()


class _Subject(NamedTuple):
    aspect: str | None
    topic: str | None = None


_Group = tuple[_Subject, list[Mention]]


class _Tally:
    def __init__(self, aspects: Mapping[str, Aspect]) -> None:
        self._aspects = aspects
        self._respondents = 0
        self._said: dict[str, dict[_Subject, list[Mention]]] = defaultdict(
            lambda: defaultdict(list)
        )

    def add_respondent(self, comments: Iterable[Comment]) -> None:
        self._respondents += 1
        for comment in comments:
            if comment.concerns:
                continue
            masked = mask(comment.text)  # whole, since a remark may cut a name from its 我叫
            for remark in comment.remarks:
                if remark.confidence >= MIN_CONFIDENCE:
                    text = masked[remark.start : remark.end]
                    mention = Mention(self._respondents, text, normalize(text), remark.confidence)
                    for section, subject in self._places(remark):
                        self._said[section][subject].append(mention)

    def digest(self) -> Digest:
        complaints, wishes = self._said["complaint"], self._said["suggestion"]
        problems = {
            each: self._faulting(each) if each.topic else complaints[each] for each in complaints
        }
        other_wishes = {
            each: wishes[each] for each in wishes if not (each.topic and each in complaints)
        }
        strengths: dict[_Subject, list[Mention]] = defaultdict(list)
        for subject, mentions in self._said["praise"].items():
            strengths[_Subject(subject.aspect)] += mentions  # a fault's label would not suit praise
        return Digest(
            respondents=self._respondents,
            changes=self._changes(),
            strengths=self._specific_first(strengths),
            problems=self._specific_first(problems),
            improvements=self._specific_first(self._said["improvement"]),
            suggestions=self._by_meaning(other_wishes),
            questions=self._by_meaning(self._said["question"]),
            room=self._specific_first(self._said["room"]),
        )

    def _places(self, remark: Remark) -> list[tuple[str, _Subject]]:
        """List the sections and subjects that a remark counts under."""
        if remark.kind == "question":
            return [(remark.kind, _Subject(None, remark.topic))]
        keys = [key for key in remark.aspects if key in self._aspects]
        scored = [key for key in keys if self._aspects[key].scored]
        fault = FAULTS.get(remark.topic or "")
        subjects = [
            _Subject(key, remark.topic if fault and fault.aspect == key else None)
            for key in scored or keys
        ] or [_Subject(None)]
        if keys and not scored:
            return [("room", subjects[0])] if remark.kind in FAULTING else []
        # One complaint should not look like two problems.
        return [(remark.kind, each) for each in subjects[: None if remark.kind == "praise" else 1]]

    def _specific_first(self, said: Mapping[_Subject, list[Mention]]) -> tuple[Point, ...]:
        specific = self._main_points(group for group in said.items() if group[0].aspect)
        general = self._main_points(group for group in said.items() if not group[0].aspect)
        return (*specific, *general)[:MAX_POINTS]

    def _by_meaning(self, said: Mapping[_Subject, list[Mention]]) -> tuple[Point, ...]:
        """Group by the topic that the reader found or, where it found none, by wording."""
        return self._main_points(
            (subject, alike)
            for subject, mentions in said.items()
            for alike in ([mentions] if subject.topic else group_alike(mentions))
        )

    def _main_points(self, groups: Iterable[_Group]) -> tuple[Point, ...]:
        def rank(group: _Group) -> tuple[int, float, str, str]:
            subject, mentions = group
            confidence, text = max((mention.confidence, mention.text) for mention in mentions)
            return -count_respondents(mentions), -confidence, text, str(subject)

        return tuple(starmap(self._point, sorted(groups, key=rank)[:MAX_POINTS]))

    def _point(self, subject: _Subject, mentions: Sequence[Mention]) -> Point:
        wording = self._wording(subject)
        return Point(
            aspect=subject.aspect,
            label=wording.label,
            label_en=wording.label_en,
            count=count_respondents(mentions),
            quotes=choose_quotes(mentions),
        )

    def _wording(self, subject: _Subject) -> Aspect | Topic:
        if subject.topic:
            return FAULTS.get(subject.topic) or QUESTIONS[subject.topic]
        return self._aspects[subject.aspect] if subject.aspect else GENERAL

    def _changes(self) -> tuple[Change, ...]:
        def rank(each: tuple[_Subject, Change]) -> tuple[int, int, bool, str]:
            subject, change = each
            return -change.count, change.against, not subject.topic, change.label

        chosen: dict[_Subject, Change] = {}
        for subject, change in sorted(self._possible_changes(), key=rank):
            if not any(_overlap(subject, other) for other in chosen):
                chosen[subject] = change
        return tuple(chosen.values())[:MAX_CHANGES]

    def _possible_changes(self) -> Iterator[tuple[_Subject, Change]]:
        is_tiny = self._respondents <= TINY_CLASS_RESPONDENTS
        needed = 1 if is_tiny else max(2, ceil(MIN_CHANGE_SHARE * self._respondents))
        for subject in self._said["complaint"].keys() | self._said["suggestion"].keys():
            opposite = subject.topic and FAULTS[subject.topic].opposite
            reverse = self._faulting(subject._replace(topic=opposite)) if opposite else []
            mentions = self._faulting(subject)
            support = count_respondents(mentions)
            if subject.aspect and support >= needed and support > count_respondents(reverse):
                wording = self._wording(subject)
                change = Change(
                    **dict(self._point(subject, mentions)),
                    against=count_respondents([*reverse, *self._praising(subject)]),
                    advice=wording.advice,
                    advice_en=wording.advice_en,
                )
                yield subject, change

    def _faulting(self, subject: _Subject) -> list[Mention]:
        return [mention for kind in FAULTING for mention in self._said[kind].get(subject, ())]

    def _praising(self, subject: _Subject) -> list[Mention]:
        """List praise of this very subject: clear explanations are no use if nobody hears them."""
        return [
            mention
            for kind in PRAISING
            for praised, mentions in self._said[kind].items()
            if praised == subject or (praised.aspect, None) == subject
            for mention in mentions
        ]


def _overlap(first: _Subject, second: _Subject) -> bool:
    """Tell whether two changes would be one thing said twice, as 节奏 and 讲得太快 would."""
    return any(
        (other.topic or other.aspect) in FAULTS[one.topic].much_like
        for one, other in ((first, second), (second, first))
        if one.topic
    )
