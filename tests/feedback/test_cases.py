import pytest

from kesheng.accounts.tokens import digest
from kesheng.errors import BadInput, NotFound
from kesheng.feedback import cases
from kesheng.feedback.comments import withdraw
from kesheng.feedback.intake import Submission
from kesheng.school_model import training
from kesheng.settings import Settings
from kesheng.teaching.lesson_report import read_texts
from kesheng.teaching.overview import overview
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    ABUSE,
    COMPLAINT,
    HARASSMENT,
    PRAISE,
    add_staff,
    close_lesson,
    confirm,
    finished,
    open_lesson,
    read_receipt,
    read_score,
    reader,
    say,
    submit,
)


@pytest.fixture
def teacher(database):
    """One who is an officer too."""
    return add_staff(database, "teacher", "officer", "理学院")


@pytest.fixture
def officer(database):
    return add_staff(database, "officer", "officer")


@pytest.fixture
def lesson(database, teacher):
    return open_lesson(database, staff=teacher)


def cases_of(database, staff):
    return cases.read_cases(database, staff)[0]


def texts(cases_or_comments):
    return [each.text for each in cases_or_comments]


def test_a_lone_report_reaches_an_officer_and_never_its_teacher(database, lesson, teacher, officer):
    (receipt,) = say(database, lesson, HARASSMENT)

    told = read_receipt(database, receipt)

    assert (told.referred, told.help_contact) == (True, None)
    assert texts(cases_of(database, officer)) == [HARASSMENT]
    assert cases_of(database, teacher) == []
    assert cases_of(database, add_staff(database, "far", "officer", "文学院")) == []
    own_view = overview(database, teacher)
    assert (own_view.referred_count, own_view.courses[0].flagged) == (0, 0)
    with pytest.raises(NotFound):
        cases.decide_case(database, teacher, digest(receipt), "handled")
    with pytest.raises(BadInput):
        cases.decide_case(database, officer, digest(receipt), "cleared")
    cases.decide_case(database, officer, digest(receipt), "handled")
    assert overview(database, officer).referred_count == 0
    assert texts(cases_of(database, officer)) == [HARASSMENT]


def test_a_report_waits_for_its_author_and_can_be_withdrawn(database, lesson, officer):
    receipt = submit(database, lesson.id, Submission(HARASSMENT, hold=True))
    assert cases_of(database, officer) == []
    confirm(database, receipt)
    assert len(cases_of(database, officer)) == 1

    withdraw(database, receipt)

    assert cases_of(database, officer) == []


@pytest.mark.parametrize(("decision", "is_shown"), [("cleared", True), ("hidden", False)])
def test_abuse_is_hidden_until_reviewed(database, lesson, teacher, officer, decision, is_shown):
    receipt, *_ = say(database, lesson, ABUSE, PRAISE, PRAISE)
    assert cases_of(database, officer) == []  # the release rule binds officers too
    close_lesson(database, lesson.id)
    assert ABUSE not in texts(read_texts(database, teacher, lesson.id).comments)

    cases.decide_case(database, officer, digest(receipt), decision)

    assert (ABUSE in texts(read_texts(database, teacher, lesson.id).comments)) == is_shown
    assert cases_of(database, officer) == []


@on_both_back_ends
def test_a_case_needs_the_group_that_its_own_lesson_opened_with(database, lesson, teacher, officer):
    other = open_lesson(database, staff=teacher, settings=Settings(min_group=5))
    say(database, lesson, ABUSE, PRAISE, PRAISE)
    first, _second, praise, *_ = say(database, other, ABUSE, ABUSE, *[PRAISE] * 3)
    for each in (lesson, other):
        close_lesson(database, each.id)
    cases.decide_case(database, officer, digest(first), "hidden")
    assert {case.lesson.id for case in cases_of(database, officer)} == {lesson.id, other.id}

    withdraw(database, praise)

    assert [case.lesson.id for case in cases_of(database, officer)] == [lesson.id]


def test_only_accepted_marks_train_the_model_and_none_changes_a_score(
    database, lesson, teacher, officer
):
    slang, wanted = "这节课blick", "negative"
    assert reader().read(slang).sentiment != wanted
    accepted, rejected, *_ = map(digest, say(database, lesson, slang, COMPLAINT, PRAISE, PRAISE))
    score = close_lesson(database, lesson.id)
    cases.mark_misread(database, teacher, lesson.id, accepted, wanted)
    cases.mark_misread(database, teacher, lesson.id, rejected, "positive")
    with pytest.raises(NotFound):
        cases.decide_case(database, teacher, rejected, "accepted")

    cases.decide_case(database, officer, accepted, "accepted")
    cases.decide_case(database, officer, rejected, "rejected")
    root = add_staff(database, "root", "administrator")
    assert finished(database, root, training.start(database, root)) == {"still_misread": 0}

    assert reader().read(slang).sentiment == wanted
    assert reader().read(COMPLAINT).sentiment == "negative"
    assert read_score(database, lesson.id) == score
    assert training.count_corrections(database) == 0


def test_flagged_and_falling_courses_come_first(database, officer):
    lessons_by_course = {
        "best": [[PRAISE] * 10] * 2,
        "unlucky": [[PRAISE] * 3, [PRAISE, PRAISE, COMPLAINT]],
        "falling": [[PRAISE] * 10, [COMPLAINT] * 10],
        "flagged": [[HARASSMENT]],
    }
    for name, lessons in lessons_by_course.items():
        for comments in lessons:
            lesson = open_lesson(database, name, class_size=20)
            say(database, lesson, *comments)
            close_lesson(database, lesson.id)

    lines = overview(database, officer).courses

    assert [(line.course.name, line.rank, line.standing.fall) for line in lines] == [
        ("flagged", None, None),
        ("falling", 2, 100),
        ("best", 1, None),
        ("unlucky", None, None),
    ]
    assert lines[2].standing.summary.response_rate == 0.5


def test_finding_the_cases_takes_no_more_steps_when_other_lessons_have_comments(
    database, lesson, officer
):
    def count_steps():
        steps = []
        with database.reading() as session:
            sqlite = session.connection().connection.driver_connection
            sqlite.set_progress_handler(lambda: steps.append(1), 1)
            assert len(cases.case_heads(session, officer)) == 1
            sqlite.set_progress_handler(None, 1)
        return len(steps)

    say(database, lesson, HARASSMENT)
    alone = count_steps()
    say(database, open_lesson(database, "线性代数"), *[PRAISE] * 40)

    assert count_steps() < alone + 40
