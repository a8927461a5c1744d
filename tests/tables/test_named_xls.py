"""The three things that a file named .xls may be."""

import datetime
import io
from pathlib import Path

import pytest
import xlwt

from kesheng.errors import Ambiguous, BadInput, TooLarge
from kesheng.tables import table_in

HEADER = "<tr><th>学号</th><th>评价</th></tr>"
BODY = "<tr><td>001</td><td>讲得很好</td></tr><tr><td>002</td><td>太快了</td></tr>"
TABLE = f"<table>{HEADER}{BODY}</table>"


def read(content, **options):
    saved = content.encode() if isinstance(content, str) else content
    return table_in(io.BytesIO(saved), Path("export.xls"), **options)


def workbook(sheet):
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    return (
        f'<?xml version="1.0"?><?mso-application progid="Excel.Sheet"?>'
        f'<Workbook xmlns="{space}" xmlns:ss="{space}">{sheet}</Workbook>'
    )


def cell(text, attributes="", kind="String", after=""):
    return f'<Cell {attributes}><Data ss:Type="{kind}">{text}</Data>{after}</Cell>'


XML = workbook(
    f'<Worksheet ss:Name="评教"><Table><Row>{cell("学号")}{cell("评价")}</Row>'
    f"<Row>{cell('001', kind='Number')}{cell('讲得<B>很好</B>')}</Row>"
    f"<Row>{cell('002')}{cell('太快了', after='<Comment><Data>批注</Data></Comment>')}</Row>"
    "</Table></Worksheet>"
)
AS_SAVED = {
    "bare": TABLE,
    "gbk": f"<meta charset=gb2312>{TABLE}".encode("gbk"),
    "undeclared gbk": f"<html>{TABLE}".encode("gbk"),
    "wrongly declared": f"<meta charset=gb2312>{TABLE}",
    "utf-16": f"<html>{TABLE}".encode("utf-16"),
    "long styles first": f"\r\n<style>{'td {} ' * 2000}</style><div>{TABLE}</div>",
    "unclosed": TABLE.replace("</td>", "").replace("</tr>", "").upper(),
    "decorated": TABLE.replace("001", "\n<font><b>00</b>1&nbsp;</font><script>x</script>"),
    "in a layout": f"<table><tr><td>教务系统</td></tr><tr><td>{TABLE}</td></tr></table>",
    "header apart": f"<table>{HEADER}</table><table>{BODY}</table>",
    "framed cell": TABLE.replace("太快了", "<table><tr><td>太快了</td></tr></table>"),
    "xml": XML,
    "xml in gbk": XML.replace('"1.0"', '"1.0" encoding="GBK"').encode("gbk"),
    "xml in utf-16": XML.replace('"1.0"', '"1.0" encoding="UTF-16"').encode("utf-16"),
}


@pytest.mark.parametrize("content", AS_SAVED.values(), ids=AS_SAVED)
def test_markup_reads_like_a_workbook(content):
    table = read(content)
    assert table.columns == ("学号", "评价")
    assert [row.cells for row in table.rows] == [("001", "讲得很好"), ("002", "太快了")]


def binary():
    book, saved = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("评教")
    sheet.write_merge(0, 1, 0, 0, "教师")
    sheet.write_merge(0, 0, 1, 2, "评分")
    sheet.write_merge(2, 4, 0, 0, "王芳")
    for row, cells in enumerate([("态度", "方法"), (5, 4), (1, 1), (3, 3.5)], 1):
        for column, value in enumerate(cells, 1):
            sheet.write(row, column, value)
    sheet.row(3).hidden = sheet.col(2).hidden = True
    book.save(saved)
    return saved.getvalue()


def second(first, then):
    return cell(first, 'ss:Index="2"') + cell(then, kind="Number")


MERGED = {
    "page": "<table><col span=2><col style='display:none'>"
    "<tr><td rowspan=2>教师<td colspan=2>评分<tr><td>态度<td>方法"
    "<tr><td rowspan=999999999>王芳<td>5<td>4<tr style='display: none'><td>1<td>1<tr><td>3<td>3.5",
    "xml": workbook(
        '<Worksheet ss:Name="评教"><Table><Column ss:Index="3" ss:Hidden="1"/><Row>'
        + cell("教师", 'ss:MergeDown="1"')
        + cell("评分", 'ss:MergeAcross="1"')
        + f"</Row><Row>{second('态度', '方法')}</Row><Row>"
        + cell("王芳", 'ss:MergeDown="2"')
        + f'{second(5, "4.0")}</Row><Row ss:Hidden="1">{second(1, 1)}</Row>'
        + f"<Row>{second(3, '3.5000000000000001')}</Row></Table></Worksheet>"
    ),
    "binary": binary(),
}


@pytest.mark.parametrize("content", MERGED.values(), ids=MERGED)
def test_merged_and_hidden_cells_are_read_alike_in_each(content):
    table = read(content)
    assert table.columns == ("教师", "态度", "方法")
    assert table.rows == [(3, ("王芳", "5", "4")), (5, ("王芳", "3", "3.5"))]
    assert list(map(str, table.notes))[1:] == [
        "Hidden rows: 1 (4). Only the 2 visible were read.",
        "Hidden columns were read like the others: 3.",
    ]


def test_a_binary_workbook_shows_its_dates_and_bears_a_far_cell():
    book, saved = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("评教")
    sheet.write(0, 0, "日期")
    sheet.write(1, 0, datetime.date(2026, 9, 13), xlwt.easyxf(num_format_str="yyyy-mm-dd"))
    sheet.write(65535, 255, "x")
    book.save(saved)
    assert read(saved.getvalue()).rows == [(2, ("2026-09-13", "")), (65536, ("", "x"))]


def test_a_pages_tables_are_its_sheets_and_other_text_is_noted():
    page = TABLE.replace("<tr>", "<caption>一班</caption><tr>", 1) + "<p>请多提意见</p>"
    page += TABLE.replace("太快了", "太快了<br>听不清")
    with pytest.raises(Ambiguous, match="'一班', 'Table'"):
        read(page)
    table = read(page, sheet="table")
    assert table.values("评价")[1] == "太快了\n听不清"
    assert "outside the page's tables" in str(table.notes[0])


@pytest.mark.parametrize(
    "content",
    [
        TABLE.replace("<td>太", "<td colspan=999999999></td><td>太"),
        XML.replace(cell("002"), cell("002", 'ss:MergeAcross="999999998"')),
    ],
    ids=["page", "xml"],
)
def test_a_huge_span_takes_no_room(content):
    assert read(content).column_numbers[-1] >= 10**9


@pytest.mark.parametrize(
    ("content", "error", "cause"),
    [
        ("<html><body>请先登录", BadInput, "no table"),
        (XML[:-40], BadInput, "damaged"),
        (binary()[:900], BadInput, "damaged"),
        (
            XML.replace("<Workbook", '<!DOCTYPE Workbook [<!ENTITY a "b">]><Workbook'),
            BadInput,
            "damaged",
        ),
        ("<table><tr>" + "<td>1" * 17_000, TooLarge, "17,000 columns"),
    ],
    ids=["no table", "cut short", "binary cut short", "entities", "too wide"],
)
def test_what_cannot_be_read_names_the_cause(content, error, cause):
    with pytest.raises(error, match=cause):
        read(content)
