import io
import zlib

import pytest
from python_calamine import CalamineWorkbook

from kesheng.analyses.choices import Choices
from kesheng.analyses.work import Part, Request, work
from kesheng.learning import examples
from kesheng.store.analysis_schema import Kind


@pytest.mark.parametrize("is_teachers", [True, False])
def test_only_a_teachers_training_report_names_students_with_their_groups(is_teachers):
    choices = Choices(target=examples.TARGET, hidden=(2,))
    with examples.LAST_TERM.open("rb") as file:
        parts = work(
            Request(Kind.TRAINING, "上学期.csv", choices, 3, is_teachers, None), file
        ).parts

    book = CalamineWorkbook.from_filelike(io.BytesIO(zlib.decompress(parts[Part.WORKBOOK])))
    cells = str([book.get_sheet_by_name(name).to_python() for name in book.sheet_names])
    page = zlib.decompress(parts[Part.HTML]).decode()
    assert ("示例001" in cells) is is_teachers
    assert ("行为特殊的学生" in page) is is_teachers
    assert ("仅供任课教师" in page) is is_teachers
