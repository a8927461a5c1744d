"""Times, as registrars write them."""

import io
from datetime import date, datetime, time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xlsxwriter import Workbook

from kesheng.courses.meeting_text import meetings_in
from kesheng.courses.meetings import WEEKDAYS, Hours, Meeting, Periods, runs, written
from kesheng.courses.timetable import read_timetable
from kesheng.errors import BadInput

SEEDED = settings(
    max_examples=100, derandomize=True, database=None, deadline=None, phases=["generate"]
)
WEDNESDAY = "1-16周 周三 第3-4节"


def entries_of(content):
    return read_timetable(io.BytesIO(content), Path("课表"), "2026-2027-1").entries


def read_row(cells, teacher="王芳"):
    rows = ["课程名称", "教师姓名", *cells], ["高数", teacher, *cells.values()]
    return entries_of("\n".join(",".join(f'"{it}"' for it in row) for row in rows).encode())


@pytest.mark.parametrize(
    ("text", "meant"),
    {
        "1-16周(单) 星期三 第3-4节 A101": "1-15周(单) 周三 第3-4节 @A101",
        "周一第1,2节{第1-17周|单周}": "1-17周(单) 周一 第1-2节",
        "星期一第1-2节{1-3周,6-10周(双)}": "1-3,6,8,10周 周一 第1-2节",
        "1-4,6-17周星期一6-7节": "1-4,6-17周 周一 第6-7节",
        "1-16周 三[3-4节] D1331": f"{WEDNESDAY} @D1331",
        "1-16(周) 周三 [03-04]节 教1-101": f"{WEDNESDAY} @教1-101",
        "1-16([周])星期三[0304节]": WEDNESDAY,
        "1~16周 每周周三3~4节 周恩来楼 12": f"{WEDNESDAY} @周恩来楼 12",
        "周三 3-4 1-16周 A1-12,A1-13": f"{WEDNESDAY} @A1-12、A1-13",
        "周三 第三、四节 第一至十六周": WEDNESDAY,
        "1-16周\n星期三\n第3-4节\n节能楼2": f"{WEDNESDAY} @节能楼2",
        "周一1-2节,周三3-4节 1-16周": f"1-16周 周一 第1-2节\n{WEDNESDAY}",
        "周一1-2节, 单周 周三3-4节": "每周 周一 第1-2节\n单周 周三 第3-4节",
        "周一 第1,2,5,6节": "每周 周一 第1-2节\n每周 周一 第5-6节",
        "周一 1节 1-8周 A1, 9-16周 B2": "1-8周 周一 第1节 @A1\n9-16周 周一 第1节 @B2",
        "周一至周二 晚上7:00-8:40": "每周 周一 19:00-20:40\n每周 周二 19:00-20:40",
        "Mon 2:00-3:40 PM": "每周 周一 14:00-15:40",
        "周一 第3-4节（１０：００－１１：４０）": "每周 周一 10:00-11:40",
        "2026年9月7日(星期一) 第3-4节": "2026-09-07 第3-4节",
        "2026/9/7至2026/9/20 周三 3-4节": "2026-09-09,2026-09-16 第3-4节",
    }.items(),
)
def test_a_cell_is_read_as_its_registrar_meant(text, meant):
    assert written(meetings_in(text)) == meant


@pytest.mark.parametrize(
    "cells",
    [
        {"上课周次": "1-16", "星期": "3", "节次": "3-4"},
        {"周次": "1111111111111111000", "星期": "三", "节次": "304"},
        {"开始周": "1", "结束周": "16.0", "星期": "Wed", "开始节次": "3E+00", "结束节次": "4"},
        {"周次": "第1-16周", "单双周": "全", "星期": "周三", "节次": "3", "连上节数": "2"},
        {"上课时间": "30304", "周次": "1-16"},
        {"上课时间": "星期三第3-4节{1-16周}", "起始结束周": "1-18周"},
    ],
)
def test_columns_say_the_same_as_one_cell(cells):
    assert written(read_row(cells)[0].meetings) == WEDNESDAY


def test_each_meeting_gets_its_own_room_and_teacher():
    times = "1-8周 周一1-2节 王芳;9-16周 周一1-2节 李明;周五3-4节"
    wang, li = read_row({"上课时间": times, "上课地点": "A1;B2;C3"}, "王芳、李明")
    assert written(wang.meetings) == "1-8周 周一 第1-2节 @A1\n每周 周五 第3-4节 @C3"
    assert written(li.meetings) == "9-16周 周一 第1-2节 @B2\n每周 周五 第3-4节 @C3"
    (unpaired,) = read_row({"上课时间": times, "上课地点": "A1;B2"}, "赵强")
    assert unpaired.room == "A1、B2"


def test_excels_own_times_and_dates():
    file, day = io.BytesIO(), datetime.fromisoformat("2026-09-07")
    rows = (
        ["课程名称", "教师姓名", "上课日期", "开始时间", "结束时间"],
        ["甲", "王芳", day, time(8), time(9, 40)],
        ["乙", "王芳", 46272, 1 / 3, 29 / 72],
        ["丙", "王芳", None, day.replace(hour=8), day.replace(hour=9, minute=40)],
    )
    with Workbook(file, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    read = [written(each.meetings) for each in entries_of(file.getvalue())]
    assert read == ["2026-09-07 08:00-09:40"] * 3


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"上课时间": "周八 3-4节"}, "“周八” cannot be read"),
        ({"上课时间": "周三 3-4节 1-16州"}, "“1-16州” cannot be read"),
        ({"上课时间": "周三 3-4节 1-16周(除第5周)"}, "除"),
        ({"上课时间": "周三 4-3节"}, "4-3节 ends before"),
        ({"上课时间": "周三 第二大节"}, "does not say which periods"),
        ({"上课时间": "周三 2:00-3:40"}, "Write it as 14:00"),
        ({"上课时间": "周三 8:00"}, "when the class ends"),
        ({"上课时间": "2026-09-07 周三 3-4节"}, "not on that weekday"),
        ({"上课时间": "见群通知"}, "names no day"),
        ({"星期": "3", "周次": "1-16"}, "names no time"),
        ({"星期": "3", "节次": "2026-03-04"}, "Format its column as text"),
        ({"星期": "1;3;5", "节次": "1-2;3-4"}, "different numbers"),
        ({"日期": "07/09/2026", "节次": "3-4"}, "07/09/2026 is not a date"),
        ({"上课时间": "待定"}, None),
        ({"上课时间": "17-18周 校外"}, None),
    ],
)
def test_an_unreadable_time_names_its_cause_and_keeps_its_course(cells, cause):
    (entry,) = read_row(cells)
    assert not entry.meetings
    assert cause in str(entry.unread_times) if cause else entry.unread_times is None


spans = st.one_of(
    st.tuples(st.integers(1, 10), st.integers(0, 3)).map(lambda it: Periods(it[0], sum(it))),
    st.tuples(st.integers(6, 20), st.integers(0, 59)).map(
        lambda it: Hours(time(*it), time(it[0] + 2, 5))
    ),
)
rooms = st.sampled_from(["", "A101", "教1-101", "3-201", "三教 204", "周恩来楼", "单片机室"])
weeks = st.frozensets(st.integers(1, 30), min_size=1, max_size=8)
days = st.frozensets(st.dates(date(2026, 9, 1), date(2027, 1, 30)), min_size=1, max_size=3)
nothing = st.just(frozenset())
weekly = st.builds(Meeting, spans, st.integers(0, 6), weeks, nothing, rooms)
dated = st.builds(Meeting, spans, st.none(), nothing, days, rooms)


@SEEDED
@given(st.lists(weekly, min_size=1, max_size=3), st.randoms(use_true_random=True))
def test_no_spelling_or_order_changes_a_meeting(meetings, random):
    def listed(pairs):
        to, comma = random.choice("-~－至"), random.choice(",，、")
        return comma.join(f"{a}{to}{b}" if a != b else str(a) for a, b in pairs)

    def spelled(meeting):
        in_weeks = random.choice(["{}周", "第{}周", "{{{}周}}", "[{}]周", "{}(周)"])
        periods = random.choice(["{}节", "第{}节", "[{}节]", "({})节"])
        is_periods = isinstance(meeting.span, Periods)
        parts = [
            in_weeks.format(listed(runs(meeting.weeks))),
            random.choice(["周", "星期"]) + WEEKDAYS[meeting.weekday],
            periods.format(listed([meeting.span])) if is_periods else str(meeting.span),
        ]
        return random.choice([" ", "  ", "　"]).join([*random.sample(parts, 3), meeting.room])

    text = random.choice([";", "；", "\n", "; "]).join(map(spelled, meetings))
    assert meetings_in(text) == meetings, text


@SEEDED
@given(st.lists(weekly | dated, max_size=4))
def test_what_is_stored_reads_back_unchanged(meetings):
    assert written(meetings_in(text := written(meetings))) == text


@SEEDED
@given(
    st.lists(
        st.sampled_from([*"周节第单双一三十-,;@()[] :0189", "周三", "1-2节", "2026-9-7", "8:00"])
    )
)
def test_any_text_is_refused_or_can_be_stored(pieces):
    try:
        text = written(meetings_in("".join(pieces)))
    except BadInput:
        return
    assert written(meetings_in(text)) == text
