"""Prints what was read of a file."""

from collections import defaultdict

from kesheng.cli.output import notices
from kesheng.tables.account import Account, Use


def print_account(account: Account) -> None:
    sheets = f" from {', '.join(map(repr, account.sheets))}" if account.sheets else ""
    notices.print(f"Read {account.rows}{sheets}.")
    alike = defaultdict(list)
    for column in sorted(account.columns, key=lambda each: each.use is Use.LEFT_OUT):
        label = f"{column.use} ({column.detail})" if column.detail else column.use
        alike[label].append(f"{column.number} {column.name!r}")
    for label, names in alike.items():
        notices.print(f"  {label}: {', '.join(names)}")
    for note in account.notes:
        notices.print(f"  {note}")
