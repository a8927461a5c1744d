"""A table's rows as records, each of one student in one course, and the account of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kesheng.errors import Message
from kesheng.estimators.arrays import Indexes, Mask, factorized
from kesheng.learning.labels import Labels, find_labels
from kesheng.tables import Table
from kesheng.tables.account import Account, ColumnUse, Use
from kesheng.tables.roles import Role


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
    file_rows: int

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
        return Account(table.sheets, rows, columns, (*table.notes, *notes))


def read_records(table: Table, roles: Sequence[Role], chosen: Mapping[str, Use]) -> Records:
    labels = find_labels(table, roles, chosen)
    students = _students(table, labels)
    return Records(table, roles, labels, students, _people(students), len(table.rows))


def _students(table: Table, labels: Labels) -> list[Student]:
    """Numbers stay as they were written, leading zeros included."""

    def cells(use: Use) -> list[str]:
        written = table.values(column) if (column := labels.one(use)) else [""] * len(table.rows)
        return [cell.removeprefix('="').strip("'\"") for cell in written]

    numbers = (row.number for row in table.rows)
    return list(map(Student, numbers, cells(Use.STUDENT), cells(Use.NAME)))


def _people(students: list[Student]) -> Indexes:
    """A student with two rows must not be learned from one and tested on the other."""
    # Excel rounds long numbers, to 2.02301E+11, until many students share one.
    keys = [
        each.label if each.id and "E+" not in each.id else f"row {each.row}" for each in students
    ]
    people, person_of = factorized(keys)
    if len(people) < len(keys) / 10:  # the codes are a class's, and not a student's
        return np.arange(len(keys))
    return person_of
