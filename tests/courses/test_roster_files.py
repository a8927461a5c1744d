from io import BytesIO
from pathlib import Path

import pytest

from kesheng.courses.roster_files import plain_number, read_enrolments
from kesheng.errors import BadInput
from kesheng.tables.writing import workbook_bytes

NUMBERS = {str(230100 + n) for n in range(1, 9)}
ROWS = "".join(
    f"{n},0{number},学生{'甲乙丙丁戊己庚辛'[n - 1]}\n"
    for n, number in enumerate(sorted(NUMBERS), 1)
)


def read(file, name="名单.csv"):
    enrolments, account = read_enrolments(BytesIO(file), Path(name))
    return {number for each in enrolments.values() for number in each.numbers}, account


@pytest.mark.parametrize(
    "text",
    [
        f"2026秋 高等数学 点名册,,\n序号,*学号（必填）,姓名\n{ROWS}合计,8,\n",
        f"序号,学号,姓名\n{ROWS}{ROWS},任课教师签字：,\n,2026-09-01,\n",
        "\n".join(NUMBERS),
        "学号,姓名,学号,姓名\n" + "".join(f"23010{n},甲,23010{n + 4},乙\n" for n in range(1, 5)),
        "学号,选课状态\n" + "".join(f"{n},正常\n" for n in NUMBERS) + "230199,已退课\n",
        f"序号,学号,姓名\n{ROWS}合计,1840836,\n{ROWS}小计,1840836,\n,3681672,\n总计,7363344,\n",
    ],
    ids=["title, total", "repeats, a footer", "no header", "two lists", "one has left", "sums"],
)
def test_a_roster_is_read_as_registrars_save_it(text):
    numbers, account = read(text.encode("gb18030"))

    assert numbers == NUMBERS
    assert str(account.rows).startswith("8 students")
    assert "2301" not in repr(account)
    assert "学生甲" not in repr(account)


def test_long_numbers_in_a_workbook_keep_every_digit():
    rows = [["学号", "姓名"], [202301010101, "甲"], ["S2023001", "乙"]]
    assert read(workbook_bytes({"名单": rows}), "a.xlsx")[0] == {"202301010101", "s2023001"}


def test_a_number_is_the_same_however_a_spreadsheet_wrote_it():
    spellings = (
        "0230101",
        "'0230101",
        '="0230101"',
        "230101.0",
        "2.30101E+05",
        "230,101",
        " ０２３０１０１\u200b",
    )
    assert set(map(plain_number, spellings)) == {"230101"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("学号,姓名\n230101,甲\n2.02301E+11,乙\n", "Row 3: the student number is rounded"),
        ("学号,姓名\n2023****01,甲\n", "Row 2: the student number is rounded or masked"),
        ("姓名,手机\n甲,13800138000\n乙,13800138001\n", "needs the heading 学号"),
        ("学号,姓名\n无,甲\n", "lists no student"),
    ],
)
def test_a_file_that_would_lock_students_out_is_refused(text, cause):
    with pytest.raises(BadInput, match=cause):
        read(text.encode())
