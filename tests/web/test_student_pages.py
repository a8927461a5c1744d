from datetime import timedelta

import pytest
from bs4 import BeautifulSoup

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.accounts.throttle import JOIN_CODES_FROM_AN_ADDRESS
from kesheng.feedback import asking, codes
from kesheng.feedback.questions import Asked
from kesheng.store.schema import utc_now
from kesheng.web.visitors import PHONE_COOKIE
from tests.service_helpers import PRAISE, app_of, close_lesson, open_lesson, read_score

COMPOSER = 'id="composer"'


@pytest.fixture
def phone(database):
    return app_of(database).test_client()


@pytest.fixture
def lesson(database):
    return open_lesson(database)


def test_a_code_is_taken_as_people_type_it(phone, lesson):
    full_width = "".join(chr(ord(letter) + 0xFEE0) for letter in lesson.join_code[:4].lower())
    reply = phone.get("/", query_string={"code": f" {full_width}-{lesson.join_code[4:]} "})
    assert reply.location == f"/j/{lesson.join_code}"


def test_a_wrong_code_is_explained_beside_what_was_typed(phone):
    reply = phone.get("/", query_string={"code": '"><b>'})
    assert reply.status_code == 404
    assert "没有这个课堂码" in reply.text
    assert 'value="&#34;&gt;&lt;b&gt;"' in reply.text
    assert 'name="code"' in phone.get("/j/22222222").text


def test_guessing_is_throttled_but_a_scanned_code_gets_in(phone, lesson):
    for _ in range(JOIN_CODES_FROM_AN_ADDRESS.failures):
        phone.get("/?code=22222222")
    assert phone.get(f"/?code={lesson.join_code}").status_code == 429
    assert COMPOSER in phone.get(f"/j/{lesson.join_code}?scan={codes.scan_key(lesson)}").text


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_phone_keeps_one_private_cookie(phone, lesson, scheme):
    def cookie_after_a_visit():
        phone.get(f"/j/{lesson.join_code}", base_url=f"{scheme}://localhost")
        return phone.get_cookie(PHONE_COOKIE)

    cookie = cookie_after_a_visit()
    assert (cookie.http_only, cookie.same_site, cookie.secure) == (True, "Lax", scheme == "https")
    assert cookie_after_a_visit().value == cookie.value
    phone.delete_cookie(PHONE_COOKIE)
    assert cookie_after_a_visit().value != cookie.value


def test_one_phone_is_one_vote(database, phone, lesson):
    for _ in range(6):
        phone.get(f"/j/{lesson.join_code}")
        phone.post(f"/api/v1/join/{lesson.join_code}/comments", json={"text": PRAISE})
    score = read_score(database, lesson.id)
    assert (score.received, score.count) == (6, 0)


def test_the_notice_states_the_schools_own_terms(monkeypatch, request):
    monkeypatch.setenv("KESHENG_MIN_GROUP", "5")
    monkeypatch.setenv("KESHENG_RETENTION_DAYS", "90")
    phone, lesson = map(request.getfixturevalue, ("phone", "lesson"))
    page = phone.get(f"/j/{lesson.join_code}?lang=en").text
    assert "groups of 5 or more" in page
    assert "for 90 days after closing" in page


def test_only_a_real_ticket_leads_to_the_composer(database, phone):
    lesson = open_lesson(database, class_size=5, with_tickets=True)
    path = f"/j/{lesson.join_code}"
    assert COMPOSER not in phone.get(path).text
    assert COMPOSER not in phone.get(f"{path}?ticket=22222222").text
    assert COMPOSER in phone.get(f"{path}?ticket={codes.tickets(lesson)[0]}").text


def test_nothing_that_a_kiosk_shows_opens_another(database, phone, lesson, monkeypatch):
    link = f"/kiosk/{lesson.join_code}?kiosk={codes.recent_kiosk_links(lesson)[0]}"
    shown = phone.get(link, follow_redirects=True)
    submit_url = BeautifulSoup(shown.text, "html.parser").find(id="composer")["data-submit-url"]
    other = app_of(database).test_client()

    assert codes.kiosk_key(lesson) not in shown.text + shown.request.url
    assert other.get(shown.request.full_path).status_code == 403
    posts = [each.post(submit_url, json={"text": PRAISE}).status_code for each in (phone, other)]
    assert posts == [202, 403]
    monkeypatch.setattr(codes, "utc_now", lambda: utc_now() + timedelta(minutes=16))
    assert [each.get(link).status_code for each in (phone, other)] == [200, 403]


def test_a_closed_lesson_offers_no_composer(database, phone, lesson):
    close_lesson(database, lesson.id)
    assert COMPOSER not in phone.get(f"/j/{lesson.join_code}").text


def test_the_poll_tells_nothing_without_the_scan_key_and_is_never_a_guess(database, phone, lesson):
    asking.ask(database, COMMAND_LINE, lesson.id, Asked("哪里没懂？"))
    closed = {"open": False, "questions": []}
    for code in (lesson.join_code, *["22222222"] * JOIN_CODES_FROM_AN_ADDRESS.failures):
        assert phone.get(f"/j/{code}/live?scan=wrong").json == closed
    live = phone.get(f"/j/{lesson.join_code}/live?scan={codes.scan_key(lesson)}").json
    assert (live["open"], live["questions"][0]["text"]) == (True, "哪里没懂？")
    assert phone.get("/?code=22222222").status_code == 404
