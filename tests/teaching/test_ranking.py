"""Nobody can set a rank by hand."""

import pytest

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses import catalogue, corrections, rosters, rules, sharing
from kesheng.errors import Conflict
from kesheng.feedback import amendments, lessons, merging, reviews, rulings
from kesheng.settings import Settings
from kesheng.store.schema import CourseRow, Ruling
from kesheng.teaching.course_report import course_report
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


def test_a_teachers_roster_does_not_size_a_timetables_course(database, teacher):
    listed = add_course(database, teacher, "数学", None, is_in_timetable=True)
    with database.writing() as session:
        rosters.enter(session, teacher, listed, [f"2026{at:03}" for at in range(200)], 3)

    assert catalogue.find_course(database, teacher, listed).class_size is None


@pytest.mark.parametrize("way", ["share", "hand over", "merge"])
def test_a_course_that_joins_the_timetable_takes_its_size_and_peers(database, teacher, way):
    official = {"kind": "必修", "department": "理学院", "size_is_official": True}
    listed = add_course(database, teacher, "数学", 60, is_in_timetable=True, **official)
    own = add_course(database, add_staff(database, "li", department="文学院"), "数学", 10)
    if way == "merge":
        merging.merge(database, COMMAND_LINE, listed, own)
    else:
        lesson = lessons.open_lesson(database, Settings(), teacher, listed)
        close_lesson(database, lesson.id)
        (sharing.share if way == "share" else merging.hand_over)(
            database, COMMAND_LINE, listed, "li"
        )

    joined = catalogue.find_course(database, COMMAND_LINE, own)
    assert (joined.is_in_timetable, joined.class_size) == (True, 60)
    assert {name: getattr(joined, name) for name in official} == official


@on_both_back_ends
def test_a_size_that_the_teacher_typed_gives_way_to_the_offices(database, teacher):
    course_id = teach(database, teacher, "数学", 10, 10)
    assert places(database) == {"数学": (1, 1, 1)}

    for size in (60, 20):  # and a later change leaves past lessons alone
        catalogue.set_class_size(database, COMMAND_LINE, course_id, size)
        amendments.adopt_official_sizes(database)
        assert places(database) == {"数学": "provisional"}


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


@on_both_back_ends
def test_an_import_is_no_fall_and_stands_for_at_most_its_class(database, teacher):
    importer, second = (add_staff(database, name, "officer") for name in ("first", "second"))
    course_id = teach(database, teacher, "数学", 20, 10)
    import_comments(database, course_id, [FAST] * 40, importer)

    (waiting,) = reviews.for_the_office(database, second).imports
    assert waiting.overfull_count == 1
    rulings.approve_import(database, second, waiting.id)

    (line,) = overview(database, COMMAND_LINE).courses
    assert (line.standing.summary.response_rate, line.standing.fall) == (0.75, None)
    assert course_report(database, teacher, course_id).fall is None
