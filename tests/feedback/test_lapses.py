import pytest

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.feedback.intake import Submission
from kesheng.feedback.joining import Visitor
from kesheng.teaching.course_report import course_report
from kesheng.teaching.overview import overview
from tests.scripted_readings import ABSENT, LATE, PRAISE, PUNCTUAL_NOW, TOO_FAST, dictate, texts
from tests.service_helpers import close_lesson, open_lesson, pass_retention, read_texts, say, submit


@pytest.fixture
def lesson(database, monkeypatch):
    dictate(monkeypatch)
    return open_lesson(database)


def told(database):
    return overview(database, COMMAND_LINE).courses[0].standing.lapses


def test_the_office_is_told_only_once_a_group_is_released(database, lesson):
    say(database, lesson, *texts(LATE) * 5)
    assert told(database) == {}

    say(database, lesson, LATE.text)

    assert told(database) == {"late": 1}
    assert course_report(database, COMMAND_LINE, lesson.course_id).lines[0].lapses == {"late": 3}


def test_it_takes_a_group_of_students_with_the_same_complaint(database, lesson):
    for _ in range(3):
        submit(database, lesson.id, Submission(LATE.text, Visitor("one and the same phone")))
    say(database, lesson, *texts(LATE, ABSENT, ABSENT), *texts(PUNCTUAL_NOW, TOO_FAST) * 3)
    close_lesson(database, lesson.id)

    assert told(database) == {}


def test_the_teacher_reads_it_and_the_notice_outlasts_the_comments(database, lesson):
    say(database, lesson, *texts(LATE) * 3, PRAISE.text)
    assert close_lesson(database, lesson.id).votes.complaint == 3
    assert LATE.text in texts(*read_texts(database, COMMAND_LINE, lesson.id).comments)

    pass_retention(database)
    later = open_lesson(database)
    say(database, later, *texts(LATE, ABSENT) * 3)
    close_lesson(database, later.id)

    assert not read_texts(database, COMMAND_LINE, lesson.id).comments
    assert told(database) == {"late": 2, "absent": 1}


def test_such_a_course_comes_before_a_ranked_one(database, lesson):
    ranked = open_lesson(database, "代数")
    say(database, ranked, *texts(PRAISE) * 10)
    say(database, lesson, *texts(ABSENT) * 3)
    for each in (ranked, lesson):
        close_lesson(database, each.id)

    seen = overview(database, COMMAND_LINE)

    assert (seen.lapsing_course_count, seen.courses[0].course.id) == (1, lesson.course_id)
