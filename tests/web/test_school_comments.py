"""The school's file of comments, which names each row's teacher and course."""

import io

import pytest
from sqlalchemy import select

from kesheng.accounts.staff import Staff
from kesheng.courses.terms import read_current_term
from kesheng.store.case_schema import CaseRow
from kesheng.store.schema import CourseRow, LessonRow, UserRow
from kesheng.teaching.overview import overview
from tests.scripted_readings import FLAGGED, PRAISE, TOO_FAST, dictate
from tests.servers import on_both_back_ends
from tests.service_helpers import add_staff, bytes_stored, sweep

COURSES = {
    "maths": ("01", "王芳", "数学", "理学院"),
    "english": ("02", "王芳", "英语", "文学院"),
    "physics": ("03", "李明", "物理", "理学院"),
}
ROWS = [
    *[("王芳", "数学", PRAISE.text)] * 3,
    *[("王芳", "英语", TOO_FAST.text)] * 3,
    ("王芳", "英语", FLAGGED["harassment"].text),
    *[("李明", "物理", PRAISE.text)] * 2,
    ("无名", "化学", FLAGGED["harassment"].text),
]


@pytest.fixture
def teachers(database, monkeypatch):
    dictate(monkeypatch)
    term, teachers = read_current_term(database), {}
    for key, (number, name, course, department) in COURSES.items():
        user_id = add_staff(database, number, "officer", department).user_id
        with database.writing() as session:
            (user := session.get(UserRow, user_id)).name = name
            taught = {"name": course, "term": term, "department": department}
            session.add(CourseRow(id=key, teacher_id=user_id, **taught))
            teachers[key] = Staff.of(user)
    return teachers


def send(database, browser, path, rows=ROWS):
    file = io.BytesIO("\n".join(map(",".join, [("教师", "课程", "评价"), *rows])).encode())
    return browser.await_task(database, browser.submit(path, file=(file, "评教.csv")))


def agree(database, browser, preview, **fields):
    started = browser.submit(f"{preview}/comments", **fields)
    assert browser.submit(f"{preview}/comments", **fields).location == started.location
    return browser.await_task(database, started)


def lessons(database):
    with database.reading() as session:
        shown = session.scalars(select(LessonRow).filter_by(is_hidden=False))
        return sorted((each.course_id, each.received, each.shows_comments) for each in shown)


def cases(database):
    with database.reading() as session:
        return sorted(session.scalars(select(CaseRow.course_title)))


@on_both_back_ends
def test_each_officer_brings_their_rows_once_and_one_undo_takes_them_back(
    database, teachers, browser_of
):
    head = add_staff(database, "head", "officer")
    office, science = browser_of(head), browser_of(teachers["physics"])

    preview = send(database, science, "/office/comments")
    missed = [each.text for each in science.page(preview).select("#missed li")]
    assert sorted(missed) == ["无名 · 化学", "李明 · 物理", "王芳 · 英语"]
    assert (lessons(database), cases(database)) == ([], [])
    agree(database, science, preview)
    assert (lessons(database), cases(database)) == ([("maths", 3, True)], ["化学", "英语"])

    preview = send(database, office, "/office/comments", ROWS[::-1])
    assert office.page(preview).select("#repeats")
    assert office.submit(f"{preview}/comments", term="2020-2021-1").status_code == 200
    listing = agree(database, office, preview)
    assert lessons(database) == [("english", 4, True), ("maths", 3, True), ("physics", 2, False)]
    assert cases(database) == ["化学", "英语"]
    assert overview(database, head).summary.count == 0
    second = browser_of(add_staff(database, "second", "officer"))
    for form in second.page("/office/cases").select("#imports form"):
        second.submit(form["action"])
    assert overview(database, head).summary.count == 7

    undo = office.page(listing).select_one("#imports form")["action"]
    science.submit(undo)  # it has only their own course and another department's
    assert len(lessons(database)) == 3
    office.submit(undo)
    assert lessons(database) == [("maths", 3, True)]
    assert overview(database, head).summary.count == 3
    sweep(database)
    assert TOO_FAST.text.encode() not in bytes_stored(database)


def test_one_course_gets_only_its_own_rows(database, teachers, browser_of):
    browser = browser_of(teachers["maths"])

    refused = send(database, browser, "/courses/maths/comments", ROWS[3:])
    assert "王芳 · 英语" in browser.page(refused).select_one("[role=alert]").text
    assert lessons(database) == []

    page = browser.page(send(database, browser, "/courses/maths/comments"))
    assert "已略去 7 条" in page.text
    assert (lessons(database), cases(database)) == ([("maths", 3, True)], ["化学", "英语"])
