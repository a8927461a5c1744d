"""A report's text, tables and charts, written once for pages, HTML files and workbooks."""

from kesheng.reports.account import ACCOUNT_TITLE, account_section
from kesheng.reports.charts import Bar, Bars, Estimate, Intervals, Lines, Point, Scatter, Shares
from kesheng.reports.document import (
    Block,
    Bullets,
    Column,
    Figure,
    Figures,
    Listing,
    Note,
    Report,
    Section,
    Text,
)
from kesheng.reports.html import STYLESHEET, html_file, html_fragment
from kesheng.reports.numbers import PERCENT, WHOLE, NumberFormat
from kesheng.reports.workbook import workbook

__all__ = [
    "ACCOUNT_TITLE",
    "PERCENT",
    "STYLESHEET",
    "WHOLE",
    "Bar",
    "Bars",
    "Block",
    "Bullets",
    "Column",
    "Estimate",
    "Figure",
    "Figures",
    "Intervals",
    "Lines",
    "Listing",
    "Note",
    "NumberFormat",
    "Point",
    "Report",
    "Scatter",
    "Section",
    "Shares",
    "Text",
    "account_section",
    "html_file",
    "html_fragment",
    "workbook",
]
