"""What a second timetable does to the records of a first. These need no database."""

import io
from dataclasses import replace
from pathlib import Path

import pytest

from kesheng.accounts.staff import COMMAND_LINE, Staff
from kesheng.courses.timetable import read_timetable
from kesheng.courses.timetable_changes import DROPS
from kesheng.courses.timetable_plan import make_plan
from kesheng.courses.timetable_records import Records
from kesheng.store.schema import Role, random_id

HEADER = "课程名称,教师姓名,工号,开课单位,课程代码,教学班,选课人数,学期"
OFFICER = Staff("officer", "officer", Role.OFFICER, "理学院", "officer's id")


class School:
    """Rows are parted by spaces, and may leave their last cells out."""

    def __init__(self, rows):
        self.records = Records((), {}, {}, set(), set(), set(), set(), set())
        self.bring(rows)

    def plan(self, rows, staff=COMMAND_LINE):
        lines = [row + "," * (HEADER.count(",") - row.count(",")) for row in rows.split()]
        file = io.BytesIO("\n".join([HEADER, *lines]).encode())
        entries, mistakes, _ = read_timetable(file, Path("课表.csv"), "2026-2027-1")
        return make_plan(staff, random_id(), self.records, entries, mistakes)

    def bring(self, rows, staff=COMMAND_LINE, drops=()):
        plan = self.plan(rows, staff).choosing(drops)

        def changed(known, changes):
            after = known | {each.record.id: each.after for each in changes}
            return {key: record for key, record in after.items() if record}

        courses = changed(self.records.courses, plan.courses)
        self.records = replace(
            self.records,
            courses=courses,
            teachers=changed(self.records.teachers, plan.teachers),
            teaching={(c.teacher_id, c.term, c.department) for c in courses.values()},
        )
        assert not self.plan(rows, staff).choosing(drops).changes_anything
        return plan

    def courses(self):
        """Describe them in the order in which they were made."""
        names = {key: teacher.username for key, teacher in self.records.teachers.items()}
        return [
            " ".join(filter(None, (c.name, c.code, c.section, names.get(c.teacher_id, "-"))))
            for c in self.records.courses.values()
        ]

    def accounts(self):
        return sorted(f"{each.username} {each.name}" for each in self.records.teachers.values())


def causes(plan):
    return [(each.row_number, str(each.cause)) for each in plan.mistakes]


@pytest.mark.parametrize(
    ("first", "second", "courses", "accounts"),
    [
        ("高数,甲", "高数,甲,007", ["高数 007"], ["007 甲"]),
        ("高数,甲,007", "高数,甲", ["高数 007"], ["007 甲"]),
        ("高数,甲,007,,0012,01", "高数,甲,7,,12,1", ["高数 0012 01 007"], ["007 甲"]),
        ("高数,甲,7,,12,1", "高数,甲,007,,0012,01", ["高数 0012 01 007"], ["007 甲"]),
        ("高数,甲,007", "高数,,7", ["高数 007"], ["007 甲"]),
        ("高数,张山,007", "高数,张三,007", ["高数 007"], ["007 张三"]),
        ("高数,甲,007", "高数,甲,007,,M1,01", ["高数 M1 01 007"], ["007 甲"]),
        ("高树,甲,007,,M1", "高数,甲,007,,M1", ["高数 M1 007"], ["007 甲"]),
        ("高数,待定", "高数,甲,007", ["高数 007"], ["007 甲"]),
        ("高数,甲,1,,,01", "高数,乙,2,,,01", ["高数 01 2"], ["1 甲", "2 乙"]),
    ],
)
def test_a_correction_keeps_the_records(first, second, courses, accounts):
    school = School(first)
    before = school.records

    school.bring(second)

    assert (school.courses(), school.accounts()) == (courses, accounts)
    assert school.records.courses.keys() == before.courses.keys()
    assert school.records.teachers.keys() >= before.teachers.keys()


@pytest.mark.parametrize(
    ("first", "second", "courses"),
    [
        ("高数,甲,1", "高数,甲,1,,A 高数,甲,1,,B", ["高数 A 1", "高数 B 1"]),
        ("高数,甲,1,,A", "高数,甲,1,,B", ["高数 A 1", "高数 B 1"]),
        ("高数,甲,0123", "高数,甲,123 语文,乙,123", ["高数 0123", "语文 123"]),
        ("高数,甲,1", "语文,甲,2", ["高数 1", "语文 2"]),
        ("高数,甲,1", "高数,乙,2", ["高数 1", "高数 2"]),
        ("高数,甲", "语文,甲,2 高数,甲,1", ["高数 1", "语文 2"]),
        ("高数,甲,,理学院", "语文,甲,2,文学院", ["高数 甲", "语文 2"]),
        ("论文,待定,,理学院", "论文,待定,,文学院", ["论文 -", "论文 -"]),
        ("高数,甲、乙,1、2", "高数,甲,1", ["高数 1", "高数 2"]),
    ],
)
def test_what_differs_stays_apart_and_nothing_is_lost_by_default(first, second, courses):
    school = School(first)

    school.bring(second)

    assert school.courses() == courses


def test_every_mistake_is_listed_and_its_row_drops_nothing():
    school = School("高数,甲,1,理学院,,01 高数,甲,1,理学院,,02 物理,乙,2,理学院 化学,丙,3,理学院")

    plan = school.bring(
        "物理,乙,2,理学院,,,很多,春天 ,丙,3,理学院 生物,丁,1,理学院 地理,甲,,文学院"
        " 高数,甲,1,理学院 天文,戊,2.01E+11 历史,戊、己,5 统计,庚,7,理学院",
        drops=DROPS,
    )

    assert causes(plan) == [
        (2, "春天 is not a term. Write it as 2026-2027-1."),
        (2, "很多 is not a class size."),
        (3, "The course's name is missing."),
        (4, "The staff number 1 belongs to 甲."),
        (5, "甲 may be two people. Add the column 工号."),
        (6, "Several courses fit this row. Add the column 教学班 or 课程代码."),
        (7, "2.01E+11 has lost digits. Format its column as text."),
        (8, "The numbers of teachers and of staff numbers differ."),
    ]
    assert school.courses() == ["化学 3", "物理 2", "高数 01 1", "高数 02 1", "统计 7"]


def test_dropping_stays_within_the_files_terms_and_departments_and_archives_what_is_used():
    school = School(
        "A,甲,1,理学院 B,甲,1,理学院 C,甲,1,理学院,,01 D,甲,1,文学院 E,甲,1,理学院,,,,2027春"
        " F,甲,1,理学院"
    )
    courses = school.records.courses
    a, b, c, *_ = courses.values()
    own = next(each for each in courses.values() if each.name == "F")
    courses[own.id] = own._replace(is_in_timetable=False)
    school.records.with_content.update([b.id, c.id])
    school.records.with_work.add(c.id)

    plan = school.bring("C,乙,2,理学院,,01", drops=DROPS)

    assert {each.before.name: each.group for each in plan.courses if each.before} == {
        "A": "unlisted",
        "B": "unlisted",
        "C": "replaced",
    }
    after = school.records.courses
    assert a.id not in after
    assert [(after[it.id].is_archived, after[it.id].teacher_id) for it in (b, c)] == [
        (True, c.teacher_id)
    ] * 2
    school.bring("B,甲,1,理学院")
    assert not school.records.courses[b.id].is_archived


def test_an_officer_gets_their_departments_rows_and_takes_no_other():
    school = School("语文,乙,2,文学院 统计,丙,3,理学院")
    officer = replace(OFFICER, more_departments=("工学院",))

    plan = school.bring(
        "高数,甲,1,理学院 力学,丁,4,工学院 写作,戊,5,文学院 诗歌,戊,5,文学院,,,很多"
        " 语文,乙,2,理学院 体育,己,6 统计,丙,3,商学院",
        officer,
        DROPS,
    )

    assert plan.foreign_rows == {"文学院": 2, "商学院": 1}
    assert causes(plan) == [
        (6, "This course belongs to a department that you do not oversee."),
        (7, "The department (开课单位) is missing."),
    ]
    assert school.courses() == ["统计 3", "语文 2", "力学 4", "高数 1"]
    assert school.accounts() == ["1 甲", "2 乙", "3 丙", "4 丁"]


@pytest.mark.parametrize(
    ("more", "mark", "staff", "username", "note"),
    [
        ("", "in_use", OFFICER, "甲", "in use"),
        ("", "in_use", COMMAND_LINE, "007", "sign in as 007"),
        ("", "privileged", COMMAND_LINE, "甲", "more than a teacher's"),
        (" 语文,甲,,文学院", "", OFFICER, "甲", "department that you do not oversee"),
    ],
)
def test_no_import_hands_an_account_to_whoever_has_a_number(more, mark, staff, username, note):
    school = School("高数,甲,,理学院 语文,甲,,理学院")
    school.bring(f"高数,甲,,理学院{more}")
    if mark:
        getattr(school.records, mark).update(school.records.teachers)

    (change,) = school.bring("高数,甲,007,理学院", staff).teachers

    assert note in str(change.note)
    assert school.courses() == [f"语文 {username}", f"高数 {username}"]


def test_an_officer_neither_resizes_nor_drops_their_own_course():
    school = School("高数,甲,1,理学院,,,30 物理,甲,1,理学院")
    officer = replace(OFFICER, user_id=next(iter(school.records.teachers)))

    plan = school.bring("高数,甲,1,理学院,,,2000 化学,乙,2,理学院", officer, DROPS)

    assert causes(plan) == [(2, "You teach this course, so another officer must make this change.")]
    assert [each.group for each in plan.courses] == ["added"]
