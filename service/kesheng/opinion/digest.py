"""What a class said, in the two minutes that a teacher has."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import ceil
from typing import NamedTuple

from pydantic import Field

from kesheng.opinion.aspect_list import Aspect
from kesheng.opinion.comment import Comment, Document, Remark
from kesheng.opinion.faults import Fault, known_faults
from kesheng.opinion.quotes import Voice, choose_quotes, count_respondents, group_alike
from kesheng.text.masking import mask
from kesheng.text.normalize import normalize

MAX_POINTS = 5
MAX_CHANGES = 2
MIN_OPINION_CONFIDENCE = 0.6
# A change needs two respondents and this share of all, unless the class is tiny.
MIN_CHANGE_SHARE = 0.03
TINY_CLASS_RESPONDENTS = 4

GENERAL = Aspect(label="总体", label_en="In general")


class Point(Document):
    """Something that one or more respondents said."""

    aspect: str | None = Field(description="The aspect's key, or null if there is no one aspect.")
    label: str = Field(description="The aspect or, more exactly, the fault: 讲得太快.")
    label_en: str = Field(description="The label in English.")
    count: int = Field(description="Respondents who said it.")
    quotes: tuple[str, ...] = Field(
        description="Up to three, masked, each from another respondent, the most typical first."
    )


class Change(Point):
    """Something to do differently next time. Its count takes in complaints and suggestions."""

    against: int = Field(description="Respondents who praised this, or asked for the reverse.")
    advice: str = Field(description="What to try.")
    advice_en: str = Field(description="The advice in English.")


class Digest(Document):
    """A class's main points. Each list has up to five, the most often made first."""

    respondents: int = Field(description="Those who said anything.")
    changes: tuple[Change, ...] = Field(description="Up to two, the best supported first.")
    strengths: tuple[Point, ...] = Field(description="Praise of the teaching. General comes last.")
    problems: tuple[Point, ...] = Field(description="Complaints about it. General comes last.")
    suggestions: tuple[Point, ...] = Field(description="Wishes for change, like ones together.")
    questions: tuple[Point, ...] = Field(description="Questions, like ones together.")
    room: tuple[Point, ...] = Field(description="Problems that are not the teacher's doing.")


def digest(votes: Iterable[Sequence[Comment]], aspects: Mapping[str, Aspect]) -> Digest:
    """Each of `votes` is one respondent's comments. Those with concerns are left out."""
    tally = _Tally(aspects)
    for comments in filter(None, votes):
        tally.add_respondent(comments)
    return tally.digest()


class _Topic(NamedTuple):
    aspect: str | None
    fault: str | None = None


_Group = tuple[_Topic, list[Voice]]


class _Tally:
    def __init__(self, aspects: Mapping[str, Aspect]) -> None:
        self._aspects = aspects
        scored = {key for key, aspect in aspects.items() if aspect.scored}
        self._faults = {
            key: fault for key, fault in known_faults().items() if fault.aspects[0] in scored
        }
        self._respondents = 0
        self._said: dict[str, dict[_Topic, list[Voice]]] = defaultdict(lambda: defaultdict(list))

    def add_respondent(self, comments: Iterable[Comment]) -> None:
        self._respondents += 1
        for comment in comments:
            if comment.concerns:
                continue
            masked = mask(comment.text)  # whole, since a remark may cut a name from its 我叫
            for remark in comment.remarks:
                if remark.kind == "question" or remark.confidence >= MIN_OPINION_CONFIDENCE:
                    text = masked[remark.start : remark.end]
                    voice = Voice(self._respondents, text, normalize(text), remark.confidence)
                    for section, topic in self._places(remark, voice.plain):
                        self._said[section][topic].append(voice)

    def digest(self) -> Digest:
        return Digest(
            respondents=self._respondents,
            changes=self._changes(),
            strengths=self._by_topic("praise"),
            problems=self._by_topic("complaint"),
            suggestions=self._by_wording("suggestion"),
            questions=self._by_wording("question"),
            room=self._by_topic("room"),
        )

    def _places(self, remark: Remark, plain: str) -> list[tuple[str, _Topic]]:
        """The sections and topics that a remark counts under."""
        if remark.kind == "question":
            return [("question", _Topic(None))]
        keys = [key for key in remark.aspects if key in self._aspects]
        scored = [key for key in keys if self._aspects[key].scored]
        if keys and not scored:
            return [] if remark.kind == "praise" else [("room", _Topic(keys[0]))]
        if remark.kind != "praise":
            for key, fault in self._faults.items():
                if fault.applies_to(scored) and fault.said.search(plain):
                    return [(remark.kind, _Topic(fault.aspects[0], key))]
            del scored[1:]  # one complaint should not look like two problems
        return [(remark.kind, _Topic(key)) for key in scored] or [(remark.kind, _Topic(None))]

    def _by_topic(self, section: str) -> tuple[Point, ...]:
        said = self._said[section]
        specific = self._main_points(group for group in said.items() if group[0].aspect)
        general = self._main_points(group for group in said.items() if not group[0].aspect)
        return (*specific, *general)[:MAX_POINTS]

    def _by_wording(self, section: str) -> tuple[Point, ...]:
        return self._main_points(
            (topic, alike)
            for topic, voices in self._said[section].items()
            for alike in ([voices] if topic.fault else group_alike(voices))
        )

    def _main_points(self, groups: Iterable[_Group]) -> tuple[Point, ...]:
        def rank(group: _Group) -> tuple[int, float, str, str]:
            topic, voices = group
            confidence, text = max((voice.confidence, voice.text) for voice in voices)
            return -count_respondents(voices), -confidence, text, str(topic)

        main = sorted(groups, key=rank)[:MAX_POINTS]
        return tuple(self._point(topic, voices) for topic, voices in main)

    def _point(self, topic: _Topic, voices: Sequence[Voice]) -> Point:
        subject = self._subject(topic)
        return Point(
            aspect=topic.aspect,
            label=subject.label,
            label_en=subject.label_en,
            count=count_respondents(voices),
            quotes=choose_quotes(voices),
        )

    def _subject(self, topic: _Topic) -> Aspect | Fault:
        if topic.fault:
            return self._faults[topic.fault]
        return self._aspects[topic.aspect] if topic.aspect else GENERAL

    def _changes(self) -> tuple[Change, ...]:
        ranked = sorted(
            self._possible_changes(),
            key=lambda change: (change.against - change.count, -change.count, change.label),
        )
        return tuple(ranked[:MAX_CHANGES])

    def _possible_changes(self) -> Iterator[Change]:
        is_tiny = self._respondents <= TINY_CLASS_RESPONDENTS
        needed = 1 if is_tiny else max(2, ceil(MIN_CHANGE_SHARE * self._respondents))
        for topic in self._said["complaint"].keys() | self._said["suggestion"].keys():
            voices, reverse = self._faulting(topic), self._faulting(self._reverse(topic))
            support = count_respondents(voices)
            if topic.aspect and support >= needed and support > count_respondents(reverse):
                subject = self._subject(topic)
                yield Change(
                    **dict(self._point(topic, voices)),
                    against=count_respondents([*reverse, *self._praising(topic)]),
                    advice=subject.advice,
                    advice_en=subject.advice_en,
                )

    def _reverse(self, topic: _Topic) -> _Topic | None:
        opposite = topic.fault and self._faults[topic.fault].opposite
        return _Topic(topic.aspect, opposite) if opposite else None

    def _faulting(self, topic: _Topic | None) -> list[Voice]:
        if topic is None:
            return []
        return self._said["complaint"].get(topic, []) + self._said["suggestion"].get(topic, [])

    def _praising(self, topic: _Topic) -> list[Voice]:
        """Praise of clear explanations is no answer to those who cannot hear them."""
        voices = self._said["praise"].get(_Topic(topic.aspect), [])
        if topic.fault is None:
            return voices
        return [voice for voice in voices if self._faults[topic.fault].denied.search(voice.plain)]
