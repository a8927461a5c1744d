import io
import unicodedata
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook
from sqlalchemy import Engine, event

from kesheng.accounts import invitations, tasks
from kesheng.accounts.sign_in import invited_user
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses import timetable_import
from kesheng.courses.catalogue import course_named, set_class_size
from kesheng.courses.timetable import read_timetable
from kesheng.errors import Ambiguous, BadInput, Conflict, NotFound
from kesheng.tables.writing import workbook_bytes
from kesheng.teaching.overview import overview
from tests.servers import on_both_back_ends
from tests.service_helpers import add_staff, bytes_stored, finished
from tests.timetable_helpers import confirmed, imported, previewed

HEADER = "课程名称,教师姓名,工号,开课单位,学期,选课人数"
CLEAN = f"{HEADER}\n高等数学,甲,007,理学院,2026-2027-1,60\n大学语文,乙,008,文学院,2026-2027-1,"
IMPORTED = {("高等数学", "007", "理学院", 60), ("大学语文", "008", "文学院", None)}


@pytest.fixture
def bring(database):
    return partial(imported, database)


def invite_newcomers(database):
    """Return each newcomer's token."""
    task_id, key = invitations.start(database, COMMAND_LINE, "links", list("abcd"), "")
    finished(database, COMMAND_LINE, task_id)
    file = io.BytesIO(invitations.workbook(database, COMMAND_LINE, task_id, key))
    _, *rows = CalamineWorkbook.from_filelike(file).get_sheet_by_index(0).to_python()
    assert key not in bytes_stored(database)
    return [row[3] for row in rows]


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


def courses(database):
    found = (line.course for line in overview(database, COMMAND_LINE, "2026-2027-1").courses)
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
def test_a_table_as_saved_gives_the_same_courses(saved):
    entries = read(saved).entries

    assert {
        (it.course, it.staff_number, it.department, it.class_size) for it in entries
    } == IMPORTED
    assert {it.term for it in entries} == {"2026-2027-1"}


def read(saved, **options):
    content = saved.encode() if isinstance(saved, str) else saved
    return read_timetable(io.BytesIO(content), Path("课表.xls"), **options)


@pytest.mark.parametrize(("typed", "size"), [("6.0E+01", 60), ('"1,200"', 1200), ("(空)", None)])
def test_a_class_size_is_read_however_it_is_spelled(typed, size):
    assert read(CLEAN + typed).entries[1].class_size == size


def test_a_web_page_named_xls_is_read():
    rows = CLEAN.replace(",", "<td>").replace("\n", "<tr><td>")
    assert read(f"<html><table><tr><td>{rows}</table>").entries == read(CLEAN).entries


def test_a_decomposed_name_is_the_same_name():
    saved = CLEAN.replace("甲", "René").replace("高等数学", "Français")
    assert read(unicodedata.normalize("NFD", saved)) == read(saved)


def test_each_departments_sheet_is_read_and_a_revision_is_asked_about():
    heading = ["课程名称", "教师姓名", "工号"]
    science = [heading, ["高等数学", "甲", "007"]]
    arts = [heading, ["大学语文", "乙", "008"]]

    entries, _, account = read(workbook_bytes({"理学院": science, "中文系": arts}))

    assert [(each.course, each.department) for each in entries] == [
        ("高等数学", "理学院"),
        ("大学语文", "中文系"),
    ]
    assert (account.sheets, str(account.rows)) == (("理学院", "中文系"), "2 courses from 2 rows")
    (mistake,) = read(
        workbook_bytes({"理学院": science, "中文系": [*arts, ["", "丙", "009"]]})
    ).mistakes
    assert mistake[:2] == ("中文系", 3)
    revised = workbook_bytes({"初稿": science, "定稿": science + arts[1:]})
    with pytest.raises(Ambiguous, match="--sheet"):
        read(revised)
    assert len(read(revised, sheet="定稿").entries) == 2


def test_filtered_rows_are_told_of_and_the_tasks_options_overrule_the_reading(database, bring):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for row, line in enumerate(CLEAN.replace("选课人数", "容量").splitlines()):
            sheet.write_row(row, 0, line.split(","))
        sheet.set_row(2, options={"hidden": True})

    task_id = timetable_import.start(database, COMMAND_LINE, "课表.xlsx", file.getvalue())
    account = finished(database, COMMAND_LINE, task_id)["account"]

    assert account["rows"]["values"] == {"courses": 1, "rows": 1}
    assert account["columns"][5]["use"] == "left out"
    assert "Hidden rows" in str(account["notes"])
    bring(file.getvalue(), hidden_rows=True, uses={6: "class size"})
    assert courses(database) == IMPORTED


@pytest.mark.parametrize(
    ("names", "numbers", "teachers"),
    [
        *((each, "", [("", "")]) for each in ("", "待定", "未定", "待聘", "外聘", "无", "T.B.D.")),
        *((each, "", [("", "")]) for each in ("/", "-", "N/A", "（待定）", "外聘教师2", "？")),
        ("待定", "9999", [("", "")]),
        ("张三,待定", "007", [("张三", "007")]),
        ("待定、张三", "9999、007", [("张三", "007")]),
        ("张三,李四", "无,008", [("张三", ""), ("李四", "008")]),
        ("吴定;", "7.0", [("吴定", "7")]),
        ("甲\N{ZERO WIDTH SPACE}", "'007\N{ZERO WIDTH SPACE}", [("甲", "007")]),
        ("甲", "20,190,012", [("甲", "20190012")]),
        ("甲", "2.0190012E+07", [("甲", "20190012")]),
        ("甲,乙", "101,102", [("甲", "101"), ("乙", "102")]),
        ("", "007", [("", "007")]),
    ],
)
def test_a_placeholder_is_no_teacher(names, numbers, teachers):
    entries = read(f'课程名称,教师姓名,工号\n高等数学,"{names}","{numbers}"\n语文,丙,9').entries

    assert [(each.teacher, each.staff_number) for each in entries[:-1]] == teachers


def test_a_merged_teacher_teaches_each_row():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["课程名称", "高等数学", "线性代数", "概率论"])
        sheet.write(0, 1, "教师姓名")
        sheet.merge_range(1, 1, 2, 1, "甲")

    assert [each.teacher for each in read(file.getvalue()).entries] == ["甲", "甲", ""]


def test_a_total_is_not_an_unassigned_course():
    assert len(read(CLEAN + "\n合计,,15,,,60").entries) == 2


def test_a_table_without_the_headings_is_refused():
    with pytest.raises(BadInput, match="课程名称"):
        read("学号,成绩\n1,2")


def test_more_teachers_take_no_more_statements_under_the_write_lock(database, bring):
    def statements_for(numbers):
        rows = "\n".join(f"课{number},师{number},{number}" for number in numbers)
        with statements() as run:
            bring(f"课程名称,教师姓名,工号\n{rows}")
            invite_newcomers(database)
        return len(run)

    assert statements_for(range(3)) == statements_for(range(3, 30))


@on_both_back_ends
def test_new_links_replace_the_newcomers_old_ones(database, bring):
    bring(CLEAN)
    old, _ = invite_newcomers(database)

    links = invite_newcomers(database)

    assert {invited_user(database, token).username for token in links} == {"007", "008"}
    with pytest.raises(NotFound):
        invited_user(database, old)


@on_both_back_ends
def test_a_course_added_during_the_import_is_not_doubled(database, monkeypatch):
    teacher, report = add_staff(database, "007"), tasks.Task.report
    task_id, _ = previewed(database, "课程名称,教师姓名,工号,人数\n线性代数,007,007,40")

    def add_it_before_the_end(task, progress):
        report(task, progress)
        if progress > 0.8:
            course_named(database, teacher, "线性代数")

    monkeypatch.setattr(tasks.Task, "report", add_it_before_the_end)

    assert confirmed(database, task_id)["was_stale"]
    confirmed(database, task_id)
    assert [line.course.class_size for line in overview(database, COMMAND_LINE).courses] == [40]


def test_a_teacher_reuses_the_registrars_course_and_cannot_resize_it(database, bring):
    teacher = add_staff(database, "007")
    bring("课程名称,教学班,教师姓名,工号,人数\n线性代数,01,某老师,007,40")

    course_id = course_named(database, teacher, "线性代数")

    (line,) = overview(database, COMMAND_LINE).courses
    assert (line.course.id, line.course.class_size) == (course_id, 40)
    with pytest.raises(Conflict):
        set_class_size(database, teacher, course_id, 2000)
