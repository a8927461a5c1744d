"""How much each item counts: as the caller says, or else the school, or else the file."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kesheng.errors import Ambiguous, BadInput, Message
from kesheng.estimators.arrays import Floats
from kesheng.ratings.columns import Column
from kesheng.ratings.options import Options
from kesheng.ratings.results import WeightSource
from kesheng.ratings.weight_words import Stated, without_weight
from kesheng.tables.table import fold

_USUAL_TOPS = {5, 7, 10, 100}
_FOR_OTHER_ITEMS = Message.of("The school's weights are for other items, and are not used.")
_Groups = dict[Stated, list[Column]]


class Weights(NamedTuple):
    shares: Floats  # of each item, adding up to 1
    source: WeightSource
    notes: tuple[Message, ...] = ()


def weights_of(items: list[Column], options: Options) -> Weights:
    given = options.weights
    if given == "equal":
        return _equal(items)
    if given and not isinstance(given, str):
        return _scaled(items, _chosen(items, given), "chosen")
    if given or not options.school_weights:
        return _from_headings(items, given if isinstance(given, str) else None)
    found, unknown = _by_name(items, options.school_weights)
    if any(found.values()) and (len(found) == len(items) or not unknown):
        note = Message.of("The school's weights are used in place of those in the file.")
        return _scaled(items, found, "school", *[note] * bool(_stated(items)))
    weights = _from_headings(items, None)
    return weights._replace(notes=(_FOR_OTHER_ITEMS, *weights.notes))


def weights_by_name(names: Sequence[str], school_weights: Mapping[str, float]) -> Weights:
    """Weigh the items of a form that has no weights of its own."""
    known, keys = {_key(name): it for name, it in school_weights.items()}, list(map(_key, names))
    values = np.array([known.get(key, 0) for key in keys], dtype=float)
    if values.any() and (known.keys() >= set(keys) or known.keys() <= set(keys)):
        return Weights(values / values.sum(), "school")
    return _equal(names)._replace(notes=(_FOR_OTHER_ITEMS,) * bool(known))


def weighted_among(columns: Sequence[Column]) -> set[Column]:
    """Return the columns that the form counts towards its score, whatever else they look like."""
    groups = _stated([each for each in columns if each.weights and each.weights[0].value < 100])
    is_sure = _is_whole(groups) or all(each.sort == "share" for each in groups)
    return {it for own in groups.values() for it in own} if is_sure and len(groups) > 1 else set()


def _stated(columns: Sequence[Column]) -> _Groups:
    """Return each weight with the columns that share it, unless the figures are no weights."""
    groups: _Groups = defaultdict(list)
    for column in columns:
        if column.weights:
            groups[column.weights[0]].append(column)
    if len(groups) == 1:  # it is said of the whole form, whose items may have their own
        ((only, own),) = groups.items()
        if all(each.weights[1:] for each in own):
            return {each.weights[-1]: [each] for each in own}
        if only.sort != "share" or only.value == 100 or len(own) == len(columns):
            return {}
    if not _is_whole(groups):
        groups = {each: own for each, own in groups.items() if each.sort != "bare"}
    if any(each.sort == "share" for each in groups):
        return {each: own for each, own in groups.items() if each.sort != "marks"}
    values, covered = {each.value for each in groups}, sum(map(len, groups.values()))
    if _is_whole(groups):
        is_scale = len(values) == 1 and values <= _USUAL_TOPS and covered == len(groups)
    else:
        is_scale = len(values) == 1 or (values <= _USUAL_TOPS and covered < len(columns))
    return {} if is_scale else groups


def _from_headings(items: list[Column], way: str | None) -> Weights:
    groups = _stated(items)
    found: dict[Column, float] = {}
    for stated, own in groups.items():
        parts = [each.weights[-1].value if each.weights[1:] else 0 for each in own]
        parts = parts if all(parts) else [1] * len(own)
        found |= {it: stated.value * part / sum(parts) for it, part in zip(own, parts, strict=True)}
    if not any(found.values()):
        return _equal(items)
    total, others = sum(found.values()), [each for each in items if each not in found]
    left = (1 if max(each.value for each in groups) < 1 else 100) - total
    if _is_whole(groups):
        return _scaled(items, found, "file")
    if others and way == "rest" and left > 0:
        return _scaled(items, found | dict.fromkeys(others, left / len(others)), "file")
    if others and way != "stated":
        raise _some_unweighted(others[0], has_rest=left > 0)
    if not way and all(each.sort == "marks" and each.value in _USUAL_TOPS for each in groups):
        raise _marks_or_scales(items[0])
    note = Message.of(
        "The weights add up to {total:g}, so each counts as its share of that.", total=total
    )
    return _scaled(items, found, "file", note)


def _chosen(
    items: list[Column], given: Mapping[str, float] | Sequence[float]
) -> dict[Column, float]:
    names = "、".join(without_weight(each.name) for each in items)
    if isinstance(given, Mapping):
        found, unknown = _by_name(items, given, by_number=True)
        if unknown:
            raise BadInput(
                "{name!r} has a weight, but is not an item. The items are: {names}.",
                name=unknown[0],
                names=names,
            )
    else:
        found = dict(zip(items, given, strict=True)) if len(given) == len(items) else {}
    if len(found) < len(items):
        raise BadInput("Give a weight to each item, or 0 to leave it out: {names}.", names=names)
    if not any(found.values()):
        raise BadInput("At least one weight must be above 0.")
    return found


def _by_name(
    items: list[Column], weights: Mapping[str, float], *, by_number: bool = False
) -> tuple[dict[Column, float], list[str]]:
    """A name may be that of a group of items, which share it. Those that fit none come second."""
    found: defaultdict[Column, float] = defaultdict(float)
    unknown = []
    keys = {each: [_key(tier) for tier in (*each.tiers, each.name)] for each in items}
    for name, weight in weights.items():
        key = _key(name)
        own = [each for each in items if name == each.heading]
        own = own or [
            it for it in items if key in keys[it] or (by_number and key == str(it.number))
        ]
        unknown += [] if own else [name]
        for column in own:
            found[column] += weight / len(own)
    return dict(found), unknown


def _key(name: str) -> str:
    return fold(without_weight(name)).rstrip(":?。")


def _is_whole(groups: _Groups) -> bool:
    total = sum(each.value for each in groups)
    return any(math.isclose(total, whole, rel_tol=0.002) for whole in (1, 100))


def _equal(items: Sequence[object]) -> Weights:
    return Weights(np.full(len(items), 1 / len(items)), "equal")


def _scaled(
    items: list[Column], found: Mapping[Column, float], source: WeightSource, *notes: Message
) -> Weights:
    values = np.array([found.get(each, 0) for each in items], dtype=float)
    if source == "file" and np.allclose(values, values[0]):
        return _equal(items)
    if idle := [each.name for each in items if not found.get(each)]:
        note = Message.of(
            "With no weight, and so not in the score: {names}.", names="、".join(idle)
        )
        notes += (note,)
    return Weights(values / values.sum(), source, notes)


def _some_unweighted(column: Column, *, has_rest: bool) -> Ambiguous:
    problem = Message.of(
        "other items have weights, and this has none. Add --weights stated to score only those, "
        "--weights equal to ignore them, or --weights rest to share out what they leave of 100."
    )
    question = "其他题有权重，这一题没有。怎样计分？"
    return column.ambiguous(problem, question, "weights", *["rest"] * has_rest, "stated", "equal")


def _marks_or_scales(column: Column) -> Ambiguous:
    problem = Message.of(
        "the items' full marks differ, and do not add up to 100. Add --weights stated if they are "
        "weights, or --weights equal if they are only scales."
    )
    question = "各题的满分不同，合计也不是 100。满分是否就是权重？"
    return column.ambiguous(problem, question, "weights", "stated", "equal")
