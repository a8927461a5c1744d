import io
from pathlib import Path

from kesheng.tables import MergedCopy, table_in
from kesheng.tables.writing import workbook_bytes


def written_and_read(row):
    saved = workbook_bytes({"留言": [("评价", "评分"), row]})
    return table_in(io.BytesIO(saved), Path("留言.xlsx")).rows[0].cells


def test_text_of_any_kind_stays_text():
    assert written_and_read((MergedCopy("=1+1"), 5)) == ("=1+1", "5")


def test_a_text_too_long_for_excel_does_not_cost_the_rest_of_its_row():
    assert written_and_read(("好" * 40_000, 5)) == ("好" * 32_767, "5")
