"""What was read of a questionnaire: its responses, and each column's use."""

from collections.abc import Mapping

from kesheng.errors import Message
from kesheng.ratings.columns import Column
from kesheng.ratings.headings import Topic
from kesheng.ratings.open_answers import written_in
from kesheng.ratings.scales import Scale
from kesheng.ratings.selection import Selection
from kesheng.tables.account import Account, ColumnUse, Use

_NAMESAKES = Message.of("tells apart teachers of one name")
_LABELS: dict[Topic, tuple[Use, Message | None]] = {
    Topic.TEACHER: (Use.TEACHER, None),
    Topic.STAFF_NUMBER: (Use.TEACHER, _NAMESAKES),
    Topic.DEPARTMENT: (Use.TEACHER, _NAMESAKES),
    Topic.COURSE: (Use.COURSE, None),
    Topic.TERM: (Use.TERM, None),
    Topic.YEAR: (Use.TERM, Message.of("its academic year")),
}


def account_of(
    columns: list[Column], chosen: Selection, scales: Mapping[Column, Scale], responses: int
) -> Account:
    table = columns[0].table
    uses: dict[Column, tuple[Use, Message | None]] = dict.fromkeys(chosen.group, (Use.GROUP, None))
    uses |= {column: _LABELS[topic] for topic, column in chosen.labels.items()}
    for column, scale in scales.items():
        use = Use.REVERSED if column in chosen.reversed else Use.ITEM
        uses[column] = Use.OVERALL if column is chosen.overall else use, _described(scale)
    for column, why in chosen.left_out.items():
        is_open = column.use is not Use.LEFT_OUT and (column.use or written_in(column))
        uses[column] = (Use.OPEN_ANSWERS, None) if is_open else (Use.LEFT_OUT, why)
    notes = list(table.notes)
    if blank := len(table.rows) - responses:
        notes.append(Message.of("Left out {count:,} row(s) that answer no item.", count=blank))
    return Account(
        table.sheets,
        Message.of("{count:,} responses in {rows:,} rows", count=responses, rows=len(table.rows)),
        tuple(ColumnUse(each.number, each.heading, *uses[each]) for each in columns),
        tuple(notes),
    )


def _described(scale: Scale) -> Message:
    return Message.of(
        "best {best}, worst {worst}, counted as {low:g}–{high:g}",
        best=scale.label(scale.high),
        worst=scale.label(scale.low),
        low=scale.low,
        high=scale.high,
    )
