"""Which courses have anything in them, whatever feature keeps it."""

from sqlalchemy import ColumnElement, or_, select

from kesheng.store import dump  # noqa: F401  (so that `Row` knows every table)
from kesheng.store.case_schema import CaseRow
from kesheng.store.observation_schema import ObservationRow
from kesheng.store.schedule_schema import LastingCodeRow, ScheduleRow
from kesheng.store.schema import CourseRow, LessonRow, Row
from kesheng.store.speech_schema import LectureRow

_WITH_OPEN_LECTURE = CourseRow.id.in_(select(LectureRow.course_id).where(~LectureRow.is_private))
_OBSERVED = CourseRow.id.in_(
    select(ObservationRow.course_id).where(ObservationRow.shared_at.is_not(None))
)
# A deleted course that is kept only for private recordings and drafts must have no other effect.
COURSE_IS_ON_RECORD = or_(
    ~CourseRow.is_deleted, CourseRow.id.in_(select(LessonRow.course_id)), _OBSERVED
)


def course_has_content(*ignored: type[Row]) -> ColumnElement[bool]:
    """A case, a private recording or a draft does not count, or the answer would give it away.

    Each of them outlives its course.
    """
    tables = (each for each in Row.metadata.sorted_tables if "course_id" in each.c)
    ignored += CaseRow, LectureRow, ObservationRow
    ignored += LastingCodeRow, ScheduleRow  # these are nobody's work
    names = {row.__tablename__ for row in ignored}
    columns = (each.c.course_id for each in tables if each.name not in names)
    return or_(
        CourseRow.vocabulary != "",
        CourseRow.colleague_id.is_not(None),
        _WITH_OPEN_LECTURE,
        _OBSERVED,
        *(CourseRow.id.in_(select(column).where(column.is_not(None))) for column in columns),
    )
