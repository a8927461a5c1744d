"""Appeals and follow-ups."""

from datetime import timedelta

import pytest
from bs4 import BeautifulSoup

from kesheng.accounts import audit_search
from kesheng.accounts.audit import Action
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses import corrections, sharing
from kesheng.courses.catalogue import course_named
from kesheng.errors import Conflict, Forbidden
from kesheng.feedback import merging
from kesheng.personnel import merging as accounts
from kesheng.store.schema import LessonRow, random_id, utc_now
from kesheng.store.thread_schema import Step, ThreadKind
from kesheng.teaching import thread_lists, threads
from tests import scripted_readings as said
from tests.service_helpers import add_staff, close_lesson, open_lesson, say

ON_THE_COURSE = ThreadKind.APPEAL, threads.Subject(about="course"), "有异议"


@pytest.fixture
def officer(database):
    return add_staff(database, "督导", "officer", "理学院")


@pytest.fixture
def taught(database, course, monkeypatch):
    """Hold one lesson, of whose 3 students so many find it too fast."""
    said.dictate(monkeypatch)

    def taught(complaints):
        lesson = open_lesson(database, staff=course.staff)
        say(database, lesson, *said.texts(*[said.TOO_FAST] * complaints))
        say(database, lesson, *said.texts(*[said.PRAISE] * (3 - complaints)))
        close_lesson(database, lesson.id)
        return lesson.id

    return taught


def soup(response):
    return BeautifulSoup(response.text, "html.parser")


def words_on(page):
    return [each.text for each in page.select(".history blockquote")]


def test_an_appeal_keeps_the_figure_as_it_stood_and_its_answer(
    database, browser_of, course, officer, taught
):
    teacher, office, lesson_id = course.teacher, browser_of(officer), taught(2)
    form, reasons = {"about": f"lesson:{lesson_id}"}, "<b>" + "课" * 1997
    first, second = (
        teacher.submit(f"{course.path}/appeal", **form, text=reasons) for _click in range(2)
    )
    path = first.location
    assert second.location == path
    for mistake in ({**form, "text": "另有理由"}, {"about": "lesson:other", "text": "另有理由"}):
        back = soup(teacher.submit(f"{course.path}/appeal", **mistake))
        assert (bool(back.select("[role=alert]")), back.textarea.text) == (True, "另有理由")
    teacher.submit(path, step="upheld", text="自己批准")

    waiting = office.page("/office/cases")
    assert (waiting.select_one("#open-cases").text, waiting.select_one("#threads a")["href"]) == (
        "1",
        path,
    )
    assert office.submit(path, step="upheld", text=" ").status_code == 422
    for _click in range(2):
        assert office.submit(path, step="upheld", text="属实").status_code == 303
    assert "改判" in soup(office.submit(path, step="not_upheld", text="改判")).main.text
    assert office.page(path).select("#figure a[href$='#ruling']")
    office.submit(f"/lessons/{lesson_id}/ruling", ruling="voided", reason="申诉成立")

    assert not office.page("/office/cases").select("#open-cases, #threads")
    assert teacher.page("/courses").select_one("[data-awaiting] a")["href"] == path
    record = teacher.page(path)
    assert (words_on(record), record.textarea) == ([reasons, "属实"], None)
    assert record.select_one("#figure b").text == "课后反馈得分 43.3 · 暂定"
    assert not teacher.page("/courses").select("[data-awaiting]")
    logged = [entry.action for entry in audit_search.entries(database, COMMAND_LINE)]
    assert (logged.count(Action.APPEAL), logged.count(Action.UPHOLD_APPEAL)) == (1, 1)


def test_later_days_show_whether_a_point_improved(database, browser_of, course, officer, taught):
    teacher, office, poor, good = course.teacher, browser_of(officer), taught(3), taught(0)

    def repeat(lesson_id, *days_on, **changed):
        with database.writing() as session:
            held = session.get_one(LessonRow, lesson_id)
            kept = (
                "course_id",
                "title",
                "secret_key",
                "min_group",
                "state",
                "closes_at",
                "snapshot",
            )
            for days in days_on:
                columns = {name: getattr(held, name) for name in kept} | changed
                at = utc_now() + timedelta(days=days)
                session.add(LessonRow(**columns, join_code=random_id(), opened_at=at))

    def verdict():
        return office.page(path).select_one("[data-verdict]")["data-verdict"]

    repeat(poor, -21, -14, -7)
    offered = office.page(f"{course.path}/follow-up").select("option")
    assert [each["value"] for each in offered] == ["aspect:pace", "topic:too_fast", "other:"]
    path = office.submit(f"{course.path}/follow-up", about="aspect:pace", text="请放慢").location
    teacher.page(path)
    assert teacher.page("/courses").select("[data-awaiting]")
    teacher.submit(path, step="closed", text="自己办结")
    teacher.submit(path, step="planned", text="每节停两次")
    assert not teacher.page("/courses").select("[data-awaiting]")
    assert office.page("/office/cases").select("#threads a")
    assert words_on(office.page(path)) == ["请放慢", "每节停两次"]

    repeat(good, 7, 7, 7, 7)
    repeat(good, 8, 9, is_trial=True)
    repeat(good, 10, 11, imported=True)
    with database.reading() as session:
        reread = session.get_one(LessonRow, good).snapshot | {"model_version": "another"}
    repeat(good, 12, 13, snapshot=reread)
    assert verdict() == "too few to tell"
    repeat(good, 14, 21)
    assert verdict() == "better"
    path = office.submit(f"{course.path}/follow-up", about="topic:too_fast", text="太快").location
    assert (
        office.page(path).select("#progress .tally")[-1].text == "0 / 3"
    )  # nobody faulted the pace
    assert verdict() == "better"


def test_only_its_own_teacher_and_those_over_the_course_read_a_thread(database, officer):
    teacher = add_staff(database, "兼课督导", "officer", "理学院")
    colleague = add_staff(database, "合教督导", "officer", "理学院")
    dean, stranger = (
        add_staff(database, "院长", "dean"),
        add_staff(database, "x", "officer", "文学院"),
    )
    course_id = course_named(database, teacher, "数学")
    sharing.share(database, officer, course_id, colleague.username)
    thread_id = threads.start(database, teacher, course_id, *ON_THE_COURSE)
    term = thread_lists.of_course(database, teacher, course_id)[0].row.course.term

    def counts(term=term):
        readers = teacher, officer, dean, colleague, stranger
        return [len(thread_lists.open_up_to(database, each, term)) for each in readers]

    assert counts() == counts("2999-3000-1") == [1, 1, 1, 0, 0]
    assert not any(counts("2000-2001-1"))
    assert [thread_lists.count_for_office(database, it) for it in (teacher, officer)] == [0, 1]
    for who in (teacher, colleague, dean, stranger):
        with pytest.raises((Conflict, Forbidden)):
            threads.reply(database, who, thread_id, Step.UPHELD, "成立")
    threads.reply(database, teacher, thread_id, Step.WITHDRAWN, "看错了")
    assert counts() == [0] * 5


def test_a_thread_stays_with_its_teacher_whatever_becomes_of_the_course(database, officer):
    old, new, successor = (add_staff(database, name, department="理学院") for name in "abc")
    first, second = (course_named(database, old, name) for name in ("数学", "高数"))
    twin = course_named(database, new, "高数")
    thread_id = threads.start(database, old, first, *ON_THE_COURSE)
    with pytest.raises(Conflict, match="appeal"):
        corrections.delete_unused(database, old, first)

    merging.merge(database, old, first, second)
    accounts.merge(database, COMMAND_LINE, old.user_id, new.user_id)
    part = merging.hand_over(database, officer, twin, successor.username)

    assert thread_lists.read_record(database, new, thread_id).thread.row.course_id == twin
    assert thread_lists.of_course(database, successor, part) == []
