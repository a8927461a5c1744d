"""What was read of a questionnaire: its responses, and each column's use."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kesheng.errors import Message
from kesheng.ratings.columns import Column
from kesheng.ratings.headings import Topic
from kesheng.ratings.long_form import Responses
from kesheng.ratings.open_answers import written_in
from kesheng.ratings.scales import Scale
from kesheng.ratings.selection import Selection
from kesheng.ratings.weight_words import without_weight
from kesheng.ratings.weights import Weights
from kesheng.tables.account import Account, ColumnUse, Use

_Use = tuple[Use, Message | None]
_OF_ONE_ANSWER = Message.of("it does not describe a whole response")
_NAMESAKES = Message.of("tells apart teachers of one name")
_LABELS: dict[Topic, _Use] = {
    Topic.TEACHER: (Use.TEACHER, None),
    Topic.STAFF_NUMBER: (Use.TEACHER, _NAMESAKES),
    Topic.DEPARTMENT: (Use.TEACHER, _NAMESAKES),
    Topic.COURSE: (Use.COURSE, None),
    Topic.TERM: (Use.TERM, None),
    Topic.YEAR: (Use.TERM, Message.of("its academic year")),
}


class Counts(NamedTuple):
    used: int
    blank: int
    repeated: int


def account_of(
    columns: list[Column],
    responses: Responses,
    chosen: Selection,
    scales: Mapping[Column, Scale],
    counts: Counts,
    weights: Weights,
    settings: Mapping[Use, Column],
) -> Account:
    """List the file's `columns`, and after them any that were made of its questions."""
    table = columns[0].table
    uses = {each.number: _unused(each, _OF_ONE_ANSWER) for each in columns if responses.question}
    uses |= {each.number: use for each, use in _uses(responses, chosen, scales).items()}
    uses |= {it.number: (use, None) for use, it in settings.items() if it in chosen.left_out}
    names = {each.number: each.heading for each in (*columns, *responses.columns)}
    return Account(
        table.sheets,
        Message.of("{count:,} responses in {rows:,} rows", count=counts.used, rows=len(table.rows)),
        tuple(ColumnUse(number, name, *uses[number]) for number, name in names.items()),
        (
            *table.notes,
            *_notes(responses, chosen, counts),
            *_weights(chosen, weights),
            *weights.notes,
        ),
    )


def _uses(
    responses: Responses, chosen: Selection, scales: Mapping[Column, Scale]
) -> dict[Column, _Use]:
    uses: dict[Column, _Use] = dict.fromkeys(chosen.group, (Use.GROUP, None))
    uses |= {column: _LABELS[topic] for topic, column in chosen.labels.items()}
    uses |= {column: _unused(column, why) for column, why in chosen.left_out.items()}
    for column, scale in scales.items():
        use = Use.REVERSED if column in chosen.reversed else Use.ITEM
        uses[column] = Use.OVERALL if column is chosen.overall else use, _described(scale)
    if chosen.respondent:
        uses[chosen.respondent] = Use.RESPONDENT, Message.of("only to count each student once")
    if responses.question and responses.answer:
        uses[responses.question] = Use.QUESTION, Message.of("each is listed as a further column")
        uses[responses.answer] = Use.ANSWER, None
    return uses


def _unused(column: Column, why: Message) -> _Use:
    if column.use is Use.OPEN_ANSWERS or (not column.use and written_in(column)):
        return Use.OPEN_ANSWERS, None
    return Use.LEFT_OUT, why


def _notes(responses: Responses, chosen: Selection, counts: Counts) -> Iterator[Message]:
    if responses.question and not chosen.respondent:
        yield Message.of(
            "Students cannot be told apart, so a group has as many responses as its most answered "
            "question, put together in the order of the rows."
        )
    if counts.blank:
        yield Message.of("Left out {count:,} response(s) that answer no item.", count=counts.blank)
    if counts.repeated:
        yield Message.of(
            "{count:,} response(s) repeat a student in the same group. Each student counts once, "
            "with the mean of their answers.",
            count=counts.repeated,
        )


def _weights(chosen: Selection, weights: Weights) -> Iterator[Message]:
    pairs = zip(chosen.items, weights.shares, strict=True)
    listed = "、".join(f"{without_weight(item.name)} {100 * share:.4g}%" for item, share in pairs)
    if weights.source == "file":
        yield Message.of("Weights, from the file: {weights}.", weights=listed)
    elif weights.source == "school":
        yield Message.of("Weights, from the school's rules: {weights}.", weights=listed)
    elif weights.source == "chosen":
        yield Message.of("Weights, as you set them: {weights}.", weights=listed)


def _described(scale: Scale) -> Message:
    return Message.of(
        "best {best}, worst {worst}, counted as {low:g}–{high:g}",
        best=scale.label(scale.high),
        worst=scale.label(scale.low),
        low=scale.low,
        high=scale.high,
    )
