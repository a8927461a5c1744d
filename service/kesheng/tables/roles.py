"""Tell the columns that label a row (serials, times, addresses, ids, names) from its data."""

import re
from collections.abc import Callable, Sequence
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from kesheng.errors import Message
from kesheng.surnames import COMMON_SURNAMES
from kesheng.tables.cells import is_placeholder, number_in
from kesheng.tables.quantities import read_quantities
from kesheng.tables.rating_words import word_in
from kesheng.tables.table import Table, fold


class Kind(StrEnum):
    DATA = "data"  # anything else: answers, amounts, groups and free text
    EMPTY = "empty"
    SERIAL = "serial"
    TIME = "time"  # a moment, or how long a form took to fill in
    ADDRESS = "address"  # where an answer came from, or how to reach its author
    ID = "id"  # of a student, and also of a teacher or a course, which may serve as a group
    NAME = "name"


_REASONS = {
    Kind.EMPTY: Message.of("it is empty"),
    Kind.SERIAL: Message.of("serial numbers"),
    Kind.TIME: Message.of("dates or times"),
    Kind.ADDRESS: Message.of("sources or addresses"),
    Kind.ID: Message.of("ids"),
    Kind.NAME: Message.of("names"),
}


class Role(NamedTuple):
    kind: Kind

    @property
    def reason(self) -> Message | None:
        """Say why the column is no data, if it is none."""
        return _REASONS.get(self.kind)


SAMPLE_ROWS = 2000
_MIN_ROWS_TO_JUDGE = 8
_MOST = 0.9

_ORNAMENT = re.compile(
    r"^(?:q|第)?\d+题?[、.:)]|请?(?:填写|输入)|[您你]的|(?:是|为)?[:*?]*$|\(.*\)"
)
_HEADINGS = [
    (
        Kind.SERIAL,
        re.compile(r"序号?|序列号|行号|#|no|index|serial|row|row(?:names?|number)|unnamed:0"),
    ),
    (
        Kind.TIME,
        re.compile(r"所用时间|(?:答题|答卷|作答|填写|填答)(?:用时|耗时|时长|时间)|用时|耗时"),
    ),
    (
        Kind.TIME,
        re.compile(
            r".{0,6}(?:提交|答卷|开始|结束|创建|更新|导出|评价|评教)时间|.{0,8}日期|时间戳?"
            r"|(?:\w+ )?(?:date|datetime|timestamp)|(?:start|end|submit) ?time|\w+ed at"
        ),
    ),
    (
        Kind.ADDRESS,
        re.compile(r"来源(?:详情|渠道)?|(?:来自)?ip(?: ?address|地址|属地)?|.{0,4}地址|url"),
    ),
    (
        Kind.ADDRESS,
        re.compile(r".{0,4}(?:手机|电话|邮箱|微信|qq)(?:号码?)?|联系方式|e ?mail|phone|mobile"),
    ),
    (
        Kind.ID,
        re.compile(
            r".{0,8}(?:[学工编账帐卡证考籍序课]号|座位?号|号码|代码|编码|代号)|.{0,8}[^ -~]id"
            r"|(?:.+ )?(?:id|uid|uuid|openid|userid|studentid)|id .+|student (?:no|number)"
        ),
    ),
    (
        Kind.NAME,
        re.compile(r".{0,6}(?:姓名|名字|昵称)|用户名|(?:(?:student|full|first|last|user) ?)?name"),
    ),
]
_MOMENT = re.compile(
    r"(?:(?:19|20)\d\d[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.](?:(?:19|20)?\d\d)|\d\d?月\d\d?日)"
    r"(?:[\sT,]*(?:[上下]午)?\s*\d\d?[:时].{2,22})?|\d\d?[-/]\d\d?\s+\d\d?:\d\d(?::\d\d)?"
)
_ADDRESS = re.compile(r"(?:\d{1,3}\.){3}\d{1,3}(?:\s*[(（].*)?|(?:https?:)?//\S+|[^@\s]+@\S+\.\w+")
_CODE = re.compile(r"'?(?:[A-Za-z]{0,4}[-_]?\d{6,}[Xx]?|[A-Za-z]{1,4}[-_]?\d{3,}|0\d{2,})")
_ROUNDED_CODE = re.compile(r"(?i)\d\.\d+e\+(?:09|1\d)")  # what Excel makes of a long number
_NAME = re.compile(rf"[{COMMON_SURNAMES}]\s*[一-鿿*]{{1,2}}")


def roles_of(table: Table) -> list[Role]:
    """Return the role of each column, judged from rows spread over the whole table."""
    step = len(table.rows) // SAMPLE_ROWS + 1
    roles = []
    for index, name in enumerate(table.columns):
        cells = [row.cells[index] for row in table.rows[::step]]
        if all(map(is_placeholder, cells)):
            cells = [cell for row in table.rows if not is_placeholder(cell := row.cells[index])]
        roles.append(role_of(name, cells[:SAMPLE_ROWS]))
    return roles


def role_of(heading: str, cells: Sequence[str]) -> Role:
    filled = [cell for cell in cells if not is_placeholder(cell)]
    if not filled:
        return Role(Kind.EMPTY)
    words = _words(heading)
    for kind, pattern in _HEADINGS:
        # The item 上课不玩手机 ends as a column of telephone numbers does, so its answers decide.
        if pattern.fullmatch(words) and not _mostly(word_in, filled):
            return Role(kind)
    return _role_by_content(heading, filled)


def _words(heading: str) -> str:
    """studentID and student_id become "student id", and 2、您的学号： becomes 学号."""
    parts = re.split(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])[\s_.-]+", heading.strip())
    return _ORNAMENT.sub("", " ".join(map(fold, parts))).strip()


def _role_by_content(heading: str, cells: list[str]) -> Role:
    # Excel shows 12/20 as a date.
    if _mostly(_MOMENT.fullmatch, cells) and read_quantities(heading, cells).out_of is None:
        return Role(Kind.TIME)
    if _mostly(_ADDRESS.fullmatch, cells):
        return Role(Kind.ADDRESS)
    if _mostly(_ROUNDED_CODE.fullmatch, cells) or (
        _mostly(_CODE.fullmatch, cells) and _look_issued(cells)
    ):
        return Role(Kind.ID)
    if len(cells) >= _MIN_ROWS_TO_JUDGE:
        if _count_up(cells):
            return Role(Kind.SERIAL)
        if len(set(cells)) > len(cells) / 2 and _mostly(_NAME.fullmatch, cells, 0.7):
            return Role(Kind.NAME)
    return Role(Kind.DATA)


def _mostly(test: Callable[[str], object], cells: list[str], share: float = _MOST) -> bool:
    return sum(bool(test(cell[:200])) for cell in cells) >= share * len(cells)


def _look_issued(cells: list[str]) -> bool:
    """Codes have a letter, a leading zero or one length, where large amounts have none of them."""
    return any(not cell.isdecimal() or cell[0] == "0" for cell in cells) or (
        len(set(map(len, cells))) == 1 and len({cell[0] for cell in cells}) <= 2
    )


def _count_up(cells: list[str]) -> bool:
    """Tell whether the cells are whole numbers that rise in even steps, or 1 to n in any order."""
    numbers = [number for cell in cells if (number := number_in(cell)) is not None]
    if len(set(numbers)) < len(cells) or not all(number.is_integer() for number in numbers):
        return False
    steps = [after - before for before, after in pairwise(numbers)]
    usual = sorted(steps)[len(steps) // 2]
    is_even = usual > 0 and min(steps) > 0 and steps.count(usual) >= 0.8 * len(steps)
    is_shuffled = len(numbers) > 10 and max(numbers) - min(numbers) == len(numbers) - 1
    return (is_even and (usual == 1 or len(numbers) >= SAMPLE_ROWS / 2)) or is_shuffled
