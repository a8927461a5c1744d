from unittest.mock import Mock

from sqlalchemy import update

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.feedback import imports, rulings, standings
from kesheng.store.database import DatabaseUnavailable
from kesheng.store.schema import CourseRow
from kesheng.teaching.course_report import course_report
from kesheng.teaching.overview import overview
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    COMPLAINT,
    HARASSMENT,
    PRAISE,
    add_staff,
    approve,
    close_lesson,
    import_comments,
    open_lesson,
    say,
)


def hold_lesson(database, text):
    lesson = open_lesson(database)
    say(database, lesson, *[text] * 3)
    close_lesson(database, lesson.id)


def forget_standings(database):
    """As a migration does."""
    with database.writing() as session:
        session.execute(update(CourseRow).values(standing=None))


@on_both_back_ends
def test_a_remembered_course_follows_each_change_to_its_lessons(database):
    def assert_agrees_with_the_courses_page():
        (line,) = overview(database, COMMAND_LINE).courses
        report = course_report(database, COMMAND_LINE, line.course.id)
        assert (line.standing.summary, line.standing.fall) == (
            report.summary,
            report.fall,
        )
        assert line.lesson_count == len(report.counted)
        return line.standing.summary.count

    def imported(text, count):
        made = import_comments(database, lesson.course_id, [text] * count)
        approve(database, made.id)
        return made

    lesson = open_lesson(database)
    say(database, lesson, *[PRAISE] * 6)
    assert assert_agrees_with_the_courses_page() == 3
    close_lesson(database, lesson.id)
    assert assert_agrees_with_the_courses_page() == 6
    first = imported(COMPLAINT, 4)
    assert assert_agrees_with_the_courses_page() == 10
    imports.undo_import(database, COMMAND_LINE, first.id)
    assert assert_agrees_with_the_courses_page() == 6
    imported(PRAISE, 5)
    assert assert_agrees_with_the_courses_page() == 11
    second = open_lesson(database)
    assert assert_agrees_with_the_courses_page() == 11
    say(database, second, *[COMPLAINT] * 6)
    assert assert_agrees_with_the_courses_page() == 14
    close_lesson(database, second.id)
    assert assert_agrees_with_the_courses_page() == 17
    forget_standings(database)
    assert assert_agrees_with_the_courses_page() == 17


@on_both_back_ends
def test_after_an_upgrade_a_term_is_added_up_only_once(database, monkeypatch):
    hold_lesson(database, PRAISE)
    forget_standings(database)
    (first,) = overview(database, COMMAND_LINE).courses
    monkeypatch.delattr(standings, "_add_up")

    (again,) = overview(database, COMMAND_LINE).courses

    assert (again.standing, again.standing.summary.count) == (first.standing, 3)


@on_both_back_ends
def test_a_lesson_that_closes_while_a_term_is_added_up_is_not_lost(database, monkeypatch):
    def add_up_slowly(snapshots):
        monkeypatch.setattr(standings, "_add_up", add_up)
        hold_lesson(database, COMPLAINT)
        return add_up(snapshots)

    hold_lesson(database, PRAISE)
    forget_standings(database)
    add_up = standings._add_up
    monkeypatch.setattr(standings, "_add_up", add_up_slowly)

    assert [overview(database, COMMAND_LINE).summary.count for _ in range(2)] == [3, 6]


@on_both_back_ends
def test_an_import_that_is_approved_while_a_term_is_added_up_is_not_lost(database, monkeypatch):
    def add_up_slowly(snapshots):
        monkeypatch.setattr(standings, "_add_up", add_up)
        rulings.approve_import(database, second, later.id)
        return add_up(snapshots)

    course_id, second = open_lesson(database).course_id, add_staff(database, "second", "officer")
    first, later = (import_comments(database, course_id, [it] * 3) for it in (PRAISE, COMPLAINT))
    rulings.approve_import(database, second, first.id)
    add_up = standings._add_up
    monkeypatch.setattr(standings, "_add_up", add_up_slowly)

    assert [overview(database, COMMAND_LINE).summary.count for _ in range(2)] == [3, 6]
    monkeypatch.delattr(standings, "_add_up")
    assert overview(database, COMMAND_LINE).summary.count == 6


def test_a_full_disk_does_not_stop_the_overview(database, monkeypatch):
    hold_lesson(database, PRAISE)
    forget_standings(database)
    monkeypatch.setattr(database, "writing", Mock(side_effect=DatabaseUnavailable("Full.")))

    assert overview(database, COMMAND_LINE).summary.count == 3


def test_flagged_and_falling_courses_come_first(database):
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

    lines = overview(database, COMMAND_LINE).courses

    assert [
        (
            line.course.name,
            line.place and line.place.rank,
            line.standing.fall,
        )
        for line in lines
    ] == [
        ("flagged", None, None),
        ("falling", 2, 100),
        ("best", 1, None),
        ("unlucky", None, None),
    ]
    assert lines[2].standing.summary.response_rate == 0.5
