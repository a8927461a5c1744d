"""A report as an Excel workbook: its words, then each table whole, then the charts' numbers."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, count

from kesheng.reports.charts import Chart
from kesheng.reports.document import Block, Bullets, Figures, Listing, Note, Report, Text
from kesheng.tables.writing import Cell, Rows, workbook_bytes

SUMMARY, CHART_DATA = "概要", "图表数据"
MAX_SHEET_ROWS = 1_048_575  # Excel's limit, less the header
_MAX_NAME_LENGTH = 26  # Excel allows 31, and a repeat needs room for its number


def workbook(report: Report) -> bytes:
    """Render a report as the bytes of an .xlsx file."""
    summary: list[Sequence[Cell]] = [(report.title,), (report.subtitle,)]
    charts: list[Sequence[Cell]] = []
    sheets: dict[str, Rows] = {SUMMARY: summary}
    for section in report.sections:
        summary += [(), (f"【{section.title}】",)]
        for block in section.blocks:
            summary += _words(block)
            if isinstance(block, Chart):
                charts += [(block.title,), *block.cells(), ()]
            elif isinstance(block, Listing):
                for rows in _sheets(block):
                    name = _sheet_name(block.title, [*sheets, CHART_DATA])
                    sheets[name] = rows
                    summary.append((f"见工作表“{name}”",))
    if charts:
        sheets[CHART_DATA] = [(CHART_DATA,), *charts]
    return workbook_bytes(sheets)


def _words(block: Block) -> Rows:
    match block:
        case Text(text) | Note(text):
            return [(text,)]
        case Bullets(lines):
            return [(line,) for line in lines]
        case Figures(figures):
            return [(each.label, each.value, each.detail) for each in figures]
    return []


def _sheets(listing: Listing) -> Iterator[Rows]:
    header = [column.name for column in listing.columns]
    for start in range(0, len(listing.rows) or 1, MAX_SHEET_ROWS):
        rows = [
            [column.cell(value) for column, value in zip(listing.columns, row, strict=True)]
            for row in listing.rows[start : start + MAX_SHEET_ROWS]
        ]
        yield [header, *rows]


def _sheet_name(title: str, taken: Collection[str]) -> str:
    stem = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", title)[:_MAX_NAME_LENGTH].strip() or "表"
    lowered = {name.lower() for name in taken}
    names = chain([stem], (f"{stem} ({number})" for number in count(2)))
    return next(name for name in names if name.lower() not in lowered)
