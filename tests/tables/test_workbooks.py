import datetime
import re
import struct
import zipfile

import pytest
import xlsxwriter

from kesheng.errors import Ambiguous, BadInput, TooLarge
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


def rewrite(path, change, part="xl/worksheets/sheet1.xml"):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, change(content) if name == part else content)


def notes(table):
    return " ".join(map(str, table.notes))


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: xml,
        lambda xml: re.sub('<dimension ref=".*?"', '<dimension ref="A1"', xml),
        lambda xml: re.sub('<c (r=".*?")( t=".")?', r"<c\2  \1", xml),
        lambda xml: re.sub("<(/?)(?=[a-z])", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
    ],
    ids=["as saved", "understated", "other spacing", "prefixed"],
)
def test_a_cell_in_the_far_corner_costs_no_more_than_a_near_one(path, change):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["教师", "日期", "评价"])
        sheet.merge_range("A2:A3", "王芳")
        sheet.write_row("B2", [datetime.date(2026, 9, 13), "很好"])
        sheet.write("C3", "太快了")
        sheet.write("D4", "x")
    rewrite(path, lambda xml: change(xml.replace("D4", "XFD1048576")))
    table = read_table(path)
    assert table.column_numbers == (1, 2, 3, 16384)
    assert table.rows == [
        (2, ("王芳", "2026-09-13", "很好", "")),
        (3, ("王芳", "", "太快了", "")),
        (1048576, ("", "", "", "x")),
    ]


def test_a_far_border_and_a_huge_merge_are_no_obstacle(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["评价", "很好", "太快了"])
        sheet.write_blank("D4", None, book.add_format({"border": 1}))
    merge = '</sheetData><mergeCells><mergeCell ref="A3:XFD1048576"/></mergeCells>'
    rewrite(path, lambda xml: xml.replace("</sheetData>", merge).replace("D4", "XFD1048576"))
    assert read_table(path).rows == [(2, ("很好",)), (3, ("太快了",))]


def test_cells_scattered_over_a_sheet_are_refused(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for index in range(1100):
            sheet.write(index, index, 1)
    with pytest.raises(TooLarge, match="1,100 columns"):
        read_table(path)


def test_what_is_hidden_is_counted_aloud_and_hidden_rows_are_read_on_request(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("封面").write("A1", "学生评教")
        sheet = book.add_worksheet("数据")
        marks = [["001", 5, 4], ["002", 1, 1], ["003", 4, 3], ["004", 2, 1], [None, 4.5, 3.5]]
        for index, row in enumerate([["学号", "态度", "方法"], *marks]):
            sheet.write_row(index, 0, row)
            sheet.set_row(index, options={"hidden": index in (2, 4)})
        sheet.set_column("C:C", options={"hidden": True})
        book.add_worksheet("旧版").hide()
    table = read_table(path)
    assert (table.sheets, table.values("学号")) == (("数据",), ["001", "003"])
    assert list(map(str, table.notes)) == [
        "Rows left out as averages, totals, full marks or the like: 6.",
        "Hidden rows: 2 (3, 5). Only the 2 visible were read.",
        "Hidden columns were read like the others: 3.",
        "Sheets left out: '封面'.",
        "Hidden sheets left out: '旧版'.",
    ]
    table = read_table(path, hidden_rows=True)
    assert len(table.rows) == 4
    assert "Hidden rows: 2 (3, 5). They were read with the 2 visible." in notes(table)


def test_sheets_about_the_same_students_are_joined_by_their_numbers(path):
    save(
        path,
        作业=[
            ["作业统计表"],
            ["序号", "学号", "姓名", "成绩"],
            [1, 101, "张三", 70],
            [2, 102, "李四", 80],
            [3, 103, "王五", 90],
        ],
        考试=[
            ["序号", "姓名", "学号/工号", "成绩"],
            [1, "王五", "0103", 93],
            [2, "赵六", "0104", 64],
            [3, "张三", "0101", 71],
        ],
        总评=[["学号", "总评"], ["0102", 82], ["0101", 72], ["0103", 92]],
        讨论=[["学号", "字数"], *[["0101", 5], ["0102", 9]] * 6],
    )
    table = read_table(path)
    assert table.columns == ("序号", "学号", "姓名", "作业 成绩", "考试 成绩", "总评")
    assert [row.cells[1:] for row in table.rows] == [
        ("0101", "张三", "70", "71", "72"),
        ("0102", "李四", "80", "", "82"),
        ("0103", "王五", "90", "93", "92"),
        ("0104", "赵六", "", "64", ""),
    ]
    assert table.sheets == ("作业", "考试", "总评")
    assert "Students missing, and so left blank: 1. " in notes(table)
    assert "Sheets left out: '讨论'." in notes(table)
    assert read_table(path, sheet="总评").columns == ("学号", "总评")


@pytest.mark.parametrize(
    ("key", "columns", "first_number"),
    [
        ("学号", ["态度", "方法", "效果"], 1),
        ("学号", ["作业", "测验", "考试"], 50),
        ("ID", ["作业", "测验", "考试"], 1),
    ],
    ids=["the same questions", "other students", "serials"],
)
def test_other_sheets_are_not_joined(path, key, columns, first_number):
    def sheet(names, first):
        return [[key, *names], *([first + n, n % 3, n % 4, n % 5] for n in range(12))]

    save(path, 甲=sheet(["态度", "方法", "内容"], 1), 乙=sheet(columns, first_number))
    with pytest.raises(Ambiguous, match="--sheet"):
        read_table(path)


def test_a_sheet_for_each_class_may_be_read_as_one_table(path):
    other = [["评价", "学号", "备注"], ["不错", "003", "转入"], ["太难了", "004", ""]]
    save(path, 说明=[["请如实填写"]], 一班=DATA, **{"2": other})
    with pytest.raises(Ambiguous, match="--sheet all") as asked:
        read_table(path)
    assert asked.value.choices == ("一班", "2", "all")
    table = read_table(path, sheet="all")
    assert table.columns == ("学号", "评价", "备注", "工作表")
    assert table.rows[1:3] == [
        (3, ("002", "太快了", "", "一班")),
        (5, ("003", "不错", "转入", "工作表 2")),
    ]
    assert read_table(save(path, 一班=DATA, All=other), sheet="all").sheets == ("All",)


def test_sheets_are_joined_on_an_email_address(path):
    quiz, exam = ([["Email", name], ["a@b.edu", 70], ["c@b.edu", 80]] for name in ("Quiz", "Exam"))
    assert read_table(save(path, one=quiz, two=exam)).columns == ("Email", "Quiz", "Exam")


def save_ods(path, gap):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    blanks = f'<table:table-cell table:number-columns-repeated="{gap}"/>'
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            '<table:table table:name="数据">'
            f"<table:table-row>{cell.format('评价')}</table:table-row>"
            f'<table:table-row table:number-rows-repeated="{gap}">{blanks}</table:table-row>'
            f"<table:table-row>{blanks}{cell.format('很好')}</table:table-row>"
            f'<table:table-row table:number-rows-repeated="999999">{blanks}</table:table-row>'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return path


def test_a_far_cell_in_an_ods_or_xlsb_is_refused_before_its_rectangle_is_allocated(path):
    assert read_table(save_ods(path, gap=2)).values("3") == ["很好"]
    with pytest.raises(TooLarge, match="far outside"):
        read_table(save_ods(path, gap=4000))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("xl/workbook.bin", b"")
        row, cell = struct.pack("<BBI", 0, 4, 900_000), struct.pack("<BBIId", 5, 16, 9000, 0, 1)
        archive.writestr("xl/worksheets/sheet1.bin", row + cell)
    with pytest.raises(TooLarge, match="far outside"):
        read_table(path)


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ([["No.", "Name", "", ""]], []),
        ([["例", "张三", 80, 90]], []),
        ([["", "总分值", 100, 100], ["", "及格线", 60, 60]], []),
        ([], [["", "", 100, 100]]),
    ],
)
def test_guides_and_full_marks_are_no_students(path, above, below):
    students = [[n, f"学生{n}", 60 + 7 * n, 90 - 3 * n] for n in range(1, 6)]
    table = read_table(
        save(path, 数据=[["序号", "姓名", "作业", "期末"], *above, *students, *below])
    )
    assert [row.cells[0] for row in table.rows] == list("12345")
