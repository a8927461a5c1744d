"""A table's rows as records, each of one student in one course, and the account of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kesheng.errors import Message
from kesheng.estimators.arrays import Indexes, Mask
from kesheng.learning.headings import RESULT, says
from kesheng.learning.labels import Labels, find_labels
from kesheng.learning.sittings import Person, find_records, joined
from kesheng.learning.voiding import void_marks
from kesheng.tables import Table
from kesheng.tables.account import Account, ColumnUse, Use
from kesheng.tables.cells import is_placeholder
from kesheng.tables.notes import spans
from kesheng.tables.roles import Role
from kesheng.tables.table import fold


class Student(NamedTuple):
    row: int  # as the user sees it in the file
    id: str
    name: str

    @property
    def label(self) -> str:
        return " ".join(filter(None, (self.id, self.name))) or f"第 {self.row} 行"


@dataclass(frozen=True)
class Records:
    table: Table  # a row for each record
    roles: Sequence[Role]
    labels: Labels
    students: list[Student]
    people: Indexes  # the same for two records of one student
    penalised: Mask  # those failed for cheating or the like
    file_rows: int
    notes: list[Message]

    def account(
        self,
        read: Mapping[str, tuple[Use, Message]],
        notes: Sequence[Message] = (),
        used: Mask | None = None,
    ) -> Account:
        """Say what was read. `read` has the job's word on columns, and `used` on records."""
        table, people = self.table, self.people if used is None else self.people[used]
        students = len(np.unique(people))
        rows = (
            Message.of(
                "{students:,} students from {rows:,} rows", students=students, rows=self.file_rows
            )
            if students == len(people)
            else Message.of(
                "{records:,} records of {students:,} students from {rows:,} rows",
                records=len(people),
                students=students,
                rows=self.file_rows,
            )
        )
        labels = {name: (use, None) for name, use in self.labels.uses.items()}
        columns = tuple(
            ColumnUse(number, name, *(read.get(name) or labels[name]))
            for number, name in zip(table.column_numbers, table.columns, strict=True)
        )
        return Account(table.sheets, rows, columns, (*table.notes, *self.notes, *notes))


def read_records(
    table: Table,
    roles: Sequence[Role],
    chosen: Mapping[str, Use],
    repeats: str | None = None,
    result: str | None = None,
) -> Records:
    """`result` is the column that tells a pass from a fail, if there is one."""
    labels = find_labels(table, roles, chosen)
    voided = void_marks(table, labels)
    resits = {at for at, found in voided.statuses.items() if any(it.is_resit for it in found)}
    whose = _people(_students(table, labels), resits)
    found = find_records(voided, roles, labels, whose, repeats, result)
    own = [
        at
        for at, name in enumerate(table.columns)
        if name == result or says(RESULT, name) or labels.uses.get(name) is Use.STATUS
    ]
    rows = voided.table.rows
    kept = replace(
        table,
        rows=[
            joined([rows[index] for index in indexes], own) if indexes[1:] else rows[indexes[0]]
            for _, indexes in found
        ],
    )
    firsts = [indexes[0] for _, indexes in found]
    notes = rows_note(
        Message.of("Rows left out as another sitting of the same student"),
        [rows[index].number for _, indexes in found for index in indexes[1:]],
    )
    notes += rows_note(
        Message.of("Rows where a test's figure is read as blank, by their status"),
        [rows[index].number for index in firsts if index in voided.blanked],
    )
    numbers: dict[object, int] = {}
    people = np.array([numbers.setdefault(record.person, len(numbers)) for record in found])
    penalised = np.isin(firsts, voided.penalised)
    return Records(
        kept, roles, labels, _students(kept, labels), people, penalised, len(rows), notes
    )


def rows_note(which: Message, numbers: Sequence[int]) -> list[Message]:
    note = Message.of(
        "{which} ({count:,}): {rows}.", which=which, count=len(numbers), rows=spans(numbers)
    )
    return [note] if numbers else []


def _students(table: Table, labels: Labels) -> list[Student]:
    """Numbers stay as they were written, leading zeros included."""

    def cells(use: Use) -> list[str]:
        written = table.values(column) if (column := labels.one(use)) else [""] * len(table.rows)
        return [cell.removeprefix('="').strip("'\"").removesuffix(".0") for cell in written]

    numbers = (row.number for row in table.rows)
    return list(map(Student, numbers, cells(Use.STUDENT), cells(Use.NAME)))


def _people(students: list[Student], resits: set[int]) -> list[Person]:
    """Say whose each row is: by number, or else by name, or else nobody else's."""

    def key(cell: str) -> str:
        # Excel rounds long numbers, to 2.02301E+11, and platforms mask them, until many are alike.
        return "" if is_placeholder(cell) or "E+" in cell or "*" in cell else fold(cell).lstrip("0")

    pairs = [(key(each.id), key(each.name)) for each in students]
    # A resit's row may give only one of the two, or neither if it is under the student's own.
    for at in sorted(resits - {0}):
        if not (students[at].id or students[at].name):
            pairs[at] = pairs[at - 1]
    whole = defaultdict(set)
    for number, name in filter(all, pairs):
        whole[number, ""].add((number, name))
        whole["", name].add((number, name))
    pairs = [min(whole[pair]) if len(whole.get(pair, ())) == 1 else pair for pair in pairs]
    return [
        Person(f"{number} {name}", bool(number)) if (number or name) else Person(str(row), False)
        for row, (number, name) in enumerate(pairs)
    ]
