"""A file's comments, parted by the teacher and the course that their rows name."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from kesheng.classroom import comment_columns
from kesheng.classroom.comment_files import comment_table
from kesheng.classroom.comment_rows import Grouping, WrittenComment, comments_of
from kesheng.errors import BadInput
from kesheng.ratings.options import Options
from kesheng.ratings.rated import SUBJECT_USES, rated_in
from kesheng.ratings.results import Rated
from kesheng.tables.account import Account, Use

USES = (*comment_columns.USES, *SUBJECT_USES)


class GroupedComments(NamedTuple):
    groups: dict[Rated, list[WrittenComment]]  # a file that names nobody has one group
    account: Account


def comment_groups_in(
    file: BinaryIO,
    path: Path,
    *,
    column: str | Sequence[str] | None,
    uses: Mapping[int, Use],
    sheet: str | None,
    hidden_rows: bool,
) -> GroupedComments:
    """`uses` overrules what columns seem to be, by their numbers."""
    told = {number: Use.LEFT_OUT if use in SUBJECT_USES else use for number, use in uses.items()}
    table, found = comment_table(
        file, path, column=column, uses=told, sheet=sheet, hidden_rows=hidden_rows
    )
    if not table.rows:
        raise BadInput("{path} holds no comments.", path=path)
    numbered = zip(table.column_numbers, found, strict=True)
    taken = {number: use for number, use in numbered if use is not Use.LEFT_OUT}
    about = rated_in(table, Options(uses=taken | dict(uses)))
    comments, account = comments_of(table, found, Grouping(about.uses, list(map(str, about.codes))))
    groups = defaultdict(list)
    for comment in comments:
        groups[about.subjects[int(comment.group or 0)]].append(comment)
    return GroupedComments(dict(groups), account)
