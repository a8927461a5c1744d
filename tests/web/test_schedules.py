"""A class's lasting code, and lessons that open by the timetable."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from sqlalchemy import select

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses import bells, schedule, sharing
from kesheng.courses.catalogue import course_named, courses_in_sight
from kesheng.feedback import lessons, merging
from kesheng.schedules import lasting, scheduled
from kesheng.settings import Settings
from kesheng.store.clock import clock
from kesheng.store.schema import LessonRow
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    HARASSMENT,
    PRAISE,
    add_staff,
    catch_up,
    close_lesson,
    open_cases,
    open_lesson,
)
from tests.timetable_helpers import imported, previewed, undone
from tests.web.classroom import Course, Phone

TERM = "2026-2027-1"
BELLS = {
    "first_monday": "2026-09-07",
    "bells": "1 08:00-08:45\n第2节 8:55～9:40\n3\t10:00\t10:45\n4 10:55-11:40",
    "days_off": "国庆节 2026-10-01至2026-10-07",
    "swapped_days": "2026-10-10 = 2026-10-07",
}
TIMETABLE = "课程名称,教师姓名,工号,教学班,上课时间\n高等数学,{0},{0},1班,{1}"


@pytest.fixture(autouse=True)
def at(monkeypatch, database):
    """Set the clock by Beijing's, whatever the machine's zone is."""

    def at(moment):
        wanted = datetime.fromisoformat(f"2026-{moment}+08:00")
        monkeypatch.setattr(clock, "_behind", wanted - datetime.now(UTC))

    monkeypatch.setattr(clock, "follow", lambda *_: None)
    at("09-09 07:00")
    return at


@pytest.fixture
def opened_at(at, database):
    """Return the lessons that a sweep at that moment opens."""

    def every():
        with database.reading() as session:
            return {each.id: each for each in session.scalars(select(LessonRow))}

    def opened_at(moment):
        at(moment)
        catch_up(database)
        before = every()
        scheduled.open_due(database, Settings())
        return [lesson for key, lesson in every().items() if key not in before]

    bells.save_times(database, COMMAND_LINE, TERM, BELLS | {"is_on": "on"})
    return opened_at


def timed_course(database, times="1-16周 周三 第1-2节 A101", teacher="wang"):
    staff = add_staff(database, teacher)
    course_id = course_named(database, staff, "高等数学", 30)
    schedule.correct_times(database, staff, course_id, times)
    return staff, course_id


def code_of(database, course_id):
    return lasting.code_of(database, COMMAND_LINE, course_id)[1].code


def leads_to(database, code):
    lesson = lasting.destination_of(database, code).lesson
    return lesson and lesson.id


def test_one_code_all_term_leads_to_the_open_lesson_and_past_no_barrier(app, database, browser_of):
    course = Course(app, database, browser_of, class_size=3)
    poster = f"{course.path}/code"
    code = course.teacher.page(poster).select_one("#lasting-code").text
    assert course.teacher.get(f"{poster}.png").status_code == 409  # no phone could reach localhost
    app.config["NETWORK_URL"] = "http://192.0.2.1"
    assert course.teacher.get(f"{poster}.png").data.startswith(b"\x89PNG")
    phone, typed = Phone(app), f"/?code={code.lower()}"

    def scanned():
        return phone.client.page(typed, follow_redirects=True)

    poll = scanned().select_one("#waiting")["data-poll"]
    course.open_lesson(trial="on")
    assert Phone(app, scanned().select_one("#trial a")["href"]).submit_url

    lesson = course.open_lesson()
    assert phone.client.get(poll).text == "open"
    phone.scan(typed).say(PRAISE)
    assert lesson.score()["received"] == 1
    course.teacher.submit(f"{lesson.path}/code", rotate="")
    assert not Phone(app, typed).submit_url
    course.open_lesson(tickets="on")
    assert scanned().select_one("[name=ticket]")

    replacing = {"code": code.replace(" ", "")}
    course.teacher.submit(poster, **replacing)
    new = course.teacher.page(poster).select_one("#lasting-code").text
    course.teacher.submit(poster, **replacing)
    assert course.teacher.page(poster).select_one("#lasting-code").text == new != code
    assert phone.client.get(poll).status_code == phone.client.get(typed).status_code == 404


def test_a_guesser_is_held_up_and_a_scan_is_not(app, database):
    _, row = lasting.code_of(database, COMMAND_LINE, open_lesson(database).course_id)
    get = app.test_client().get
    assert {get(f"/c/WRONG{n}/live").status_code for n in range(30)} == {404}
    for path in (f"/c/{row.code}", f"/c/{row.code}/live", f"/?code={row.code}"):
        assert get(path).status_code == 429
    assert get(f"/c/{row.code}?scan={row.scan_key}").status_code == 303


def test_the_code_follows_sharing_handing_over_and_merging(database):
    wang, li, zhao = (add_staff(database, name) for name in ("wang", "li", "zhao"))
    first = open_lesson(database, staff=wang)
    close_lesson(database, first.id)
    code = code_of(database, first.course_id)
    sharing.share(database, wang, first.course_id, "li")
    lis = open_lesson(database, staff=li)
    assert (code_of(database, lis.course_id), leads_to(database, code)) == (code, lis.id)
    close_lesson(database, lis.id)

    part_id = merging.hand_over(database, COMMAND_LINE, first.course_id, "zhao")
    other_id = course_named(database, zhao, "高数")
    other_code = code_of(database, other_id)
    merging.merge(database, COMMAND_LINE, part_id, other_id)
    zhaos = open_lesson(database, "高数", staff=zhao)
    assert leads_to(database, code) == leads_to(database, other_code) == zhaos.id


def test_sharing_a_namesake_neither_takes_a_colleagues_students_nor_their_lesson(database):
    wang, li = (add_staff(database, name) for name in ("wang", "li"))
    lis, course_id = open_lesson(database, staff=li), course_named(database, wang, "高等数学")
    sharing.share(database, wang, course_id, "li")
    assert leads_to(database, code_of(database, course_id)) is None
    open_lesson(database, staff=wang)
    assert leads_to(database, code_of(database, lis.course_id)) == lis.id


def test_the_code_goes_to_the_teacher_whom_a_timetable_puts_in(database):
    imported(database, TIMETABLE.format("wang", ""))
    (old,) = courses_in_sight(database, COMMAND_LINE)
    close_lesson(database, lessons.open_lesson(database, Settings(), COMMAND_LINE, old.id).id)
    code = code_of(database, old.id)
    imported(database, TIMETABLE.format("li", ""), drops=["replaced"])
    (new,) = (it for it in courses_in_sight(database, COMMAND_LINE) if not it.is_archived)
    lesson = lessons.open_lesson(database, Settings(), COMMAND_LINE, new.id)
    assert leads_to(database, code) == lesson.id


def test_times_are_previewed_and_undone_and_a_correction_outlasts_the_same_file(database):
    def times():
        return scheduled.read_timing(database, COMMAND_LINE, course.id).schedule.times

    rows = TIMETABLE.format("wang", "周三1-2节 A1") + "\n高等数学,wang,wang,1班,周五3-4节 B2"
    imported(database, rows)
    (course,) = courses_in_sight(database, COMMAND_LINE)
    assert (times(), course.room) == ("每周 周三 第1-2节 @A1\n每周 周五 第3-4节 @B2", "A1、B2")
    _, plan = previewed(database, rows.replace("周五", "周八"))
    assert [each.row_number for each in plan.unread_times] == [3]
    assert [each.after.times for each in plan.courses if each.after.times != course.times] == []

    schedule.correct_times(database, COMMAND_LINE, course.id, "周一1节")
    assert imported(database, rows) is None
    assert times() == "每周 周一 第1节"
    later = imported(database, TIMETABLE.format("wang", "周二2节"))
    assert times() == "每周 周二 第2节"
    assert undone(database, later) == {}
    assert times() == "每周 周一 第1节"


def test_the_office_and_a_teacher_set_it_up_and_students_are_told_when(app, database, browser_of):
    course, office = Course(app, database, browser_of), browser_of(add_staff(database, "h", "head"))
    times = f"{course.path}/times"
    for field, typed, cause in (
        ("first_monday", "2026-09-08", "不是周一"),
        ("first_monday", "2025-09-08", "学期内"),
        ("bells", "1 08:00-08:45\n2 08:40-09:25", "第 1 节还没结束"),
        ("swapped_days", "2026-10-10", "两个日期"),
        ("time_zone", "../北京", "不是时区"),
    ):
        refused = office.submit("/office/bells", **BELLS | {field: typed})
        assert (refused.status_code, cause in refused.text, typed in refused.text) == (422, 1, 1)
    assert office.submit("/office/bells", **BELLS).status_code == 303
    assert "周八 1-2节</textarea>" in course.teacher.submit(times, times="周八 1-2节").text
    course.teacher.submit(times, times="1-5周 周三 1-2节")
    code = code_of(database, course.path.rpartition("/")[2])

    def told():
        found = app.test_client().page(f"/c/{code}").select_one("#next-opening")
        return found and found.text

    assert told() is None
    course.teacher.submit(times, is_on="on")
    assert "9月9日周三 09:35" in told()
    course.teacher.submit(times, skip="2026-09-09")
    assert "9月16日" in told()
    days = [row.b.text for row in course.teacher.page(times).select("[data-outlook]")]
    assert days == ["9月9日周三", "9月16日周三", "9月23日周三", "9月30日周三", "10月10日周六"]


@on_both_back_ends
def test_a_lesson_opens_once_and_on_time_and_never_long_after(database, opened_at, at):
    staff, course_id = timed_course(database, "周三 1-2节 A101;周三 3-4节 B202")
    assert opened_at("09-09 09:36") == opened_at("09-09 11:34") == []
    at("09-09 11:35")
    with ThreadPoolExecutor(3) as servers:
        list(servers.map(scheduled.open_due, [database] * 3, [Settings()] * 3))
    with database.reading() as session:
        (lesson,) = lessons.lessons_of(session, course_id)
    assert (lesson.title, lesson.room) == ("第1次课", "B202")
    assert lesson.closes_at == datetime(2026, 9, 9, 4, tzinfo=UTC)

    close_lesson(database, lesson.id)
    schedule.correct_times(database, staff, course_id, "周三 8:00-11:42")
    assert opened_at("09-09 11:38") == []  # its teacher has closed it
    assert opened_at("09-16 12:03") == []  # the server was down
    assert opened_at("10-07 11:38") == []  # a day off
    assert opened_at("10-10 11:38")  # which Saturday makes up
    assert opened_at("12-30 11:38") == []  # week 17
    schedule.correct_times(database, staff, course_id, "17周 周三 8:00-11:42")
    schedule.switch(database, staff, course_id, is_on=False)
    assert opened_at("12-30 11:38") == []
    schedule.switch(database, staff, course_id, is_on=True)
    assert opened_at("12-30 11:38")


def test_the_teachers_own_lesson_comes_first(database, opened_at, at):
    staff, _ = timed_course(database)
    at("09-09 08:10")
    by_hand = open_lesson(database, staff=staff)
    close_lesson(database, by_hand.id)
    assert (by_hand.room, opened_at("09-09 09:36")) == ("A101", [])

    at("09-16 08:10")
    open_lesson(database, staff=staff, is_trial=True)
    (by_itself,) = opened_at("09-16 09:36")
    assert open_lesson(database, staff=staff, is_projected=True).id == by_itself.id
    open_lesson(database, staff=staff, with_tickets=True)
    catch_up(database)
    assert lessons.read_score(database, staff, by_itself.id).state == "closed"


def test_an_unanswered_lesson_leaves_no_trace_but_takes_a_late_report(app, database, opened_at):
    _, course_id = timed_course(database)
    code = code_of(database, course_id)
    opened_at("09-09 09:36")
    slow = Phone(app, f"/c/{code}")
    opened_at("09-09 10:01")
    slow.say(HARASSMENT)
    (second,) = opened_at("09-16 09:36")
    assert open_cases(database) == [[HARASSMENT]]
    Phone(app, f"/c/{code}").say(PRAISE)
    (third,) = opened_at("09-23 09:36")
    with database.reading() as session:
        listed = [(each.id, each.title) for each in lessons.lessons_of(session, course_id)]
    assert listed == [(second.id, "第1次课"), (third.id, "第2次课")]


def test_no_lesson_is_put_down_to_a_teacher_who_may_not_have_given_it(database, opened_at):
    wang, course_id = timed_course(database)
    li = add_staff(database, "li")
    sharing.share(database, wang, course_id, "li")
    part_id = course_named(database, li, "高等数学")
    schedule.correct_times(database, li, part_id, "1-16周 周三 1-2节")
    assert opened_at("09-09 09:36") == []
    schedule.correct_times(database, wang, course_id, "3-16周 周三 1-2节")
    assert [each.course_id for each in opened_at("09-16 09:36")] == [part_id]


def test_many_at_one_bell_open_a_few_in_each_sweep(database, opened_at, monkeypatch):
    monkeypatch.setattr(scheduled, "LESSONS_PER_SWEEP", 2)
    for teacher in "abc":
        timed_course(database, teacher=teacher)
    assert [len(opened_at("09-09 09:36")) for _ in range(3)] == [2, 1, 0]
