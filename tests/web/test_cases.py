"""A case, from a student's report to its closure."""

import io

import pytest

from kesheng.accounts import users
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.cases import handling
from kesheng.courses.catalogue import course_named
from kesheng.store.schema import Role
from tests import scripted_readings as said
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    Scripted,
    add_handler,
    add_staff,
    bytes_stored,
    clip,
    open_cases,
    work_off,
)

PRAISE, FAST = said.texts(said.PRAISE, said.TOO_FAST)
REPORT, ABUSE = said.texts(said.FLAGGED["harassment"], said.FLAGGED["abuse"])


@pytest.fixture(autouse=True)
def dictated(monkeypatch):
    said.dictate(monkeypatch)


@pytest.fixture
def lesson(course):
    return course.open_lesson()


@pytest.fixture
def handler(database, browser_of):
    return browser_of(add_handler(database, "李辅导员"))


class CasePage:
    def __init__(self, browser, path=None):
        self.browser = browser
        self.path = path or browser.page("/office/cases").select_one(".case a")["href"]
        self.reload()

    def reload(self):
        self.page = self.browser.page(self.path)
        return self

    def press(self, event):
        assert self.page.select_one(f"button[value={event}]")
        revision = self.page.select_one("[name=revision]")["value"]
        self.browser.submit(self.path, event=event, revision=revision)
        return self.reload().state

    def write(self, kind, text):
        self.browser.submit(f"{self.path}/{kind}", text=text)
        self.reload()

    @property
    def state(self):
        return self.page.select_one("[data-state]").text

    @property
    def history(self):
        return " ".join(self.page.select_one(".history").text.split())


def test_reports_go_to_named_handlers_or_else_administrators_and_never_to_their_teachers(
    database, browser_of, course, lesson
):
    def readers():
        return {each.name for each in people if open_cases(database, each)}

    def name(person, role):
        options = {"role": role, "served": [], "active": True, "handles_cases": True}
        users.update_user(database, COMMAND_LINE, person.username, **options)
        return type(person).of(users.find_user(database, COMMAND_LINE, person.username))

    lesson.say(REPORT)
    root, officer = (
        add_staff(database, "root", "administrator"),
        add_staff(database, "o", "officer"),
    )
    people = [root, officer]
    assert readers() == {"root"}
    assert "交给管理员" in browser_of(root).page("/home", follow_redirects=True).text

    people += [add_handler(database, "far", "文学院"), add_handler(database, "co-teacher")]
    course_named(database, people[-1], "高等数学")
    people.append(name(course.staff, Role.ADMINISTRATOR))
    assert readers() == {"root"}
    assert "1 个个案交给了管理员" in browser_of(root).page("/office").text

    people += [add_handler(database, "near", "理学院"), name(officer, Role.OFFICER)]
    assert readers() == {"near", "o"}
    assert open_cases(database, officer) == []


@on_both_back_ends
def test_a_handler_and_the_author_talk_until_the_case_is_closed(database, lesson, handler):
    (receipt,) = lesson.say(REPORT)
    assert handler.page("/account").select_one("#open-cases").text == "1"
    assert handling.list_cases(database, add_handler(database, "x"))[0][0].row.alert_at

    case = CasePage(handler)
    assert case.press("taken") == "处理中 · 李辅导员"
    case.write("note", "<b>已联系学院</b>")
    case.write("reply", "愿意当面谈谈吗？")
    for _retry in range(2):
        receipt.answer(text="可以", contact="微信 abc123")

    told = receipt["case"]
    assert (told["state"], told["contact"]) == ("in_hand", "微信 abc123")
    talk = [(each["author"], each["text"]) for each in told["messages"]]
    assert talk == [("school", "愿意当面谈谈吗？"), ("student", "可以")]
    assert case.press("closed") == "处理中 · 李辅导员"  # not over words that they had not read
    assert "<b>已联系学院</b>" in case.history
    assert case.press("closed").startswith("已办结")
    assert handler.page("/account").select("#open-cases") == []
    receipt.answer(text="又发生了一次")
    assert case.reload().state == "处理中 · 李辅导员"

    receipt.withdraw()

    assert "学生撤回" in case.reload().history
    stored = bytes_stored(database)
    assert [words for words in (REPORT, "abc123", "又发生") if words.encode() in stored] == []


def test_two_handlers_at_once_are_each_told_the_truth(database, browser_of, lesson, handler):
    lesson.say(REPORT)
    first, second = CasePage(handler), CasePage(browser_of(add_handler(database, "赵辅导员")))

    assert first.press("false_alarm") == "误报 · 李辅导员"
    revision = second.page.select_one("[name=revision]")["value"]
    second.browser.submit(second.path, event="closed", revision=revision)

    assert "没有生效" in second.browser.notices()
    assert second.reload().state == "误报 · 李辅导员"
    assert second.press("undone") == "待受理"


def test_after_a_false_alarm_only_the_author_can_send_it_on(lesson, handler):
    receipt, *_ = lesson.say(REPORT, *[PRAISE] * 3)
    lesson.close()

    CasePage(handler).press("false_alarm")
    assert (receipt["case"]["state"], REPORT in lesson.comments()) == ("false_alarm", False)

    assert receipt.change(audience="teacher").json["delivery"] == "shown"
    assert (REPORT in lesson.comments(), lesson.score()["opinions"]) == (True, 4)
    assert receipt.change(audience="school").json["case"]["state"] == "in_hand"


def test_an_officer_takes_a_comment_off_the_page_and_a_false_alarm_puts_it_back(
    database, browser_of, lesson, handler
):
    receipt, *_ = lesson.say(FAST, *[PRAISE] * 3)
    score, root = lesson.close(), browser_of(add_staff(database, "root", "administrator"))
    (line,) = (each for each in root.page(lesson.path).select(".comments li") if FAST in each.text)
    action = line.select_one("[action$=case]")["action"]
    assert lesson.teacher.page(lesson.path).select("[action$=case]") == []

    root.submit(action)

    assert FAST not in lesson.teacher.get(lesson.path).text
    assert (lesson.score(), receipt["delivery"]) == (score, "review")
    assert "转为个案" in root.page("/admin/audit").table.text
    case = CasePage(handler)
    case.press("false_alarm")
    assert FAST in lesson.comments()
    case.press("undone")
    assert FAST not in lesson.comments()


def test_an_insult_in_a_lesson_of_two_reaches_review_and_leaves_a_record(
    database, browser_of, lesson
):
    officer = browser_of(add_staff(database, "officer", "officer"))
    lesson.say(ABUSE, PRAISE)
    lesson.close()

    CasePage(officer).press("closed")

    assert officer.page("/office/cases").select(".case") == []
    assert officer.page("/office/cases?ended=1").select_one("blockquote").text == ABUSE


def test_what_the_author_of_an_insult_goes_on_to_tell_is_for_handlers_only(database, lesson):
    officer = add_staff(database, "officer", "officer")
    (receipt,) = lesson.say(ABUSE)
    lesson.close()
    assert open_cases(database, officer) == [[ABUSE]]

    receipt.answer(text=REPORT)

    assert open_cases(database, officer) == []
    assert handling.workload(database, COMMAND_LINE).unseen_count == 1


def test_a_recording_for_the_school_that_fails_still_opens_a_case(database, lesson, handler):
    phone = lesson.phone()
    with clip("praise_lab").path.open("rb") as audio:
        phone.client.post(phone.submit_url, data={"audio": audio, "audience": "school"})

    work_off(database, Scripted(RuntimeError()))

    assert "录音" in CasePage(handler).history


def test_an_administrator_who_teaches_sees_no_trace_of_cases_in_the_log(
    database, browser_of, lesson, handler
):
    lesson.say(REPORT)
    CasePage(handler).press("taken")
    root, teaching = (add_staff(database, name, "administrator") for name in ("root", "teaching"))
    course_named(database, teaching, "线性代数")

    logs = [browser_of(each).page("/admin/audit").table.text for each in (root, teaching)]

    assert ["处理留言" in log for log in logs] == [True, False]


def test_undoing_an_import_keeps_its_case(database, course, handler):
    file = io.BytesIO(f"{REPORT}\n{PRAISE}\n".encode()), "纸条.txt"
    started = course.teacher.submit(f"{course.path}/comments", file=file)
    imported = course.teacher.await_task(database, started)

    course.teacher.submit(f"{imported}/delete")
    course.teacher.submit(f"{course.path}/delete")

    assert course.teacher.get(course.path).status_code == 404
    case = CasePage(handler)
    assert (REPORT in case.history, "wang" in case.page.text) == (True, True)
    assert case.page.select("[action$=reply]") == []
