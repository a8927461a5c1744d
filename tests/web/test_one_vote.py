"""One script cannot set a grade, or keep a class out."""

from datetime import timedelta

import pytest

from kesheng.accounts import throttle, tokens
from kesheng.feedback import codes, joining
from kesheng.store.schema import Purpose, utc_now
from tests import scripted_readings as said
from tests.service_helpers import add_staff
from tests.web.classroom import Course, Phone

PRAISE, FAST = said.texts(said.PRAISE, said.TOO_FAST)
COPIES = [f"这节课讲得太差了，完全听不懂，纯粹浪费时间{number}" for number in range(5)]


@pytest.fixture(autouse=True)
def dictated(monkeypatch):
    said.dictate(monkeypatch, *(said.reading(text, "complaint") for text in COPIES))


@pytest.fixture
def lesson(course):
    return course.open_lesson()


def test_an_honest_class_and_a_documented_client_are_not_suspect(database, course, lesson):
    token = tokens.create_token(database, "room", Purpose.SUBMIT)
    by_api, repeating = course.open_lesson(title="另一次"), lesson.phone()

    lesson.say(*[PRAISE] * 20)
    for text in COPIES:
        repeating.say(text)
    for _ in range(12):
        lesson.script(PRAISE, headers={"Authorization": f"Bearer {token}"})
        by_api.script(PRAISE)

    assert [each.close()["suspect"] for each in (lesson, by_api)] == [None, None]


def test_posts_that_never_opened_the_page_keep_a_lesson_out_until_the_office_rules(
    database, browser_of, course, lesson
):
    def in_totals():
        return [
            bool(page.select("#score"))
            for page in (office.page("/office"), office.page(course.path))
        ]

    office = browser_of(add_staff(database, "officer", "officer"))
    lesson.say(*[PRAISE] * 10)
    for _ in range(8):
        lesson.script(FAST)
    assert "without opening" in lesson.score()["suspect"]
    assert in_totals() == [False, False]
    lesson.close()
    assert office.page("/office/cases").select_one(f"[href='{lesson.path}']")
    assert lesson.teacher.submit(f"{lesson.path}/ruling", ruling="cleared").status_code == 403

    office.submit(f"{lesson.path}/ruling", ruling="cleared")
    assert (lesson.score()["suspect"], in_totals()) == (None, [True, True])

    office.submit(f"{lesson.path}/ruling", ruling="voided", reason="有人刷票")
    assert in_totals() == [False, False]
    assert "有人刷票" in lesson.teacher.page(lesson.path).select_one("#voided").text


def test_copies_of_a_long_text_are_suspect(lesson):
    lesson.say(PRAISE, *COPIES)

    assert "same long text" in lesson.close()["suspect"]


def test_more_votes_than_students_are_suspect(app, database, browser_of):
    course = Course(app, database, browser_of, class_size=3)
    full, overfull = course.open_lesson(), course.open_lesson(title="另一次")
    full.say(*[PRAISE] * 3)
    overfull.say(*[PRAISE] * 4)

    assert [bool(each.close()["suspect"]) for each in (full, overfull)] == [False, True]


def test_far_more_votes_than_ever_before_are_suspect(course):
    def suspect_with(voters):
        lesson = course.open_lesson()
        for _ in range(voters):
            lesson.script(PRAISE)
        return lesson.close()["suspect"]

    assert list(map(suspect_with, (3, 4, 3))) == [None] * 3
    assert "earlier lesson" in suspect_with(19)
    assert suspect_with(18) is None


def test_a_script_that_fills_a_lesson_does_not_lock_the_class_out(lesson, monkeypatch):
    monkeypatch.setattr(joining, "MAX_COMMENTS_PER_LESSON", 3)
    allowance = throttle.Allowance("places", failures=2, window_s=60)
    monkeypatch.setattr(joining, "SPARE_PLACES_FOR_AN_ADDRESS", allowance)

    assert [lesson.script(FAST).status_code for _ in range(6)] == [202] * 3 + [409] * 3
    assert [lesson.phone().post(PRAISE).status_code for _ in range(3)] == [202, 202, 429]
    assert lesson.phone(address="192.0.2.7").post(PRAISE).status_code == 202


def test_a_photo_of_a_rotating_code_soon_admits_no_new_phone(app, lesson, monkeypatch):
    early = lesson.phone()
    lesson.teacher.submit(f"{lesson.path}/code", rotate="")
    photo = f"/?code={lesson.on_screen().lower()}"
    in_time = Phone(app, photo)

    monkeypatch.setattr(codes, "utc_now", lambda: utc_now() + timedelta(seconds=91))

    for phone in (early, in_time.scan(photo), Phone(app, f"/?code={lesson.on_screen()}")):
        phone.say(PRAISE)
    for path in (photo, f"/?code={lesson.code}"):
        late = Phone(app, path)
        assert late.client.post(lesson.api, json={"text": PRAISE}).status_code == 403
    assert lesson.score()["received"] == 3


def test_a_ticket_in_use_on_another_phone_says_so_and_tells_it_nothing(app, database, browser_of):
    lesson = Course(app, database, browser_of, class_size=5).open_lesson(tickets="on")
    ticket = lesson.teacher.page(f"{lesson.path}/tickets").select_one(".tickets b").text
    path = f"/j/{lesson.code}?ticket={ticket}&lang=en"
    first, second = Phone(app, path), Phone(app, path)
    assert "another phone" not in second.client.get(path).text

    first.say(said.FLAGGED["harassment"].text)

    assert ["another phone" in each.client.get(path).text for each in (first, second)] == [
        False,
        True,
    ]
    assert not second.say(PRAISE)["referred"]
