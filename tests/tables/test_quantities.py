import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.tables.quantities import Unit, quantity_in, read_quantities


@pytest.mark.parametrize(
    ("heading", "cells", "values", "unit"),
    [
        ("x", ["60%", "６０％", "0.6", "60 %", "", "(空)"], [0.6] * 4 + [None] * 2, "share"),
        ("x", ["60%", "45", "100"], [0.6, 0.45, 1], "share"),
        ("任务点完成百分比", ["0.6", "1", "0"], [0.6, 1, 0], "share"),
        ("任务点完成百分比", ["60", "100", "1"], [0.6, 1, 0.01], "share"),
        ("课程视频(%)", ["60", "100"], [0.6, 1], "share"),
        ("课程视频(30%)", ["27", "30"], [27, 30], "number"),
        ("签到（占比 7.5％）", ["6", "7.5"], [6, 7.5], "number"),
        ("视频完成率(30%)", ["60", "100"], [0.6, 1], "share"),
        ("x", ["12/20", "0/20", "５／１０", "0/0"], [0.6, 0, 0.5, None], "share"),
        ("x", ["2025-12-20", "12月20日", "20-Dec", "13/20"], [0.6, 0.6, 0.6, 0.65], "share"),
        ("x", ["2025-05-10", "2025/9/10"], [0.5, 0.9], "share"),
        ("x", ["1940-12-01", "Dec-40", "20/40"], [0.3, 0.3, 0.5], "share"),
        ("x", ["35.2分钟", "1小时5分", "90秒", "2分30秒"], [35.2, 65, 1.5, 2.5], "minutes"),
        ("x", ["1:05:00", "1 day, 0:01:00", "35:30", "1h 5min"], [65, 1441, 35.5, 65], "minutes"),
        ("x", ["1小时", "5分", "0"], [60, 5, 0], "minutes"),
        ("视频时长(小时)", ["1.5"], [90], "minutes"),
        ("x", ["85分", "3次", "1,234", ".5", "−2", '="7"'], [85, 3, 1234, 0.5, -2, 7], "number"),
        ("x", ["1.203,5", "1.203", "980,25"], [1203.5, 1203, 980.25], "number"),
        ("x", ["0,5", "1,234"], [0.5, 1.234], "number"),
    ],
)
def test_a_column_is_read_in_one_unit(heading, cells, values, unit):
    found = read_quantities(heading, cells)
    assert (found.values, found.unit, found.unread) == (values, unit, [])


def test_words_and_real_dates_are_reported_as_unread():
    assert read_quantities("成绩", ["88", "缺考", ""]).unread == [1]
    assert read_quantities("上课日期", ["2025-03-20", "2025-04-20"]).unread == [0, 1]


def test_bare_numbers_take_the_unit_that_is_expected():
    assert read_quantities("x", ["60", "85"], Unit.SHARE).values == [0.6, 0.85]


@given(st.integers(0, 99), st.integers(0, 59))
def test_hours_and_minutes_add_up(hours, minutes):
    for text in (f"{hours}小时{minutes}分", f"{hours}:{minutes:02}:00"):
        assert quantity_in(text).value == hours * 60 + minutes


@given(st.lists(st.text("0129.,/:%-e分钟小时月日 '", max_size=9), max_size=5))
def test_any_cell_is_a_finite_amount_or_none(cells):
    values = read_quantities("x", cells).values
    assert len(values) == len(cells)
    assert all(value is None or math.isfinite(value) for value in values)
