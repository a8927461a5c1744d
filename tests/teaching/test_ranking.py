"""Nobody can set a rank by hand."""

import pytest

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses import catalogue, corrections, rules
from kesheng.errors import Conflict
from kesheng.feedback import lessons, reviews, rulings
from kesheng.settings import Settings
from kesheng.store.schema import CourseRow, Ruling
from kesheng.teaching.overview import overview
from tests import scripted_readings as said
from tests.servers import on_both_back_ends
from tests.service_helpers import add_staff, close_lesson, import_comments, say

PRAISE, FAST = said.texts(said.PRAISE, said.TOO_FAST)


@pytest.fixture(autouse=True)
def dictated(monkeypatch):
    said.dictate(monkeypatch)


@pytest.fixture
def teacher(database):
    return add_staff(database, "wang", department="理学院")


def add_course(database, teacher, name, size, **columns):
    course_id = catalogue.course_named(database, teacher, name, size)
    with database.writing() as session:
        for column, value in columns.items():
            setattr(session.get_one(CourseRow, course_id), column, value)
    return course_id


def teach(database, teacher, name, size, praise, complaints=0, **columns):
    course_id = add_course(database, teacher, name, size, **columns)
    lesson = lessons.open_lesson(database, Settings(), teacher, course_id)
    say(database, lesson, *[PRAISE] * praise, *[FAST] * complaints)
    close_lesson(database, lesson.id)
    return course_id


def places(database, staff=COMMAND_LINE, within=None):
    placed = overview(database, staff, within=within).courses
    return {it.course.name: it.place[:3] if it.place else it.unranked for it in placed}


def test_beside_a_timetable_a_teachers_own_course_enters_no_rank_or_total(database, teacher):
    listed = add_course(database, teacher, "未开", None, is_in_timetable=True)
    for attempt in (
        lambda: corrections.delete_unused(database, teacher, listed),
        lambda: corrections.archive(database, teacher, listed, is_archived=True),
        lambda: catalogue.set_class_size(database, teacher, listed, 10),
    ):
        with pytest.raises(Conflict):
            attempt()
    teach(database, teacher, "自建", 10, 10)
    teach(database, add_staff(database, "li", department="文学院"), "别院", 10, 5, 5)

    expected = {"未开": "no score", "自建": "not in the timetable", "别院": (1, 1, 1)}
    assert places(database) == expected
    assert overview(database, COMMAND_LINE).summary.score == 65


def test_courses_are_placed_among_their_peers_and_share_a_band_with_their_like(database, teacher):
    teach(database, teacher, "实验", 20, 10, kind="实验")
    teach(database, teacher, "甲", 20, 11, 1, kind="必修")
    teach(database, teacher, "乙", 20, 10, 2, kind="必修", department="文学院")
    teach(database, teacher, "丙", 40, 1, 11, kind="必修")

    by_kind = {"实验": (1, 1, 1), "甲": (1, 3, 1), "乙": (2, 3, 1), "丙": (3, 3, 2)}
    assert places(database) == by_kind
    assert places(database, add_staff(database, "dean", "dean", "文学院")) == {"乙": by_kind["乙"]}
    assert places(database, within=["size"])["丙"] == (1, 1, 1)
    assert places(database, within=[])["甲"] == (2, 4, 1)

    rules.save_rules(database, COMMAND_LINE, {"min_lesson_rate_percent": ["50"]})
    assert places(database) == {
        "实验": (1, 1, 1),
        "甲": (1, 2, 1),
        "乙": (2, 2, 1),
        "丙": "low response rate",
    }


@on_both_back_ends
def test_an_import_counts_only_once_a_second_person_approves(database, teacher):
    def score():
        (line,) = overview(database, COMMAND_LINE).courses
        return line.standing.summary.score, line.imported_count

    importer, second = (add_staff(database, name, "officer") for name in ("first", "second"))
    course_id = teach(database, teacher, "数学", None, 2, 2)
    lesson = import_comments(database, course_id, [PRAISE] * 12, importer)
    assert score() == (65, 0)

    rulings.rule(database, importer, lesson.id, Ruling.VOIDED, "绕道")
    for alone in (importer, COMMAND_LINE):
        with pytest.raises(Conflict):
            rulings.rule(database, alone, lesson.id, Ruling.CLEARED, "")
    other = import_comments(database, course_id, [PRAISE] * 4, importer)
    assert not reviews.for_the_office(database, importer).imports
    assert not rulings.approve_import(database, importer, other.id)
    assert score() == (65, 0)

    (waiting,) = reviews.for_the_office(database, second).imports
    assert (waiting.importer, waiting.comment_count) == ("first", 4)
    assert [rulings.approve_import(database, second, waiting.id) for _ in range(2)] == [1, 0]
    assert score() == (82.5, 1)
