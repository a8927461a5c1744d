"""What was read of a file, as a report's section."""

from kesheng.chinese import in_chinese
from kesheng.reports.document import Bullets, Column, Listing, Section
from kesheng.tables.account import Account

ACCOUNT_TITLE = "文件是怎样读的"


def account_section(account: Account) -> Section:
    sheets = f"（工作表：{'、'.join(account.sheets)}）" if account.sheets else ""
    lines = [f"读到：{account.rows.translated(in_chinese)}{sheets}。"]
    lines += [note.translated(in_chinese) for note in account.notes]
    rows = [
        (
            f"{each.number}. {each.name}",
            in_chinese(each.use.value),
            each.detail.translated(in_chinese) if each.detail else None,
        )
        for each in account.columns
    ]
    columns = [Column("列"), Column("用途"), Column("说明")]
    listing = Listing("各列的用途", columns, rows, shown_rows=100)
    return Section(ACCOUNT_TITLE, [Bullets(lines), listing])
