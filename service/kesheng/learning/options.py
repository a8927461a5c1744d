"""What a user may choose, and the limits. An `Ambiguous` error names one of these fields."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from kesheng.errors import Ambiguous, BadInput, Message, TooLarge
from kesheng.tables import Table
from kesheng.tables.account import Use

MAX_STUDENTS = 50_000
MAX_COLUMNS = 500
MAX_FEATURES = 60
MAX_HIDDEN_LAYERS, MAX_HIDDEN_UNITS = 3, 64
MAX_GROUPS = 8

# What `uses` may say of a column. A model's own features are settled when it is trained.
PREDICTION_USES = (Use.STUDENT, Use.NAME, Use.CLASS, Use.COURSE, Use.TERM, Use.STATUS, Use.LEFT_OUT)
GROUPING_USES = (Use.FEATURE, *PREDICTION_USES)
TRAINING_USES = (Use.OUTCOME, *GROUPING_USES)
# Of one student's several rows, only the first sitting counts, or each row is a record.
REPEATS = ("first", "each")


@dataclass(frozen=True)
class TrainOptions:
    target: str | None = None  # None raises `Ambiguous`, with the columns to choose from
    features: Sequence[str] = ()  # by default, every column that may be a behaviour
    class_column: str | None = None  # by default, one headed 班级 or the like
    pass_mark: float | None = None
    bad: Sequence[str] = ()  # the categories or grades to warn of
    hidden: Sequence[int] = (32,)  # the units in each of the network's hidden layers
    uses: Mapping[int, Use] = field(default_factory=dict)  # by column number; overrules the rest
    repeats: str | None = None  # one of REPEATS; None asks, if the file does not tell

    def __post_init__(self) -> None:
        fits = all(1 <= units <= MAX_HIDDEN_UNITS for units in self.hidden)
        if not fits or not 1 <= len(self.hidden) <= MAX_HIDDEN_LAYERS:
            raise BadInput(
                "The network takes 1 to {layers} hidden layers of 1 to {units} units each.",
                layers=MAX_HIDDEN_LAYERS,
                units=MAX_HIDDEN_UNITS,
            )
        if self.pass_mark is not None and not math.isfinite(self.pass_mark):
            raise BadInput("The pass mark must be a number.")


@dataclass(frozen=True)
class RunOptions:
    # How much of the training file's period this file covers: 0.5 half-way. By default it is found.
    progress: float | None = None
    uses: Mapping[int, Use] = field(default_factory=dict)  # by column number
    repeats: str | None = None

    def __post_init__(self) -> None:
        if self.progress is not None and not 0.05 <= self.progress <= 3:
            raise BadInput("Progress is a share of the term, from 5% to 300%, such as 50% or 8/16.")


def ambiguous(
    file: str,
    doubt: Message,
    question: str,
    *,
    option: str,
    column: str | None = None,
    choices: Sequence[str] = (),
) -> Ambiguous:
    where = (
        file
        if column is None
        else Message.of("{path}, column {column!r}", path=file, column=column)
    )
    listed = ", ".join(map(repr, choices[:12])) + (", …" if choices[12:] else "")
    message = (
        Message.of(
            "{where}: {doubt} Settle it with --{option}: {listed}.",
            where=where,
            doubt=doubt,
            option=option,
            listed=listed,
        )
        if choices
        else Message.of(
            "{where}: {doubt} Settle it with --{option}.", where=where, doubt=doubt, option=option
        )
    )
    return Ambiguous(message, question=question, option=option, column=column, choices=choices)


def within_limits(table: Table) -> Table:
    """Check a table against the limits, and return it known by its file's name alone."""
    name = table.path.name
    if len(table.rows) > MAX_STUDENTS:
        raise TooLarge(
            "{name} has over {limit:,} students. Split it by course.", name=name, limit=MAX_STUDENTS
        )
    if len(table.columns) > MAX_COLUMNS:
        raise TooLarge(
            "{name} has over {limit} columns. Delete those that are not needed.",
            name=name,
            limit=MAX_COLUMNS,
        )
    if not table.rows:
        raise BadInput("{name} has no students.", name=name)
    return replace(table, path=Path(name))
