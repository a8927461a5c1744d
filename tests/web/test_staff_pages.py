import csv
import io
import re

import pytest
from python_calamine import CalamineWorkbook

from kesheng.accounts import sign_in, users
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses.catalogue import course_named
from kesheng.feedback.comments import withdraw
from kesheng.feedback.intake import Submission
from kesheng.feedback.joining import Visitor
from kesheng.settings import Settings
from kesheng.store.schema import Role
from tests.service_helpers import (
    ABUSE,
    COMPLAINT,
    HARASSMENT,
    PRAISE,
    add_staff,
    app_of,
    bytes_on_disk,
    close_lesson,
    open_lesson,
    pass_retention,
    read_score,
    read_texts,
    report_a_worker,
    say,
    sign_in_path,
    silence,
    submit,
)

PASSWORD = "a long password"


@pytest.fixture
def teacher(database):
    return add_staff(database, "teacher", department="理学院")


@pytest.fixture
def browser(browser_of, teacher):
    return browser_of(teacher)


@pytest.fixture
def lesson(database, teacher):
    return open_lesson(database, staff=teacher, class_size=20)


def sheets(response):
    book = CalamineWorkbook.from_filelike(io.BytesIO(response.data))
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


def everything_shown(browser, lesson):
    """All that any page, export or API route gives of a lesson."""
    course, page = f"/courses/{lesson.course_id}", f"/lessons/{lesson.id}"
    paths = [
        *("/courses", "/office", f"/api/v1{page}/score"),
        *(course + end for end in ("", "/report", "/lessons.csv", "/comments.csv")),
        *(page + end for end in ("", "/live", "?search=讲", "/projector?reveal=1")),
    ]
    texts = [re.sub(r"<[^>]*>", "", browser.get(path).text) for path in paths]
    return " ".join(texts) + str(sheets(browser.get(f"{course}/course.xlsx")))


def test_the_first_administrator_comes_from_a_one_time_link(app, database):
    links = [f"/welcome/{sign_in.setup_token(database)}" for _ in range(2)]
    browser = app.test_client()
    form = {"username": "Root", "password": PASSWORD, "password_again": PASSWORD}

    browser.submit(links[0], **form)

    assert "还没有指定个案处理人" in browser.page("/courses").text
    assert [app.test_client().submit(link, **form).status_code for link in links] == [404, 404]
    assert sign_in.setup_token(database) is None
    assert PASSWORD.encode() not in bytes_on_disk(Settings().home)


@pytest.mark.parametrize("onward", ["//example.org", "https://example.org", "/\\example.org"])
def test_signing_in_leads_only_to_our_own_pages(app, database, teacher, onward):
    response = app.test_client().get(sign_in_path(database, teacher), query_string={"next": onward})

    assert response.location == "/home"


def test_a_copied_cookie_is_dead_after_signing_out(app, browser):
    thief = app.test_client()
    thief.set_cookie("kesheng_session", browser.get_cookie("kesheng_session").value)
    assert thief.get("/courses").status_code == 200

    browser.submit("/sign-out")

    assert thief.get("/courses").status_code == 303


def test_one_click_leads_from_the_course_list_to_a_qr_code(database, lesson, browser):
    close_lesson(database, lesson.id)
    form = browser.page("/courses").select_one(".course form")

    projector = browser.submit(form["action"]).location
    browser.application.config["NETWORK_URL"] = "https://192.0.2.5:8000"
    page = browser.page(projector)

    code = page.select_one("#join-code").text.replace(" ", "")
    assert page.select_one(".qr-link")["href"].startswith(f"https://192.0.2.5:8000/j/{code}?")


@pytest.mark.parametrize(
    ("public_url", "host", "projected"),
    [
        (None, "localhost", None),
        (None, "127.0.0.1:8000", None),
        (None, "[::1]:8000", None),
        (None, "0.0.0.0:8000", None),
        ("http://localhost:8000", "localhost", None),
        (None, "192.0.2.5:8000", "http://192.0.2.5:8000"),
        ("https://k.example.edu", "192.0.2.5:8000", "https://k.example.edu"),
    ],
)
def test_no_loopback_address_is_projected(database, teacher, lesson, public_url, host, projected):
    settings = Settings().model_copy(update={"public_url": public_url})
    client = app_of(database, settings).test_client()
    client.get(sign_in_path(database, teacher), base_url=f"http://{host}")

    page = client.get(f"/lessons/{lesson.id}/projector", base_url=f"http://{host}").text

    assert re.findall(r'class="qr-link" href="(.*?)/j/', page) == ([projected] if projected else [])
    assert ("--host 0.0.0.0" in page) == (projected is None)


def test_the_projector_shows_only_a_count_until_the_teacher_reveals(database, lesson, browser):
    say(database, lesson, *[PRAISE] * 6)
    path = f"/lessons/{lesson.id}/projector"

    assert browser.page(path).select_one("#received").text == "6"
    assert not browser.page(path).select("#score") + browser.page(f"{path}/live").select("#score")
    assert browser.page(f"{path}?reveal=1").select_one("#score").text == "100.0"
    assert browser.submit(f"/lessons/{lesson.id}/close", projecting="").location == path


def test_the_dashboard_is_sent_again_only_when_it_changes(database, lesson, browser):
    path = f"/lessons/{lesson.id}/live"
    seen = {"If-None-Match": browser.get(path).headers["ETag"]}
    assert browser.get(path, headers=seen).status_code == 304

    say(database, lesson, *["语速太快了"] * 6)

    assert browser.page(path, headers=seen).select_one("#score").text == "0.0"


def test_waiting_states_explain_themselves(database, lesson, browser):
    def dashboard():
        return browser.page(f"/lessons/{lesson.id}/live?lang=en").text

    assert "once 6 students" in dashboard()
    receipt = submit(database, lesson.id, Submission(silence(150)))
    assert "recogniser is not running" in dashboard()
    report_a_worker(database, speed=0.5)
    assert "under 7 min" in dashboard()  # five to transcribe, and two for the student to check
    withdraw(database, receipt)
    close_lesson(database, lesson.id)
    assert "Too few opinions" in dashboard()


@pytest.mark.parametrize(("count", "close"), [(5, False), (2, True)])
def test_a_withheld_lesson_shows_nothing_anywhere(database, lesson, browser_of, count, close):
    say(database, lesson, *[COMPLAINT] * count)
    if close:
        close_lesson(database, lesson.id)

    shown = everything_shown(browser_of(add_staff(database, "root", "administrator")), lesson)

    assert "高等数学" in shown
    assert not re.search("太差|不及格", shown)


def test_text_appears_at_closing_and_goes_when_withdrawn(database, lesson, browser):
    receipts = say(database, lesson, "讲得很好，板书太潦草", *[PRAISE] * 6)
    assert not re.search("潦草|我很喜欢", everything_shown(browser, lesson))
    close_lesson(database, lesson.id)
    assert "潦草" in everything_shown(browser, lesson)

    withdraw(database, receipts[0])
    assert "潦草" not in everything_shown(browser, lesson)
    assert "潦草".encode() not in bytes_on_disk(Settings().home)
    assert "我很喜欢" in everything_shown(browser, lesson)

    for receipt in receipts[1:5]:
        withdraw(database, receipt)
    assert "我很喜欢" not in everything_shown(browser, lesson)
    assert read_score(database, lesson.id).withheld


def test_comments_are_erased_after_the_retention_period(database, lesson, browser):
    say(database, lesson, *[PRAISE] * 3)
    score = close_lesson(database, lesson.id)

    pass_retention(database)

    assert "我很喜欢".encode() not in bytes_on_disk(Settings().home)
    assert read_score(database, lesson.id) == score


def test_flagged_and_personal_words_reach_no_teacher(database, lesson, browser):
    say(database, lesson, HARASSMENT, ABUSE, PRAISE, "我叫张小明，电话13812345678，讲得太快了")
    close_lesson(database, lesson.id)

    shown = everything_shown(browser, lesson)

    assert "讲得太快了" in shown
    assert not re.search("动手动脚|傻逼|小明|1234", shown)
    found = browser.page(f"/lessons/{lesson.id}?search=13812345678").select(".comments p")
    assert found == []


def test_comments_come_in_no_order_with_their_evidence_marked(database, lesson, browser):
    said = [f"第{number}章讲得很清楚" for number in range(12)]
    say(database, lesson, *said)
    close_lesson(database, lesson.id)

    page = browser.page(f"/lessons/{lesson.id}")

    shown = [comment.text for comment in page.select(".comments p")]
    assert sorted(shown) == sorted(said)
    assert shown not in (said, said[::-1])
    assert "清楚" in page.select(".comments mark.positive")[-1].text
    assert len(browser.page(f"/lessons/{lesson.id}?search=第1").select(".comments p")) == 3


def test_a_comment_stays_text_in_pages_and_spreadsheets(database, lesson, browser):
    said = ["<img src=x>讲得很好", "=1+1 讲得很好", "{=讲得很好}", '-讲得很好";=1']
    say(database, lesson, *said)
    close_lesson(database, lesson.id)
    course = f"/courses/{lesson.course_id}"

    page, exported = browser.page(f"/lessons/{lesson.id}"), browser.get(f"{course}/comments.csv")

    assert {comment.text for comment in page.select(".comments p")} == set(said)
    assert {row[1] for row in sheets(browser.get(f"{course}/course.xlsx"))["留言"][1:]} == set(said)
    assert exported.data.startswith(b"\xef\xbb\xbf")
    cells = {row[1] for row in list(csv.reader(io.StringIO(exported.text)))[1:]}
    assert cells == {said[0], f"'{said[1]}", said[2], f"'{said[3]}"}


def test_a_teachers_own_file_is_shown_but_cannot_raise_the_course(database, lesson, browser):
    say(database, lesson, *[COMPLAINT] * 3)
    close_lesson(database, lesson.id)
    file = io.BytesIO(
        "\r\n".join(["序号,评价", *(f"{n},{PRAISE}" for n in range(9))]).encode("gbk")
    )

    imported = browser.submit(f"/courses/{lesson.course_id}/comments", file=(file, "纸质问卷.csv"))

    assert browser.page(browser.await_task(database, imported)).select_one("#score").text == "100.0"
    course = browser.page(f"/courses/{lesson.course_id}")
    assert course.select_one("#score").text == "0.0"
    assert "纸质问卷" in course.text


def test_a_bad_file_is_explained_in_chinese_by_its_own_name(database, lesson, browser):
    file = io.BytesIO(b""), "../评价.txt"
    started = browser.submit(f"/courses/{lesson.course_id}/comments", file=file)

    told = browser.page(browser.await_task(database, started)).select_one("[role=alert]").text

    assert re.fullmatch(r"_评价\.txt (是空文件|里没有留言)。", told)


def test_an_invited_user_chooses_a_password_and_the_log_shows_it(app, database, browser_of):
    root = browser_of(add_staff(database, "root", "administrator"))
    add_staff(database, "00123")
    done = root.page(root.await_task(database, root.submit("/admin/invitations.xlsx")))
    rows = sheets(root.get(done.select_one("[href$='.xlsx']")["href"]))["用户"]
    (link,) = (row[3] for row in rows if row[1] == "00123")
    assert link.rpartition("/")[2].encode() not in bytes_on_disk(Settings().home)
    newcomer = app.test_client()

    assert "太容易猜到" in newcomer.submit(link, password="1" * 10, password_again="1" * 10).text
    newcomer.submit(link, password=PASSWORD, password_again=PASSWORD)
    newcomer.submit("/sign-out")
    newcomer.submit("/sign-in", username=" ００123", password=PASSWORD)

    assert "我的课程" in newcomer.page("/courses").text
    assert "00123设置密码" in root.page("/admin/audit").text


def test_pages_allow_no_inline_or_outside_code(browser):
    policy = browser.get("/courses").headers["Content-Security-Policy"]

    assert "default-src 'none'" in policy
    assert not re.search(r"unsafe|https?:|\*", policy)


def test_one_voice_is_neither_multiplied_nor_left_alone_by_withdrawals(
    database, teacher, lesson, browser
):
    for text in ("语速太快了", "讲得太快了", "节奏太快跟不上"):
        submit(database, lesson.id, Submission(text, Visitor("one phone")))
    others = say(database, lesson, PRAISE, PRAISE, PRAISE)
    close_lesson(database, lesson.id)

    withdraw(database, others[0])
    assert read_texts(database, teacher, lesson.id).digest.problems[0].count == 1
    withdraw(database, others[1])
    assert "太快" not in everything_shown(browser, lesson)


def test_a_teacher_is_warned_until_someone_else_would_read_a_report(database, lesson, browser):
    def is_warned_after_adding(username, department):
        link = users.add_user(database, COMMAND_LINE, username, "", Role.COUNSELLOR, department)
        sign_in.accept_invitation(database, link.token, PASSWORD)
        return "无人收到" in browser.page("/courses").text

    assert is_warned_after_adding("far", "文学院")
    assert not is_warned_after_adding("near", "理学院")


def test_only_mistakes_can_be_deleted(database, teacher, lesson, browser, browser_of):
    def bring(by, text):
        file = io.BytesIO(f"{text}\n".encode() * 3), "评价.txt"
        return by.await_task(
            database, by.submit(f"/courses/{lesson.course_id}/comments", file=file)
        )

    office = browser_of(add_staff(database, "officer", "officer"))
    unused = f"/courses/{course_named(database, teacher, '写错的课')}"
    kept = [f"/lessons/{lesson.id}", f"/courses/{lesson.course_id}", bring(office, COMPLAINT)]
    mistakes = [bring(browser, PRAISE), unused]

    for page in kept + mistakes:
        browser.submit(f"{page}/delete")

    assert [browser.get(page).status_code for page in kept + mistakes] == [200] * 3 + [404] * 2


def test_handing_the_device_to_students_signs_the_teacher_out(lesson, browser):
    kiosk = browser.submit(f"/lessons/{lesson.id}/kiosk").location

    assert browser.get(kiosk, follow_redirects=True).status_code == 200
    assert browser.get(f"/lessons/{lesson.id}").status_code == 303
