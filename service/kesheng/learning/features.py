"""A column as numbers: read one way when a model is trained, and the same way when it is run."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kesheng.errors import BadInput, Message
from kesheng.estimators.arrays import Floats
from kesheng.learning.base import ModelPart, Notice
from kesheng.learning.grade_words import is_excused, is_not_done, rating_of
from kesheng.learning.headings import heading_stem
from kesheng.reports import NumberFormat
from kesheng.tables import Table
from kesheng.tables.cells import is_placeholder
from kesheng.tables.quantities import Quantities, Unit, read_quantities, weight_in
from kesheng.tables.table import fold, unique

MAX_LEVELS = 10
MIN_STUDENTS_IN_LEVEL = 5  # a rarer word might tell who wrote it, and teaches nothing
MAX_UNREAD_SHARE = 0.2
_UNITS = {
    Unit.NUMBER: Message.of("a number"),
    Unit.SHARE: Message.of("a share"),
    Unit.MINUTES: Message.of("in minutes"),
}


class Feature(ModelPart):
    name: str
    unit: Unit = Unit.NUMBER
    out_of: float | None = None  # the 20 of 12/20
    is_rating: bool = False  # written as 优秀, 同意 or A, and read from 1 to 5
    levels: Sequence[str] = ()  # for a category, whose value is an index into these

    @property
    def shown_as(self) -> NumberFormat:
        return NumberFormat(0, is_percent=True) if self.unit is Unit.SHARE else NumberFormat(1)

    @property
    def read_as(self) -> Message:
        if self.levels:
            return Message.of("{count} categories", count=len(self.levels))
        if self.is_rating:
            return Message.of("grades, from 1 to 5")
        return _UNITS[self.unit]

    def text(self, value: float) -> str:
        if np.isnan(value):
            return "无记录"
        if self.levels:
            return self.levels[int(value)]
        if self.unit is Unit.SHARE:
            return self.shown_as.text(value)
        number = f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
        return f"{number} 分钟" if self.unit is Unit.MINUTES else number


class FeatureValues(NamedTuple):
    feature: Feature
    values: Floats  # NaN for a blank
    unread: list[int]

    def notices(self, table: Table) -> list[Notice]:
        if not self.unread:
            return []
        name, count = self.feature.name, len(self.unread)
        rows = ", ".join(str(table.rows[index].number) for index in self.unread[:5])
        return [
            Notice(
                f"{name!r}: {count} cells cannot be read and count as blank (row {rows}).",
                f"“{name}”有 {count} 格无法识别，按空白处理（第 {rows} 行）。",
            )
        ]


def read_feature(name: str, cells: Sequence[str]) -> FeatureValues | None:
    """Read a column as amounts, ratings or categories, or return None if it is none of them."""
    cells = _cleared(cells)
    filled = sum(map(bool, cells))
    amounts = _amounts(name, cells)
    if len(amounts.unread) <= MAX_UNREAD_SHARE * filled and not all(
        is_not_done(cell) for cell in set(cells) if cell
    ):
        feature = Feature(name=name, unit=amounts.unit, out_of=amounts.out_of)
        return FeatureValues(feature, np.array(amounts.values, dtype=float), amounts.unread)
    ratings = _ratings(Feature(name=name, is_rating=True), cells)
    if len(ratings.unread) <= MAX_UNREAD_SHARE * filled / 2:
        return ratings
    counts = Counter(map(fold, filter(None, cells)))
    levels = sorted(word for word, count in counts.items() if count >= MIN_STUDENTS_IN_LEVEL)
    is_covered = sum(counts[level] for level in levels) >= (1 - MAX_UNREAD_SHARE) * filled
    if 2 <= len(levels) <= MAX_LEVELS and is_covered:
        return _categories(Feature(name=name, levels=levels), cells)._replace(unread=[])
    return None


def find_features(table: Table, features: Sequence[Feature]) -> list[str]:
    """Find the column of each of a trained model's features, wherever another file has it."""
    columns = {feature.name: find_column(table, feature.name) for feature in features}
    if missing := [name for name, column in columns.items() if column is None]:
        listed = ", ".join(map(repr, missing[:6])) + (", …" if missing[6:] else "")
        raise BadInput(
            "{path} lacks {listed}, which the model needs. Export the same columns, or train "
            "again with --features naming those that both have.",
            path=table.path,
            listed=listed,
        )
    return list(filter(None, columns.values()))


def find_column(table: Table, name: str) -> str | None:
    """A heading is put after its sheet's name, or the one above it, only while it is repeated."""
    for spelling in (str, fold, heading_stem):
        matches = [column for column in table.columns if spelling(column) == spelling(name)]
        if len(matches) == 1:
            return matches[0]
    if len(table.sheets) > 1:
        pairs = [(f"{sheet} {it}", it) for sheet in table.sheets for it in table.columns]
    else:
        lowest = unique(["".join(headings[-1:]) for headings in table.headings])
        pairs = list(zip(lowest, table.columns, strict=False))
    return dict(pairs).get(name)


def reread(table: Table, column: str, feature: Feature) -> FeatureValues:
    """Read a column as the model's feature was read."""
    cells = _cleared(table.values(column))
    if feature.levels:
        return _categories(feature, cells)
    reading = _ratings(feature, cells) if feature.is_rating else _same_unit(column, cells, feature)
    if len(reading.unread) > max(MAX_UNREAD_SHARE * len(cells), len(cells) > 1):
        row = reading.unread[0]
        raise BadInput(
            "{path}, row {row}: {column!r} holds {cell!r}, which is not written as in the file "
            "that the model learned from.",
            path=table.path,
            row=table.rows[row].number,
            column=column,
            cell=cells[row][:20],
        )
    return reading


def _same_unit(column: str, cells: list[str], feature: Feature) -> FeatureValues:
    amounts = _amounts(column, cells, None if feature.unit is Unit.NUMBER else feature.unit)
    values = np.array(amounts.values, dtype=float)
    # Bare numbers may have been minutes all along, but 12 is not 12/20 and may not be 12%.
    is_comparable = amounts.unit is feature.unit or (
        feature.unit is Unit.NUMBER and amounts.unit is Unit.MINUTES
    )
    if feature.out_of and not amounts.out_of:
        bare = read_quantities("", cells)
        is_comparable &= bare.unit is Unit.SHARE or all((each or 0) <= 1 for each in bare.values)
    unread = amounts.unread if is_comparable else [row for row, cell in enumerate(cells) if cell]
    if amounts.unit is Unit.NUMBER:
        values = _at_learned_weight(values, column, feature)
    return FeatureValues(feature.model_copy(update={"out_of": amounts.out_of}), values, unread)


def _at_learned_weight(values: Floats, column: str, feature: Feature) -> Floats:
    """20 points under 课程视频(20%) are what 30 were under 课程视频(30%). Marks of 100 stay."""
    weight, learned_weight = weight_in(column), weight_in(feature.name)
    if weight and learned_weight and not (values > weight).any():
        return values * (learned_weight / weight)
    return values


def _cleared(cells: Sequence[str]) -> list[str]:
    blank = {cell for cell in set(cells) if is_placeholder(cell) or is_excused(cell)}
    return ["" if cell in blank else cell for cell in cells]


def _amounts(name: str, cells: list[str], unit: Unit | None = None) -> Quantities:
    not_done = set(filter(is_not_done, set(cells)))
    return read_quantities(name, ["0" if cell in not_done else cell for cell in cells], unit)


def _ratings(feature: Feature, cells: list[str]) -> FeatureValues:
    digits = {str(number): float(number) for number in range(1, 6)}
    rating = {
        cell: 0.0 if is_not_done(cell) else rating_of(cell) or digits.get(cell)
        for cell in set(cells)
    }
    return _looked_up(feature, cells, rating)


def _categories(feature: Feature, cells: list[str]) -> FeatureValues:
    index_of = {level: float(index) for index, level in enumerate(feature.levels)}
    return _looked_up(feature, cells, {cell: index_of.get(fold(cell)) for cell in set(cells)})


def _looked_up(
    feature: Feature, cells: list[str], value_of: dict[str, float | None]
) -> FeatureValues:
    unread = [row for row, cell in enumerate(cells) if cell and value_of[cell] is None]
    return FeatureValues(feature, np.array([value_of[cell] for cell in cells], dtype=float), unread)
