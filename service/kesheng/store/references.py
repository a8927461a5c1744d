"""Which courses have anything in them, whatever feature keeps it."""

from sqlalchemy import ColumnElement, or_, select

from kesheng.store import dump  # noqa: F401  (so that `Row` knows every table)
from kesheng.store.case_schema import CaseRow
from kesheng.store.schedule_schema import LastingCodeRow, ScheduleRow
from kesheng.store.schema import CourseRow, Row


def course_has_content(*ignored: type[Row]) -> ColumnElement[bool]:
    """A case does not count, or the answer would give a report away. It outlives its course."""
    tables = (each for each in Row.metadata.sorted_tables if "course_id" in each.c)
    ignored += CaseRow, LastingCodeRow, ScheduleRow  # the last two are nobody's work
    names = {row.__tablename__ for row in ignored}
    columns = (each.c.course_id for each in tables if each.name not in names)
    return or_(
        CourseRow.vocabulary != "",
        CourseRow.colleague_id.is_not(None),
        *(CourseRow.id.in_(select(column).where(column.is_not(None))) for column in columns),
    )
