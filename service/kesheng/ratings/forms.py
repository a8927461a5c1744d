"""A questionnaire whose questions are known, so that nothing of its responses has to be guessed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, StrictBool, StrictInt

from kesheng.errors import Message
from kesheng.ratings.headings import Topic
from kesheng.ratings.labels import Labels, cross, group_name
from kesheng.ratings.open_answers import Written
from kesheng.ratings.options import Options
from kesheng.ratings.questionnaire import Questionnaire
from kesheng.ratings.results import Interpretation, Item, Setting
from kesheng.ratings.scales import Scale
from kesheng.ratings.weights import weights_by_name
from kesheng.tables.account import Account, ColumnUse, Use

GRADES = ("优秀", "良好", "中等", "及格", "不及格")
_NAMED = re.compile(r"([^:：]{1,12}?)\s*[:：]\s*(.+)")


class Statement(NamedTuple):
    name: str  # in reports, and in the school's weights
    text: str


class Form(BaseModel):
    model_config = ConfigDict(frozen=True)

    items: tuple[str, ...]  # as in 教学态度：老师备课认真, or the statement alone
    scale: tuple[str, ...]  # its answers, best first
    overall: str = ""  # the question that `GRADES` answer, if there is one
    open_questions: tuple[str, ...] = ()

    @property
    def statements(self) -> list[Statement]:
        found = ((item, _NAMED.fullmatch(item)) for item in self.items)
        return [Statement(*(named.groups() if named else (item, item))) for item, named in found]


class Filled(BaseModel):
    """One student's answers to a form. A choice is its place among those offered, from 0."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    ratings: tuple[StrictInt, ...]
    overall: StrictInt | None = None
    texts: tuple[str, ...] = ()
    for_school: StrictBool = False  # its words are for the case handlers alone


class About(NamedTuple):
    teacher: str
    course: str
    term: str


def questionnaire_of(
    title: str, form: Form, responses: Sequence[tuple[About, Filled]], options: Options
) -> Questionnaire:
    """Each response answers every item, and the overall grade if the form asks for it."""
    count, top = len(responses), len(form.scale)
    names = [statement.name for statement in form.statements]
    keys = [_labels(cells) for cells in zip(*(about for about, _ in responses), strict=True)]
    firsts, groups = cross(keys, count)
    scale = Scale(1, top, {}, {float(top - at): label for at, label in enumerate(form.scale)})
    ends = {"low": 1, "high": top, "best": form.scale[0], "worst": form.scale[-1]}
    weights = weights_by_name(names, options.school_weights)
    grades = np.array([filled.overall or 0 for _, filled in responses])

    def written() -> dict[str, list[Written]]:
        found = defaultdict(list)
        for row, (_, filled) in enumerate(responses):
            if own := [it for it in zip(form.open_questions, filled.texts, strict=False) if it[1]]:
                found[group_name(keys, row)].append(own)
        return found

    uses = [
        *((name, Use.ITEM) for name in names),
        *[(form.overall, Use.OVERALL)] * bool(form.overall),
        *((question, Use.OPEN_ANSWERS) for question in form.open_questions),
    ]
    return Questionnaire(
        reading=Interpretation(
            file=title,
            items=[Item(name=name, column=name, grounds="问卷设定", **ends) for name in names],
            group=[],
            labels={},
            overall=form.overall or None,
            left_out={},
            blank_rows=0,
        ),
        account=Account(
            (),
            Message.of("{count:,} responses, collected here", count=count),
            tuple(ColumnUse(number, *use) for number, use in enumerate(uses, 1)),
            weights.notes,
        ),
        scales=[scale] * len(names),
        units=1 - np.array([filled.ratings for _, filled in responses]) / (top - 1),
        row_count=count,
        is_first=np.ones(count, dtype=bool),
        rows=np.arange(count),
        lines=np.arange(count) + 1,
        labels=dict(zip((Topic.TEACHER, Topic.COURSE, Topic.TERM), keys, strict=True)),
        keys=keys,
        overall=Labels(list(GRADES), grades) if form.overall else None,
        identities={},
        weights=weights,
        groups=groups,
        settings=[Setting()] * len(firsts),
        written=written,
    )


def _labels(cells: Sequence[str]) -> Labels:
    places = {name: at for at, name in enumerate(sorted(set(cells)))}
    return Labels(list(places), np.array([places[cell] for cell in cells]))
