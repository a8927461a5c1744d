"""Staff and students sign in through real providers, in a real browser."""

import re
import socket
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from kesheng.accounts.providers import base
from kesheng.courses import rosters
from kesheng.courses.catalogue import course_named
from kesheng.settings import Settings
from kesheng.store.schema import UserRow
from tests import providers
from tests.browser.students import PATIENCE_MS, TYPING_ONLY
from tests.service_helpers import PRAISE, add_staff, app_of, bytes_on_disk, open_lesson, read_score

TEACHER, DISABLED, UNKNOWN = "00123", "00124", "00125"


@pytest.fixture(scope="module")
def teacher(database):
    disabled = add_staff(database, DISABLED)

    with database.writing() as session:
        session.get_one(UserRow, disabled.user_id).active = False
    return add_staff(database, TEACHER)


@pytest.fixture(scope="module")
def cas_url(tmp_path_factory):
    with providers.cas_provider(tmp_path_factory.mktemp("cas")) as url:
        yield url


@pytest.fixture(scope="module")
def visit(chromium, database, settings, teacher):
    app = app_of(database, settings)

    @contextmanager
    def visit(**options):
        app.extensions["settings"] = Settings(home=settings.home, **options | {"public_url": site})
        context.clear_cookies()
        with context.new_page() as page:
            yield Visitor(page)

    with providers.serving(app) as site, chromium.new_context(base_url=site) as context:
        # The providers' pages name files on a CDN.
        context.route(re.compile(r"^(?!http://127\.0\.0\.1:)"), lambda route: route.abort())
        context.set_default_timeout(PATIENCE_MS)
        yield visit


class Visitor:
    def __init__(self, page):
        self.page, self.answers = page, []
        page.on(
            "request", lambda asked: "/callback?" in asked.url and self.answers.append(asked.url)
        )

    def go_to_school(self, path="/sign-in"):
        self.page.goto(path)
        self.page.get_by_role("link", name="统一身份认证登录").click()

    def give(self, number):
        self.page.locator("[name=username], input[name=sub]").fill(number)
        if "/authserver/" in self.page.url:
            self.page.locator("[name=password]").fill(providers.PASSWORD)
        self.page.keyboard.press("Enter")

    def is_told(self, words):
        expect(self.page.get_by_role("alert")).to_contain_text(words)
        assert not self.is_signed_in()

    def is_signed_in(self):
        return self.page.request.get("/account", max_redirects=0).status == 200


@pytest.mark.parametrize("protocol", ["cas2", "cas3", "oidc"])
def test_an_answer_lets_in_once_and_only_with_its_state(protocol, visit, cas_url):
    alias = "alias-of-" if protocol == "cas3" else ""
    with providers.openid_provider() as options:
        if protocol != "oidc":
            attribute = "staffNumber" if alias else None
            options = {"sign_in": protocol, "sign_in_url": cas_url, "sign_in_attribute": attribute}
        with visit(**options) as visitor:
            page = visitor.page
            visitor.go_to_school("/account")
            attempts = [each for each in page.context.cookies() if "sign_in" in each["name"]]
            visitor.give(alias + TEACHER)
            expect(page.locator("main")).to_contain_text("密码请在那里修改")
            answer = visitor.answers[-1]

            page.get_by_role("button", name="退出").click()
            page.wait_for_url(re.compile("/authserver/logout|/end_session"))

            page.goto(answer)
            visitor.is_told("已失效")
            page.context.add_cookies(attempts)
            page.goto(re.sub("state=.", "state=x", answer))
            visitor.is_told("已失效")
            page.goto(answer)  # with the right state and cookie, so only the provider can refuse
            visitor.is_told("学校未确认")


def test_the_unknown_and_the_disabled_are_told_so(visit, cas_url):
    with visit(sign_in="cas2", sign_in_url=cas_url) as visitor:
        for number, words in (UNKNOWN, f"没有 {UNKNOWN} 的账号"), (DISABLED, "已停用"):
            visitor.go_to_school()
            visitor.give(number)
            visitor.is_told(words)


def test_a_kiosk_leads_nobody_back_to_the_teacher(visit, cas_url, database, teacher):
    lesson = open_lesson(database, staff=teacher)
    with visit(sign_in="cas3", sign_in_url=f"{cas_url}/login") as visitor:
        page = visitor.page
        visitor.go_to_school(f"/lessons/{lesson.id}/devices")
        visitor.give(TEACHER)
        page.locator("form[action$='/kiosk'] button").click()
        expect(page.get_by_role("link", name="退出统一身份认证")).to_be_visible()
        page.get_by_role("link", name="2.").click()  # the teacher skips that
        page.wait_for_url("**/kiosk/*")

        visitor.go_to_school()
        expect(page.locator("[name=password]")).to_be_visible()
        page.goto(page.url.replace("&renew=true", ""))

        visitor.is_told("学校未确认")


def test_a_provider_that_hangs_leaves_the_way_to_a_password_open(visit, monkeypatch):
    monkeypatch.setattr(base, "PATIENCE_S", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with visit(**providers.openid_settings(url)) as visitor:
            visitor.go_to_school()
            visitor.is_told("没有响应")
            visitor.page.get_by_role("link", name="重试").click()
            visitor.page.get_by_text("用课声密码登录").click()
            expect(visitor.page.get_by_label("密码")).to_be_visible()


def test_a_student_signs_in_for_a_ballot_and_leaves_no_trace(
    visit, cas_url, database, settings, teacher
):
    options = {"sign_in": "cas3", "sign_in_url": cas_url}
    numbers = [f"7230{n}917" for n in range(6)]
    course_id = course_named(database, teacher, "数学分析")
    with database.writing() as session:
        rosters.enter(session, teacher, course_id, numbers, settings.min_group)
    with_sign_in = Settings(public_url="http://localhost", **options)
    lesson = open_lesson(database, "数学分析", staff=teacher, settings=with_sign_in)
    with visit(**options) as visitor:
        page = visitor.page
        page.set_viewport_size({"width": 360, "height": 740})
        page.goto(f"/j/{lesson.join_code}")
        page.get_by_role("link", name="用学校账号登录").click()
        visitor.give(UNKNOWN)
        visitor.is_told("不在本次课的选课名单上")

        page.get_by_role("link", name="别人的账号").click()
        visitor.give(f"0{numbers[0]}")
        page.get_by_role("button", name=TYPING_ONLY).click()
        page.locator("#composer textarea").fill(PRAISE)
        with page.expect_response("**/comments?*"):
            page.get_by_role("button", name="发送文字").click()

        assert read_score(database, lesson.id).received == 1
        assert not visitor.is_signed_in()
    assert numbers[0].encode() not in bytes_on_disk(settings.home)
