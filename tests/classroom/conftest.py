import pytest

from kesheng.classroom.intake import Submission, submit
from tests.classroom_helpers import open_lesson


@pytest.fixture
def lesson(campus):
    return open_lesson(campus, "高等数学", "第一讲")


@pytest.fixture
def send(campus, lesson):
    def send(content, **options):
        return submit(campus, lesson.id, Submission(content, **options))

    return send
