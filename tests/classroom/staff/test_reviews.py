from dataclasses import replace

import pytest

from kesheng.classroom.codes import digest
from kesheng.classroom.comments import confirm, read_receipt, withdraw
from kesheng.classroom.intake import Submission, submit
from kesheng.classroom.staff import reviews
from kesheng.classroom.staff.lesson_report import read_texts
from kesheng.classroom.staff.overview import overview
from kesheng.errors import BadInput, NotFound
from tests.classroom_helpers import (
    ABUSE,
    COMPLAINT,
    HARASSMENT,
    PRAISE,
    add_staff,
    close_lesson,
    open_lesson,
    read_score,
    say,
)
from tests.servers import on_both_back_ends


@pytest.fixture
def teacher(campus):
    """One who is an officer too."""
    return add_staff(campus, "teacher", "officer", "理学院")


@pytest.fixture
def officer(campus):
    return add_staff(campus, "officer", "officer")


@pytest.fixture
def lesson(campus, teacher):
    return open_lesson(campus, staff=teacher)


def cases_of(campus, staff):
    return reviews.read_cases(campus, staff)[0]


def texts(cases_or_comments):
    return [each.text for each in cases_or_comments]


def test_a_lone_report_reaches_an_officer_and_never_its_teacher(campus, lesson, teacher, officer):
    (receipt,) = say(campus, lesson, HARASSMENT)

    told = read_receipt(campus, receipt)

    assert (told.referred, told.help_contact) == (True, None)
    assert texts(cases_of(campus, officer)) == [HARASSMENT]
    assert cases_of(campus, teacher) == []
    assert cases_of(campus, add_staff(campus, "far", "officer", "文学院")) == []
    own_view = overview(campus, teacher)
    assert (own_view.referred_count, own_view.courses[0].flagged) == (0, 0)
    with pytest.raises(NotFound):
        reviews.decide(campus, teacher, digest(receipt), "handled")
    with pytest.raises(BadInput):
        reviews.decide(campus, officer, digest(receipt), "cleared")
    reviews.decide(campus, officer, digest(receipt), "handled")
    assert overview(campus, officer).referred_count == 0
    assert texts(cases_of(campus, officer)) == [HARASSMENT]


def test_a_report_waits_for_its_author_and_can_be_withdrawn(campus, lesson, officer):
    receipt = submit(campus, lesson.id, Submission(HARASSMENT, hold=True))
    assert cases_of(campus, officer) == []
    confirm(campus, receipt)
    assert len(cases_of(campus, officer)) == 1

    withdraw(campus, receipt)

    assert cases_of(campus, officer) == []


@pytest.mark.parametrize(("decision", "is_shown"), [("cleared", True), ("hidden", False)])
def test_abuse_is_hidden_until_reviewed(campus, lesson, teacher, officer, decision, is_shown):
    receipt, *_ = say(campus, lesson, ABUSE, PRAISE, PRAISE)
    assert cases_of(campus, officer) == []  # the release rule binds officers too
    close_lesson(campus, lesson.id)
    assert ABUSE not in texts(read_texts(campus, teacher, lesson.id).comments)

    reviews.decide(campus, officer, digest(receipt), decision)

    assert (ABUSE in texts(read_texts(campus, teacher, lesson.id).comments)) == is_shown
    assert cases_of(campus, officer) == []


@on_both_back_ends
def test_a_case_needs_the_group_that_its_own_lesson_opened_with(campus, lesson, teacher, officer):
    stricter = replace(campus, settings=campus.settings.model_copy(update={"min_group": 5}))
    other = open_lesson(stricter, staff=teacher)
    say(campus, lesson, ABUSE, PRAISE, PRAISE)
    first, _second, praise, *_ = say(campus, other, ABUSE, ABUSE, *[PRAISE] * 3)
    for each in (lesson, other):
        close_lesson(campus, each.id)
    reviews.decide(campus, officer, digest(first), "hidden")
    assert {case.lesson.id for case in cases_of(campus, officer)} == {lesson.id, other.id}

    withdraw(campus, praise)

    assert [case.lesson.id for case in cases_of(campus, officer)] == [lesson.id]


def test_only_accepted_marks_train_the_model_and_none_changes_a_score(
    campus, lesson, teacher, officer
):
    slang, wanted = "这节课blick", "negative"
    assert campus.reader().read(slang).sentiment != wanted
    accepted, rejected, *_ = map(digest, say(campus, lesson, slang, COMPLAINT, PRAISE, PRAISE))
    score = close_lesson(campus, lesson.id)
    reviews.mark_misread(campus, teacher, lesson.id, accepted, wanted)
    reviews.mark_misread(campus, teacher, lesson.id, rejected, "positive")
    with pytest.raises(NotFound):
        reviews.decide(campus, teacher, rejected, "accepted")

    reviews.decide(campus, officer, accepted, "accepted")
    reviews.decide(campus, officer, rejected, "rejected")
    assert reviews.learn_corrections(campus, add_staff(campus, "root", "administrator")) == 0

    assert campus.reader().read(slang).sentiment == wanted
    assert campus.reader().read(COMPLAINT).sentiment == "negative"
    assert read_score(campus, lesson.id) == score
    assert reviews.count_corrections(campus) == 0


def test_flagged_and_falling_courses_come_first(campus, officer):
    lessons_by_course = {
        "best": [[PRAISE] * 10] * 2,
        "unlucky": [[PRAISE] * 3, [PRAISE, PRAISE, COMPLAINT]],
        "falling": [[PRAISE] * 10, [COMPLAINT] * 10],
        "flagged": [[HARASSMENT]],
    }
    for name, lessons in lessons_by_course.items():
        for comments in lessons:
            lesson = open_lesson(campus, name, class_size=20)
            say(campus, lesson, *comments)
            close_lesson(campus, lesson.id)

    lines = overview(campus, officer).courses

    assert [(line.course.name, line.rank, line.standing.fall) for line in lines] == [
        ("flagged", None, None),
        ("falling", 2, 100),
        ("best", 1, None),
        ("unlucky", None, None),
    ]
    assert lines[2].standing.summary.response_rate == 0.5
