import datetime

import pytest
import xlsxwriter

from kesheng.errors import BadInput, TooLarge
from kesheng.tables import read_table

DATA = [["学号", "评价"], ["001", "很好"], ["002", "太快了"]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "misnamed.csv"


def save(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    return path


def test_cells_read_as_excel_shows_them(path):
    values = ["007", 5.0, 0.1 + 0.2, 202612345678, True, datetime.date(2026, 9, 13)]
    table = read_table(save(path, 数据=[["学号", "评分", "得分", "工号", "结果", "日期"], values]))
    assert table.rows == [(2, ("007", "5", "0.3", "202612345678", "TRUE", "2026-09-13"))]


def test_a_learning_platforms_title_and_course_rows_are_passed_over(path):
    header = ["学生姓名", "学号/工号", "任务完成数", "任务点完成百分比", "视频观看时长", "综合成绩"]
    rows = [
        ["综合完成情况"],
        ["课程：高等数学", "班级：1班", "任课教师：王芳", "导出时间：2026-09-13"],
        header,
        ["张三", "001", "12/20", "60%", "35.2分钟", 80],
        ["李四", "002", "20/20", "100%", "50分钟", 92.5],
    ]
    table = read_table(save(path, 数据=rows))
    assert table.columns == tuple(header)
    assert [row.number for row in table.rows] == [4, 5]


def test_empty_cover_and_notes_sheets_are_passed_over(path):
    cover = [["学生评教"], ["单位", "教务处"], ["年份", 2026], ["密级", "内部"]]
    save(path, Sheet1=[], Sheet2=cover, 数据=DATA, 填表说明=[["请如实填写"]] * 20)
    assert read_table(path).values("学号") == ["001", "002"]


def test_two_sheets_of_data_need_a_choice(path):
    save(path, 一班=DATA, 二班=[DATA[0], ["003", "不错"]])
    with pytest.raises(BadInput, match=r"'一班', '二班'.*--sheet"):
        read_table(path)
    assert read_table(path, sheet=" 二班").values("学号") == ["003"]
    with pytest.raises(BadInput, match=r"no sheet '三班'.*'一班', '二班'"):
        read_table(path, sheet="三班")


def test_merged_headings_and_cells_fill_down(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B2:D2", "评教汇总表")
        sheet.merge_range("B3:B4", "教师")
        sheet.merge_range("C3:D3", "评分")
        sheet.write_row("C4", ["态度", "方法"])
        sheet.merge_range("B5:B6", "王芳")
        sheet.write_row("C5", [5, 4])
        sheet.write_row("C6", [3, 2])
    table = read_table(path)
    assert table.columns == ("教师", "态度", "方法")
    assert table.rows == [(5, ("王芳", "5", "4")), (6, ("王芳", "3", "2"))]


def test_a_workbook_cut_short_names_the_cause(path):
    path.write_bytes(save(path, 数据=DATA).read_bytes()[:-200])
    with pytest.raises(BadInput, match="damaged"):
        read_table(path)


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_exhausts_memory(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "评价")
        sheet.write("XFD1048576", "x")
    with pytest.raises(TooLarge, match="cells"):
        read_table(path)
