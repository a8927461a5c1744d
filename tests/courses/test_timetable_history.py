"""Changes reach the database whole, and undoing them loses nothing."""

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import select, text

from kesheng.accounts import users
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.cases import history
from kesheng.courses import rosters
from kesheng.courses.catalogue import set_class_size
from kesheng.courses.timetable_changes import DROPS
from kesheng.courses.timetable_records import read_records
from kesheng.feedback import amendments, lessons
from kesheng.settings import Settings
from kesheng.store.case_schema import CaseKind
from kesheng.store.roster_schema import RosterRow
from kesheng.store.schema import CourseRow, LessonRow, UserRow
from kesheng.store.sqlite import SqliteDatabase
from tests.servers import on_both_back_ends
from tests.service_helpers import add_staff, open_lesson
from tests.timetable_helpers import imported, undone

HEADER = "课程名称,教师姓名,工号,课程代码,课程性质,选课人数\n"


def courses(database):
    with database.reading() as session:
        return {course.name: course for course in session.scalars(select(CourseRow))}


def usernames(database):
    with database.reading() as session:
        return set(session.scalars(select(UserRow.username)))


def records(database):
    terms = {course.term for course in courses(database).values()}
    with database.reading() as session:
        return read_records(session, terms)


def teach(database, name):
    return lessons.open_lesson(database, Settings(), COMMAND_LINE, courses(database)[name].id, "")


@on_both_back_ends
def test_undoing_restores_all_that_a_correction_changed(database):
    imported(database, HEADER + "高数,甲,,,,30\n物理,乙,,,,\n化学,乙,,,,")
    teach(database, "物理")
    before = records(database)
    corrected = HEADER + "高数,甲,007,M1,必修,60\n生物,丙,009,,,"

    import_id = imported(database, corrected, drops=DROPS)

    now = courses(database)
    assert (now["高数"].code, now["高数"].kind, now["高数"].teacher.username) == (
        "M1",
        "必修",
        "007",
    )
    assert now["高数"].id in before.courses
    assert {name: each.is_archived for name, each in now.items()} == {
        "高数": False,
        "物理": True,
        "生物": False,
    }
    assert imported(database, corrected, drops=DROPS) is None
    assert undone(database, import_id) == {}
    assert records(database) == before
    assert undone(database, import_id) == {}


@pytest.mark.parametrize(("section", "drops"), [("1班", ()), ("1班", DROPS), ("", DROPS)])
def test_a_new_teacher_of_a_class_gets_its_roster_until_that_is_undone(database, section, drops):
    def with_roster():
        with database.reading() as session:
            listed = select(CourseRow).join(RosterRow).where(RosterRow.is_official)
            return sorted(course.teacher.name for course in session.scalars(listed))

    header = "课程名称,教学班,教师姓名,工号\n"
    imported(database, f"{header}高数,{section},甲,1")
    teach(database, "高数")
    course_id = courses(database)["高数"].id
    with database.writing() as session:
        rosters.enter(session, COMMAND_LINE, course_id, list("123456"), 3)

    rows = f"{header}高数,{section},乙,2\n物理,{section},丙,3"
    import_id = imported(database, rows, drops=drops)

    assert with_roster() == ["乙", "甲"]
    assert (undone(database, import_id), with_roster()) == ({}, ["甲"])


def test_undoing_does_not_tell_which_course_had_a_report(database):
    import_id = imported(
        database, HEADER + "高数,甲,1,,,\n物理,甲,1,,,\n化学,甲,1,,,\n生物,甲,1,,,"
    )
    for name, aside_count in ("高数", 0), ("物理", 1):
        lesson_id = teach(database, name).id
        with database.writing() as session:
            session.get(LessonRow, lesson_id).aside_count = aside_count
        amendments.delete_empty(database, COMMAND_LINE, lesson_id)
    subject = history.Subject.of(courses(database)["化学"], "问卷")
    with database.writing() as session:
        history.open_case(session, CaseKind.REPORT, subject)

    left = undone(database, import_id)

    assert (left.get("高数"), left.get("化学")) == (left.get("物理"), left.get("生物"))


def test_undoing_leaves_what_has_been_used_or_changed_since(database):
    rows = "高数,甲,1,,,30\n物理,乙,2,,,30\n化学,丙,3,,,\n生物,丁,4,,,\n地理,戊,5,,,\n体育,庚,7,,,"
    import_id = imported(database, HEADER + rows)
    teach(database, "高数")
    amendments.delete_empty(database, COMMAND_LINE, teach(database, "体育").id)
    set_class_size(database, COMMAND_LINE, courses(database)["物理"].id, 40)
    imported(database, HEADER + "化学,丙,3,,,\n历史,己,6,,,")
    users.invite(database, COMMAND_LINE, "5")
    with database.writing() as session:
        users.user_by_username(session, "4").password_hash = "set"
        session.get_one(CourseRow, courses(database)["体育"].id).is_deleted = True

    left = undone(database, import_id)

    assert left == {
        "高数": "It has lessons, or something else, in it.",
        "物理": "It has been changed since.",
        "化学": "A later import lists it too.",
        "丁": "This account is in use.",
        **dict.fromkeys("甲乙丙庚", "This teacher still has a course."),
    }
    assert courses(database).keys() == {"高数", "物理", "化学", "历史", "体育"}
    assert usernames(database) == set("123467")


def test_an_account_named_for_nobody_is_put_right(database):
    nobody = add_staff(database, "待定")
    lesson = open_lesson(database, "高数", staff=nobody)
    open_lesson(database, "物理", staff=nobody)
    with database.writing() as session:
        session.get_one(CourseRow, lesson.course_id).is_in_timetable = True
        session.get_one(CourseRow, courses(database)["物理"].id).term = "2020-2021-1"
        session.add(
            CourseRow(
                name="化学",
                term="2020-2021-1",
                department="",
                teacher_id=nobody.user_id,
                is_deleted=True,
            )
        )

    imported(database, HEADER + "高数,甲,1,,,")

    now = courses(database)
    assert (now["高数"].id, now["高数"].teacher.name) == (lesson.course_id, "甲")
    assert (now["物理"].teacher, usernames(database)) == (None, {"1"})


def test_an_upgrade_tells_the_timetables_courses_from_the_teachers_own(tmp_path):
    database, config = SqliteDatabase(tmp_path / "kesheng.db"), Config()
    config.set_main_option("script_location", "kesheng.store:migrations")
    with database.writing() as session:
        config.attributes["connection"] = session.connection()
        command.upgrade(config, "0010")
        for values in (
            "users (id, username, name, role, department, active)"
            " VALUES ('u', '007', '甲', 'TEACHER', '', 1)",
            "courses (id, name, section, term, department, teacher_id, size_is_official) VALUES"
            " ('a', '高数', '', 't', '', 'u', 0), ('b', '讲座', '', 't', '', 'u', 0),"
            " ('c', '试听', '', 't', '', NULL, 0)",
            "audit (at, actor, action, subject) VALUES"
            " ('2026-09-01', 'office', 'imported courses', '课表.csv'),"
            " ('2026-09-02', '007', 'saved a course', '讲座: -')",
        ):
            session.execute(text(f"INSERT INTO {values}"))

    database.migrate()

    assert [name for name, each in courses(database).items() if each.is_in_timetable] == ["高数"]
