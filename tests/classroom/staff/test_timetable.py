from contextlib import contextmanager

import pytest
from sqlalchemy import Engine, event

from kesheng.classroom.staff.access import COMMAND_LINE
from kesheng.classroom.staff.overview import overview
from kesheng.classroom.staff.sign_in import invited_user
from kesheng.classroom.staff.teaching import course_named, set_class_size
from kesheng.classroom.staff.timetable import import_timetable
from kesheng.classroom.staff.users import invite_newcomers, list_users
from kesheng.errors import BadInput, Conflict, NotFound
from kesheng.tables.writing import workbook_bytes
from tests.classroom_helpers import add_staff
from tests.servers import on_both_back_ends

HEADER = "课程名称,教师姓名,工号,开课单位,学期,选课人数"
CLEAN = f"{HEADER}\n高等数学,甲,007,理学院,2026-2027-1,60\n大学语文,乙,008,文学院,2026-2027-1,"
IMPORTED = {("高等数学", "007", "理学院", 60), ("大学语文", "008", "文学院", None)}


@pytest.fixture
def bring(campus, tmp_path):
    def bring(content, staff=COMMAND_LINE):
        path = tmp_path / "课表.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return import_timetable(campus, staff, path)

    return bring


@contextmanager
def statements():
    def note(_connection, _cursor, statement, *_):
        run.append(statement)

    run = []
    event.listen(Engine, "before_cursor_execute", note)
    try:
        yield run
    finally:
        event.remove(Engine, "before_cursor_execute", note)


def courses(campus):
    found = (line.course for line in overview(campus, COMMAND_LINE, "2026-2027-1").courses)
    return {(c.title, c.teacher.username, c.department, c.class_size) for c in found}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        ("2026年秋季开课表\n\n" + CLEAN.replace(",", ";").replace("60", "60人")).encode("gbk"),
        CLEAN.replace("课程名称", "*课程名称（必填）").replace("2026-2027-1", "2026秋"),
        CLEAN.replace("学期", "学年,学期").replace("2027-1", "2027,1"),
        CLEAN.replace("学期", "学年,学年学期").replace("2026-2027-1", "2026-2027,2026-2027-1"),
        workbook_bytes({"表": [line.split(",") for line in CLEAN.splitlines()]}),
    ],
    ids=["clean", "titled GBK", "template", "year and term apart", "year twice", "workbook"],
)
def test_a_table_as_saved_gives_the_same_courses(campus, bring, saved):
    assert bring(saved) == (2, 0, 2)
    assert courses(campus) == IMPORTED


def test_importing_again_updates_and_doubles_nothing(campus, bring):
    bring(CLEAN)

    assert bring(CLEAN.replace("60", "61")) == (0, 2, 0)
    assert ("高等数学", "007", "理学院", 61) in courses(campus)


@pytest.mark.parametrize("pasted", ["007", "甲"])
def test_an_invisible_character_does_not_make_another_teacher(bring, pasted):
    saved = CLEAN.replace(pasted, f"{pasted}\N{ZERO WIDTH SPACE}")

    assert [bring(each) for each in (saved, saved, CLEAN)] == [(2, 0, 2), (0, 2, 0), (0, 2, 0)]


def test_more_teachers_take_no_more_statements_under_the_write_lock(campus, bring):
    def statements_for(numbers):
        rows = "\n".join(f"课{number},师{number},{number}" for number in numbers)
        with statements() as run:
            bring(f"课程名称,教师姓名,工号\n{rows}")
            invite_newcomers(campus, COMMAND_LINE)
        # SQLite is asked for the number of each line of the log.
        return sum("INTO audit" not in statement for statement in run)

    assert statements_for(range(3)) == statements_for(range(3, 30))


@on_both_back_ends
def test_new_links_replace_the_newcomers_old_ones(campus, bring):
    bring(CLEAN)
    (_, old), _ = invite_newcomers(campus, COMMAND_LINE)

    links = invite_newcomers(campus, COMMAND_LINE)

    assert {invited_user(campus, token).username for _, token in links} == {"007", "008"}
    with pytest.raises(NotFound):
        invited_user(campus, old)


def test_a_shared_course_is_each_teachers(campus, bring):
    bring(f"{HEADER}\n高等数学,甲、乙,007、008,理学院,2026-2027-1,60")

    assert {username for _, username, *_ in courses(campus)} == {"007", "008"}


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (CLEAN.replace("008", "007"), "Row 3: The staff number 007 belongs to 甲"),
        (CLEAN + "很多", "Row 3: 很多 is not a class size"),
        (CLEAN.replace("乙", ""), "Row 3: The course or its teacher"),
        (
            "课程名称,教师姓名,学院\n高等数学,甲,理学院\n大学语文,甲,文学院",
            "Row 3: 甲 may be two people",
        ),
        ("学号,成绩\n1,2", "课程名称"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_imported(campus, bring, saved, cause):
    with pytest.raises(BadInput, match=cause):
        bring(saved)

    assert list_users(campus, COMMAND_LINE) == []


def test_an_officer_can_neither_add_to_another_department_nor_take_from_it(campus, bring):
    officer = add_staff(campus, "officer", "officer", "理学院")
    bring(CLEAN)

    for saved in (CLEAN, CLEAN.replace("文学院", "理学院")):
        with pytest.raises(BadInput, match=r"Row 3: .* do not oversee"):
            bring(saved, officer)


def test_a_teacher_reuses_the_registrars_course_and_cannot_resize_it(campus, bring):
    teacher = add_staff(campus, "007")
    bring("课程名称,教学班,教师姓名,工号,人数\n线性代数,01,某老师,007,40")

    course_id = course_named(campus, teacher, "线性代数")

    (line,) = overview(campus, COMMAND_LINE).courses
    assert (line.course.id, line.course.class_size) == (course_id, 40)
    with pytest.raises(Conflict):
        set_class_size(campus, teacher, course_id, 2000)
