"""How well classroom talk is read: its `teaching` label, its aspects, and the grade of a lesson.

python benchmarks/classroom_talk.py TALK.txt [--lessons LESSONS.txt]

The files are marked as in models/talk/README.md. A heading names a kind of talk, or a lesson.
"""

import argparse
import random
from collections import defaultdict
from pathlib import Path

from kesheng.bundling.marked import Marked, read_marked
from kesheng.opinion import verdict
from kesheng.opinion.comment import Comment, Remark
from kesheng.opinion.grade import summarize
from kesheng.opinion.reader import bundled_reader
from kesheng.opinion.scale import LOWEST_SCORES
from kesheng.opinion.topics import ASPECT_OF, NOTHING

Pair = tuple[Comment, Comment]  # as labelled, and as read


def as_labelled(marked: Marked) -> Comment:
    remarks = [
        Remark(
            start=start,
            end=end,
            kind=kind,
            aspects=filter(None, [ASPECT_OF.get(topic)]),
            confidence=1,
        )
        for start, end, (kind,), (topic,) in marked.marks
        if kind != NOTHING
    ]
    scored = [each for each in remarks if bundled_reader().aspects.are_scored(each.aspects)]
    teaching, only_wishes = verdict.teaching(scored)
    return Comment(
        text=marked.text,
        sentiment=verdict.sentiment(remarks),
        polarity=0,
        confidence=1,
        aspects=verdict.aspect_opinions(remarks, []),
        evidence=(),
        teaching=teaching,
        only_wishes=only_wishes,
        remarks=remarks,
    )


def by_heading(path: Path) -> dict[str, list[Pair]]:
    lines, pairs = list(read_marked(path)), defaultdict(list)
    for line, read in zip(lines, bundled_reader().read_many(x.text for x in lines), strict=True):
        pairs[line.heading].append((as_labelled(line), read))
    return pairs


def report_labels(name: str, pairs: list[Pair]) -> None:
    right = sum(labelled.teaching == read.teaching for labelled, read in pairs)
    print(f"{name:36}{right:4} of {len(pairs):3}  {right / len(pairs):.3f}")


def report_all(groups: dict[str, list[Pair]]) -> None:
    pairs = [pair for group in groups.values() for pair in group]
    report_labels("all", pairs)
    report_labels(
        "all with no opinion of the teaching", [p for p in pairs if p[0].teaching == "neutral"]
    )
    report_asides(pairs)
    labelled, found = (
        {(number, each.aspect) for number, comment in enumerate(side) for each in comment.aspects}
        for side in zip(*pairs, strict=True)
    )
    both = len(labelled & found)
    print(f"aspects: precision {both / len(found):.3f}, recall {both / len(labelled):.3f}")


def report_asides(pairs: list[Pair], draws: int = 1000) -> None:
    """Say how far 24 of the lines with no opinion, as they are read, move ten praises' score."""
    asides = [read for labelled, read in pairs if labelled.teaching == "neutral"]
    praises, chance = [[bundled_reader().read("讲得很好")]] * 10, random.Random(0)
    alone = summarize(praises).score
    falls = [
        alone - summarize(praises + [[each] for each in chance.sample(asides, 24)]).score
        for _ in range(draws)
    ]
    within = sum(fall <= 5 for fall in falls) / draws
    print(f"24 asides cost 10 praises {sum(falls) / draws:.1f} points; at most 5 in {within:.0%}")


def report_lessons(lessons: dict[str, list[Pair]]) -> None:
    grades, steps, gaps = list(LOWEST_SCORES), [], []
    for pairs in lessons.values():
        labelled, read = (summarize([each] for each in side) for side in zip(*pairs, strict=True))
        steps.append(abs(grades.index(labelled.grade) - grades.index(read.grade)))
        gaps.append(abs(labelled.score - read.score))
        print(f"labelled {labelled.score:5} {labelled.grade}\tread {read.score:5} {read.grade}")
    print(f"same grade in {steps.count(0)} of {len(steps)}, and at most {max(steps)} away")
    print(f"scores differ by {sum(gaps) / len(gaps):.1f} on average, and at most {max(gaps):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("talk", type=Path)
    parser.add_argument("--lessons", type=Path)
    arguments = parser.parse_args()
    print(f"Model {bundled_reader().version}")
    kinds = by_heading(arguments.talk)
    for kind, pairs in kinds.items():
        report_labels(kind, pairs)
    report_all(kinds)
    if arguments.lessons:
        report_lessons(lessons := by_heading(arguments.lessons))
        report_all(lessons)


if __name__ == "__main__":
    main()
