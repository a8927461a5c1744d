"""A platform's export on several sheets, joined by student number."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations

from kesheng.errors import Message
from kesheng.tables.limits import check_spread
from kesheng.tables.notes import on_sheets
from kesheng.tables.roles import Kind, roles_of
from kesheng.tables.table import Row, Table, fold, unique

# The surest comes first. An ID is also what forms call a serial, so it needs longer numbers.
_KEY_HEADINGS = [
    re.compile(r".{0,8}学工?号.{0,6}|student_?(?:id|no\.?|number)|sis_?user_?id|id_?student"),
    re.compile(r".{0,4}(?:学籍号|考生?号|准考证号)|学[生员](?:编号|id)"),
    re.compile(r"(?:学生|用户|登录)?[账帐]号|用户(?:名|id)|user_?(?:id|name)|id(?:number)?"),
    re.compile(r"(?:电子)?邮箱(?:地址)?|(?:student)?e-?mail(?:address)?"),
]
_MIN_ID_LENGTH = 4
_MAX_SHEETS = 50
_ONE_ROW_EACH = 0.7  # the least share of different students: resits repeat a few, and a log many

Key = tuple[str, int]  # a student, and which of their rows


@dataclass(frozen=True)
class _Part:
    name: str
    table: Table
    key_index: int
    rows: dict[Key, Row]

    @property
    def students(self) -> set[str]:
        return {student for student, _ in self.rows if student}

    @property
    def lists_students(self) -> bool:
        return len(self.students) >= _ONE_ROW_EACH * len(self.rows)


def join(sheets: dict[str, Table], max_aside_rows: int) -> Table | None:
    """Set side by side the sheets that tell different things of the same students.

    Returns None unless that is plainly what they are. A log of those students is passed over,
    and so is a short sheet that lists few of them.
    """
    found = [_part(name, table) for name, table in sheets.items()]
    parts = [part for part in found if part and part.lists_students]
    enough_rows = min(max_aside_rows, max((len(part.rows) for part in parts), default=0) // 2)
    parts = [part for part in parts if len(part.rows) > enough_rows]
    if not 2 <= len(parts) <= _MAX_SHEETS or not _belong_together(parts):
        return None
    first = max(parts, key=lambda part: len(part.students))
    unrelated = (table for table, part in zip(sheets.values(), found, strict=True) if not part)
    if any(len(table.rows) > max(max_aside_rows, len(first.rows) - 1) for table in unrelated):
        return None
    return _side_by_side(parts, first)


def _part(name: str, table: Table) -> _Part | None:
    for pattern in _KEY_HEADINGS:
        for index, heading in enumerate(table.columns):
            if pattern.fullmatch(fold(heading)) and (
                pattern in _KEY_HEADINGS[:2]
                or all(not 0 < len(row.cells[index]) < _MIN_ID_LENGTH for row in table.rows)
            ):
                return _Part(name, table, index, _by_student(table, index))
    return None


def _by_student(table: Table, index: int) -> dict[Key, Row]:
    times: Counter[str] = Counter()
    rows = {}
    for row in table.rows:
        # Excel drops leading zeros, and exporters guard them with an apostrophe.
        student = fold(row.cells[index]).lstrip("'0").removesuffix(".0").strip("-—/")
        rows[student, times[student]] = row
        times[student] += 1
    return rows


def _belong_together(parts: list[_Part]) -> bool:
    """Sheets for different classes share no students, and those for two terms most columns."""
    students = [part.students for part in parts]
    if any(2 * len(a & b) < min(len(a), len(b)) for a, b in combinations(students, 2)):
        return False
    columns = [_data_columns(part.table) for part in parts]
    return 2 * len(set.intersection(*columns)) <= max(map(len, columns)) > 0


def _data_columns(table: Table) -> set[str]:
    """Name the columns of figures or answers. A class or a school repeats on every sheet."""
    roles = zip(table.columns, roles_of(table), strict=True)
    return {
        fold(name)
        for name, role in roles
        if role.kind is Kind.DATA
        and not re.search(
            "(?:班级?|院系?|学校|专业|年级|性别|姓名|class|section|student)$", fold(name)
        )
    }


@dataclass(frozen=True)
class _Column:
    sheet: str
    name: str
    headings: tuple[str, ...]
    cells: list[str]


def _side_by_side(parts: list[_Part], first: _Part) -> Table:
    # Each row with no student number stays by itself.
    def own(part: _Part, key: Key) -> tuple[Key, str]:
        return key, "" if key[0] else part.name

    keys = list(dict.fromkeys(own(part, key) for part in [first, *parts] for key in part.rows))
    check_spread(
        first.table.path,
        rows=len(keys),
        columns=sum(len(part.table.columns) for part in parts),
        cells=sum(len(part.rows) * len(part.table.columns) for part in parts),
    )
    key_name = parts[0].table.columns[parts[0].key_index]
    columns: list[_Column] = []
    alike: dict[str, list[_Column]] = defaultdict(list)
    for part in parts:
        # A resit's second row takes the student's only row on the other sheets.
        rows = [
            part.rows.get(key) or part.rows.get((key[0], 0)) if owner in ("", part.name) else None
            for key, owner in keys
        ]
        for index, role in enumerate(roles_of(part.table)):
            name = key_name if index == part.key_index else part.table.columns[index]
            cells = [row.cells[index] if row else "" for row in rows]
            is_label = index == part.key_index or role.kind in (Kind.NAME, Kind.SERIAL)
            earlier = alike[fold(name)]
            if same := next((it for it in earlier if is_label or _agree(it.cells, cells)), None):
                pairs = zip(same.cells, cells, strict=True)
                same.cells[:] = (max(pair, key=len) for pair in pairs)  # with its leading zeros
            else:
                earlier.append(_Column(part.name, name, part.table.headings[index], cells))
                columns.append(earlier[-1])

    numbers = [row.number for row in first.rows.values()]
    numbers += range(numbers[-1] + 1, numbers[-1] + 1 + len(keys) - len(numbers))
    names = [
        f"{it.sheet} {it.name}" if len(alike[fold(it.name)]) > 1 else it.name for it in columns
    ]
    return Table(
        first.table.path,
        columns=unique([_without_echo(name) for name in names]),
        column_numbers=tuple(range(1, len(columns) + 1)),
        rows=list(map(Row, numbers, zip(*(it.cells for it in columns), strict=True))),
        has_header=True,
        delimiter=None,
        sheets=tuple(part.name for part in parts),
        notes=_notes(parts, first, key_name),
        headings=tuple(it.headings for it in columns),
    )


def _without_echo(name: str) -> str:
    """The column 综合成绩 of the sheet 综合成绩 keeps its name."""
    half = name[: len(name) // 2]
    return half if name == f"{half} {half}" else name


def _agree(ours: list[str], theirs: list[str]) -> bool:
    return all(a == b for a, b in zip(ours, theirs, strict=True) if a and b)


def _notes(parts: list[_Part], first: _Part, key_name: str) -> tuple[Message, ...]:
    notes = [
        Message.of(
            "The sheets were joined on {column!r}. Row numbers follow the sheet {sheet!r}.",
            column=key_name,
            sheet=first.name,
        )
    ]
    everyone = set[str]().union(*(part.students for part in parts))
    own = {part.name: list(part.table.notes) for part in parts}
    for part in parts:
        if count := len(everyone) - len(part.students):
            missing = Message.of("Students missing, and so left blank: {count}.", count=count)
            own[part.name].append(missing)
    return *notes, *on_sheets(own)
