from datetime import timedelta

import pytest

from kesheng.classroom.comments import withdraw
from kesheng.classroom.intake import Submission, submit
from kesheng.classroom.staff.access import COMMAND_LINE
from kesheng.classroom.staff.course_report import course_report
from kesheng.classroom.staff.lesson_report import read_texts
from kesheng.classroom.staff.overview import overview
from kesheng.classroom.standings import NO_STANDING, Standing
from kesheng.classroom.sweep import sweep
from kesheng.store.schema import utc_now
from tests.classroom_helpers import close_lesson, open_lesson, say
from tests.scripted_readings import ABSENT, LATE, PRAISE, PUNCTUAL_NOW, TOO_FAST, dictate, texts


@pytest.fixture
def lesson(campus, monkeypatch):
    dictate(monkeypatch)
    return open_lesson(campus)


def told(campus):
    return overview(campus, COMMAND_LINE).courses[0].standing.lapses


def test_the_office_is_told_only_once_a_group_is_released(campus, lesson):
    say(campus, lesson, *texts(LATE) * 5)
    assert told(campus) == {}

    say(campus, lesson, LATE.text)

    assert told(campus) == {"late": 1}
    assert course_report(campus, COMMAND_LINE, lesson.course_id).lines[0].lapses == {"late": 3}


def test_it_takes_a_group_of_students_with_the_same_complaint(campus, lesson):
    for _ in range(3):
        submit(campus, lesson.id, Submission(LATE.text, phone="one and the same phone"))
    say(campus, lesson, *texts(LATE, ABSENT, ABSENT), *texts(PUNCTUAL_NOW, TOO_FAST) * 3)
    close_lesson(campus, lesson.id)

    assert told(campus) == {}


def test_the_teacher_reads_it_and_the_notice_outlasts_the_comments(campus, lesson):
    receipt, *_ = say(campus, lesson, *texts(LATE) * 3, PRAISE.text)
    assert close_lesson(campus, lesson.id).votes.complaint == 3
    assert LATE.text in texts(*read_texts(campus, COMMAND_LINE, lesson.id).comments)

    withdraw(campus, receipt)
    sweep(campus, utc_now() + timedelta(days=campus.settings.retention_days + 1))
    later = open_lesson(campus)
    say(campus, later, *texts(LATE, ABSENT) * 3)
    close_lesson(campus, later.id)

    assert not read_texts(campus, COMMAND_LINE, lesson.id).comments
    assert told(campus) == {"late": 2, "absent": 1}


def test_such_a_course_comes_before_a_ranked_one(campus, lesson):
    ranked = open_lesson(campus, "代数")
    say(campus, ranked, *texts(PRAISE) * 10)
    say(campus, lesson, *texts(ABSENT) * 3)
    for each in (ranked, lesson):
        close_lesson(campus, each.id)

    seen = overview(campus, COMMAND_LINE)

    assert (seen.lapsing_course_count, seen.courses[0].course.id) == (1, lesson.course_id)


def test_a_standing_that_was_kept_before_votes_and_lapses_still_opens():
    stored = NO_STANDING.model_dump_json(exclude={"lapses": True, "summary": {"votes", "unscored"}})

    standing = Standing.model_validate_json(stored)

    assert (standing.lapses, standing.summary.votes) == ({}, None)
