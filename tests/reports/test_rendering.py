import re
from xml.etree import ElementTree

import numpy as np
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from kesheng import reports as r
from kesheng.reports.numbers import Axis

LONG = "教师能够把课程内容与学科前沿、社会实际相联系，并在课后及时答疑"


def sample(label=LONG):
    rows = [(f"{number:04}", label, number / 50, None) for number in range(50)]
    columns = [r.Column("学号"), r.Column(label), r.Column("完成", r.PERCENT), r.Column("空")]
    terms = ["2024-2025学年第一学期", "2024-2025学年第二学期", label[:12]]
    blocks = [
        r.Text(label),
        r.Note(label, "warn"),
        r.Bullets([label]),
        r.Figures([r.Figure("人数", "50", label), r.Figure("预警", "7", tone="bad")]),
        r.Listing(label, columns, rows, shown_rows=3),
        r.Listing(label, columns, []),
        r.Bars("条形", [r.Bar(label, 3), r.Bar("乙", -1), r.Bar("丙", 2, highlighted=True)]),
        r.Shares("分布", ["好", "中", label], {label: [2, 1, 1], "乙": [0, 0, 0]}, best_first=True),
        r.Lines("趋势", terms, {label: [4, 2, 1], "乙": [3, None, 2]}, marked=1, step_name="学期"),
        r.Intervals(
            "位次",
            [r.Estimate(label, 4, 3.5, 4.4), r.Estimate("我", 3, 2, 4, highlighted=True)],
            reference=(label, 3.4),
        ),
        r.Scatter("散点", label, "纵", [r.Point(1, 2, label), r.Point(3, 3, "乙", True)]),
    ]
    return r.Report(label, label, [r.Section(label, blocks)])


def sheets_of(report, tmp_path):
    path = tmp_path / "report.xlsx"
    path.write_bytes(r.workbook(report))
    with CalamineWorkbook.from_path(path) as book:
        return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


def test_a_fragment_has_nothing_that_a_strict_policy_blocks_and_only_its_own_classes():
    page = BeautifulSoup(r.html_fragment(sample()), "html.parser")
    assert not page.select("script, style, [style], link, img")
    classes = {name for tag in page.select("[class]") for name in tag["class"]}
    assert all(name.startswith("rp") for name in classes)


def test_a_file_carries_its_stylesheet_and_fetches_nothing():
    text = r.html_file(sample()).decode()
    assert r.STYLESHEET.read_text(encoding="utf-8") in text
    assert not re.search(r"src=|href=|url\(|@import", text)


def test_markup_in_any_label_stays_text():
    label = '"><b id=x>&'
    page = BeautifulSoup(r.html_file(sample(label)), "html.parser")
    assert not page.select("#x")
    assert page.h1.text == page.h2.text == label
    for svg in re.findall(r"<svg.*?</svg>", r.html_fragment(sample(label)), re.DOTALL):
        ElementTree.fromstring(svg)


def test_bars_grow_from_zero_in_both_directions():
    page = BeautifulSoup(r.html_fragment(sample()), "html.parser")
    bars = page.select("rect.rp-mark, rect.rp-below")
    assert [(bar["x"], bar["width"]) for bar in bars[:2]] == [("25.0%", "75.0%"), ("0.0%", "25.0%")]


def test_a_line_breaks_at_a_gap():
    assert r.html_fragment(sample()).count('class="rp-line"') == 2


def test_html_shows_the_first_rows_and_the_workbook_all_of_them(tmp_path):
    assert "0002" in r.html_fragment(sample())
    assert "0003" not in r.html_fragment(sample())
    sheets = sheets_of(sample("=1+1/2"), tmp_path)
    assert list(sheets) == ["概要", "=1+1 2", "=1+1 2 (2)", "图表数据"]
    assert sheets["=1+1 2"][50] == ["0049", "=1+1/2", 0.98, ""]
    assert ["=1+1/2", 0.5, 0.25, 0.25] in sheets["图表数据"]


def test_numpy_text_and_missing_numbers_reach_a_workbook_safely(tmp_path):
    listing = r.Listing("表", [r.Column("甲"), r.Column("乙")], [(np.str_("=1+1"), np.nan)])
    assert sheets_of(r.Report("", "", [r.Section("", [listing])]), tmp_path)["表"][1] == [
        "=1+1",
        "",
    ]


@pytest.mark.parametrize(
    "chart",
    [r.Bars("", []), r.Shares("", [], {}), r.Lines("", [], {}), r.Intervals("", [])],
)
def test_an_empty_chart_renders(chart):
    assert "rp-chart" in r.html_fragment(r.Report("", "", [r.Section("", [chart])]))


@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=5))
def test_an_axis_holds_every_value_between_a_few_distinct_ticks(values):
    axis = Axis.over(values)
    labels = [label for _, label in axis.ticks(r.NumberFormat())]
    assert all(-0.1 <= axis.percent(value) <= 100.1 for value in values)
    assert 2 <= len(set(labels)) == len(labels) <= 7
