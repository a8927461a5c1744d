from types import SimpleNamespace

import pytest

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses.directory import Directory, Lookup, Miss
from kesheng.courses.matching import Answers, Sender, about_course, match_groups
from kesheng.ratings import Rated
from kesheng.store.schema import CourseRow, UserRow

TERM = "2026-2027-1"
USERS = {
    number: UserRow(id=number, username=number, name=name, department=department)
    for number, name, department in [
        ("01", "王芳", "理学院"),
        ("02", "王芳", "文学院"),
        ("03", "李明", "理学院"),
    ]
}
COURSES = {
    key: CourseRow(
        **dict(zip(("name", "code", "section", "department"), columns, strict=True)),
        id=key,
        term=TERM,
        is_in_timetable=True,
        teacher_id=number,
        teacher=USERS.get(number),
    )
    for key, number, *columns in [
        ("a", "01", "写作", "007", "1班", "理学院"),
        ("b", "02", "写作", "008", "2班", "文学院"),
        ("c", "03", "物理", "P1", "1班", "理学院"),
        ("d", "03", "物理", "P1", "2班", "理学院"),
        ("e", "03", "通识", "", "", "教务处"),
        ("f", None, "化学", "", "", "理学院"),
    ]
}
SCHOOL = Directory(list(USERS.values()), list(COURSES.values()), TERM)


@pytest.mark.parametrize(
    ("subjects", "expected"),
    [
        ([Rated("王芳", course="写作")], Miss.IN_DOUBT),
        ([Rated("王芳", "2", "写作")], "b"),
        ([Rated("王芳", course="写作", code="7")], "a"),
        ([Rated("王芳", course="写作", department="文学院")], "b"),
        ([Rated("王芳", course="写作", section="1班")], "a"),
        ([Rated("王芳", course="写作", section=it) for it in ("1班", "2班")], Miss.MIXED),
        ([Rated(course="008", code="008")], "b"),
        ([Rated("李明老师", course="物理", code="其他系统的代码")], "cd"),
        ([Rated("李明")], Miss.IN_DOUBT),
        ([Rated("李明", "1", "物理")], Miss.OTHER_NUMBER),
        ([Rated("李明", course="化学")], Miss.UNASSIGNED),
        ([Rated()], Miss.UNNAMED),
    ],
)
def test_a_group_goes_only_where_the_file_and_the_timetable_agree(subjects, expected):
    sender, group = Sender(COMMAND_LINE, (), COMMAND_LINE), SimpleNamespace(subjects=subjects)
    (match,) = match_groups(SCHOOL, [group], sender, Answers()).matches
    assert (match.miss or "".join(course.id for course in match.courses)) == expected


@pytest.mark.parametrize(
    ("key", "own", "others"),
    [
        ("a", [Rated("王芳", course="写作"), Rated()], []),
        ("a", [], [Rated("王芳", course="写作"), Rated("李明", course="物理"), Rated()]),
        ("a", [], [Rated("王芳", course="写作", term="2020-2021-1")]),
        ("c", [Rated(section="1班")], [Rated(section="2班")]),
        ("f", [Rated("赵敏", course="化学")], []),
        ("f", [], [Rated("赵敏", course="化学"), Rated("钱伟", course="化学")]),
    ],
)
def test_bringing_a_file_to_a_course_settles_a_doubt_unless_it_names_others(key, own, others):
    assert about_course(SCHOOL, own + others, COURSES[key]) == set(own)


def test_one_teacher_in_two_departments_stays_one_person():
    subjects = [
        Rated("李明", course="物理", department="理学院"),
        Rated("李明", course="通识", department="教务处"),
        Rated("李明", course="不在课表中", department="教务处"),
    ]
    assert Lookup(SCHOOL, subjects).qualifiers(subjects) == ["", "", ""]
