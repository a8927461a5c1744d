"""Tells a resit from another course's record, and from a namesake."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kesheng.errors import Ambiguous, BadInput, Message
from kesheng.learning.grade_words import PASS_MARK, mark_of
from kesheng.learning.headings import RESULT, is_running_total, says, sensible_direction
from kesheng.learning.labels import Labels
from kesheng.learning.options import REPEATS, ambiguous
from kesheng.learning.statuses import Reason
from kesheng.learning.voiding import Voided
from kesheng.tables import Row
from kesheng.tables.account import Use
from kesheng.tables.cells import category_in, is_placeholder, number_in
from kesheng.tables.roles import Kind, Role

_MAX_COMPARED = 50  # of one student's records, so that the work stays linear
_MIN_ALIKE = 2  # behaviours, before two rows of one name are taken for one student


class Person(NamedTuple):
    key: str
    is_numbered: bool  # a name alone may be two students'


class Record(NamedTuple):
    person: tuple[Person, int]  # with a count that tells namesakes apart
    indexes: list[int]  # of its rows, the first sitting's first


class _Sitting(NamedTuple):
    at: int
    course: list[str]
    term: list[str]
    section: list[str]
    behaviour: list[str]
    is_resit: bool
    is_missed: bool
    order: tuple[bool, ...]


def find_records(
    voided: Voided,
    roles: Sequence[Role],
    labels: Labels,
    people: Sequence[Person],
    repeats: str | None,
    result: str | None,
) -> list[Record]:
    """Gather the rows into records, in the file's order. `result` is the column of marks."""
    if repeats not in (None, *REPEATS):
        raise BadInput("Choose one of the options.")
    rows_of = defaultdict(list)
    for index, person in enumerate(people):
        rows_of[person].append(index)
    reader = _Reader(voided, roles, labels, result)
    # Only training is harmed by a doubtful pair. Otherwise each row gets a result.
    if_doubtful = repeats or (None if labels.one(Use.OUTCOME) else "each")
    records = []
    for person, indexes in rows_of.items():
        if len(indexes) == 1:
            records.append(Record((person, 0), indexes))
            continue
        namesakes: dict[tuple[str, ...], int] = defaultdict(int)
        for sittings in _gathered(voided, person, [*map(reader.sitting, indexes)], if_doubtful):
            where = (*sittings[0].course, *sittings[0].term)
            who = person, namesakes[where]
            namesakes[where] += not person.is_numbered
            rows = [each.at for each in sorted(sittings, key=lambda each: (each.order, each.at))]
            parts = [[row] for row in rows] if repeats == "each" else [rows]
            records += [Record(who, part) for part in parts]
    return sorted(records, key=lambda record: record.indexes[0])


def joined(rows: Sequence[Row], own: Iterable[int]) -> Row:
    """Fill the first row's blanks from the others, but for the columns that are a sitting's own."""
    first, kept = rows[0], set(own)
    cells = (
        cells[0] if at in kept else next((it for it in cells if not is_placeholder(it)), cells[0])
        for at, cells in enumerate(zip(*(row.cells for row in rows), strict=True))
    )
    return Row(first.number, tuple(cells))


class _Reader:
    def __init__(
        self, voided: Voided, roles: Sequence[Role], labels: Labels, result: str | None
    ) -> None:
        self.voided, table = voided, voided.table
        data = [
            name
            for name, role in zip(table.columns, roles, strict=True)
            if role.kind is Kind.DATA
            and labels.uses.get(name, Use.FEATURE) is Use.FEATURE
            and name != result
            and not says(RESULT, name)
        ]
        behaviours = [name for name in data if sensible_direction(name) or is_running_total(name)]
        parts = [*map(labels.all, (Use.COURSE, Use.TERM, Use.CLASS)), behaviours or data]
        self.parts = [list(map(table.index, names)) for names in parts]
        self.result = table.index(result) if result else None

    def sitting(self, index: int) -> _Sitting:
        cells, statuses = self.voided.table.rows[index].cells, self.voided.statuses.get(index, ())
        course, term, section, behaviour = (
            ["" if is_placeholder(cells[at]) else category_in(cells[at]) for at in part]
            for part in self.parts
        )
        written = "" if self.result is None else cells[self.result]
        reasons = {each.reason for each in statuses if each.reason and not each.work}
        is_resit = any(each.is_resit for each in statuses)
        # A deferred exam was no sitting. In a file sorted by mark, a pass is above its own fail.
        order = (
            Reason.DEFERRED in reasons,
            is_resit,
            not (written or reasons),
            not any(behaviour),
            (number_in(written) or mark_of(written) or 0) >= PASS_MARK,
        )
        return _Sitting(index, course, term, section, behaviour, is_resit, bool(reasons), order)


def _gathered(
    voided: Voided, person: Person, sittings: list[_Sitting], if_doubtful: str | None
) -> list[list[_Sitting]]:
    """Put the rows of one number, or of one name, into a list for each record."""
    records: list[list[_Sitting]] = []
    for sitting in sorted(sittings, key=lambda each: each.is_resit):
        of_course = [it for it in records[-_MAX_COMPARED:] if _agree(it[0].course, sitting.course)]
        of_term = [it for it in of_course if _agree(it[0].term, sitting.term)]
        earlier = (of_term or of_course) if sitting.is_resit else of_term
        answers = [(it, _is_same(it[0], sitting, person)) for it in reversed(earlier)]
        record = next((it for it, is_same in answers if is_same), None)
        doubtful = next((it for it, is_same in answers if is_same is None), None)
        if doubtful and not record:
            if if_doubtful is None:
                raise _which(voided, doubtful[0], sitting)
            if if_doubtful == "each":
                return [[each] for each in sittings]
        if record := record or doubtful:
            record.append(sitting)
        else:
            records.append([sitting])
    return records


def _is_same(first: _Sitting, later: _Sitting, person: Person) -> bool | None:
    """Tell whether two rows of one course are one record, or return None if nothing tells."""
    agree = _agree(first.behaviour, later.behaviour)
    if person.is_numbered:
        return agree or later.is_resit or first.is_missed or later.is_missed or None
    is_same_class = _agree(first.section, later.section)
    if later.is_resit:
        return agree or (None if is_same_class else False)
    if not (agree and is_same_class):
        return False
    alike = sum(map(all, zip(first.behaviour, later.behaviour, strict=True)))
    return alike >= _MIN_ALIKE or None


def _agree(first: Sequence[str], second: Sequence[str]) -> bool:
    """A blank agrees with anything."""
    return all(
        one == other or not (one and other) for one, other in zip(first, second, strict=True)
    )


def _which(voided: Voided, *pair: _Sitting) -> Ambiguous:
    first, second = sorted(voided.table.rows[each.at].number for each in pair)
    doubt = Message.of(
        "rows {first} and {second} have one student's number or name. Is the later a resit, so "
        "that only the first counts, or is each row a record of its own?",
        first=first,
        second=second,
    )
    question = f"第 {first} 行和第 {second} 行的学号或姓名相同。同一学生的几行怎么算？"
    return ambiguous(voided.table.path.name, doubt, question, option="repeats", choices=REPEATS)
