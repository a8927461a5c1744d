"""What a teacher can learn, and what reaches them, however students come and go."""

import re
from datetime import timedelta
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kesheng.feedback import codes, comments, intake, waiting
from kesheng.feedback.lessons import find_lesson
from kesheng.settings import Settings
from kesheng.store.schema import utc_now
from tests import scripted_readings as said
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    Scripted,
    bytes_stored,
    clip,
    open_cases,
    pass_retention,
    sweep,
    work_off,
)
from tests.web.classroom import Course, Phone

PRAISE, FAST, COLD, QUESTION = said.texts(
    said.PRAISE, said.TOO_FAST, said.COLD_ROOM, said.EXAM_SCOPE
)
REPORT = said.FLAGGED["harassment"].text
SEQUEL, MILDER, EMPTY = "就是上周在办公室那次", "老师上周在办公室的做法不合适", "无。"


@pytest.fixture(autouse=True)
def dictated(monkeypatch):
    more = said.reading(SEQUEL), said.reading(MILDER, "complaint"), said.reading(EMPTY)
    said.dictate(monkeypatch, *more)


@pytest.fixture
def lesson(course):
    return course.open_lesson()


def all_that_the_teacher_sees(lesson, *, closed):
    paths = [f"/api/v1{lesson.path}/score", f"{lesson.path}/live"]
    if closed:
        exports = ("", "/report", "/lessons.csv", "/comments.csv")
        paths += [lesson.path, *(lesson.course.path + each for each in exports)]
    seen = "\n".join(lesson.teacher.get(path).text for path in paths)
    # Ids and tokens are random, and so is the order of comments.
    return sorted(re.sub(r'[0-9a-f]{24,}|value="[\w.-]{40,}"|teacher\d+', "", seen).splitlines())


def test_a_report_looks_exactly_like_an_empty_answer(app, database, browser_of, monkeypatch):
    class SameDraws(Random):
        def sample(self, population, size):
            return sorted(population, key=order_of_arrival.get)[:size]

    monkeypatch.setattr(waiting, "SystemRandom", SameDraws)
    order_of_arrival, names = {}, (f"teacher{number}" for number in range(1000))
    ordinary = st.sampled_from([PRAISE, FAST, FAST, COLD, QUESTION, said.LATE.text])
    secrets = st.sampled_from([(REPORT, {}), (FAST, {"audience": "school"})])

    def watch(steps):
        lesson = Course(app, database, browser_of, next(names), class_size=30).open_lesson()
        row = find_lesson(database, lesson.course.staff, lesson.path.rpartition("/")[2])
        phones, seen = {}, []
        for number, text, fields in steps:
            if number not in phones:
                phones[number] = lesson.phone()
                cookie = phones[number].client.get_cookie("kesheng_respondent").value
                order_of_arrival[codes.keyed(row, "respondent", cookie)] = number
            phones[number].say(text, **fields)
            seen.append(all_that_the_teacher_sees(lesson, closed=False))
        lesson.close()
        return [*seen, all_that_the_teacher_sees(lesson, closed=True)]

    @settings(max_examples=8, suppress_health_check=[HealthCheck.too_slow])
    @given(st.lists(ordinary, min_size=2, max_size=9), secrets, st.data())
    def for_any(texts, secret, data):
        steps = [(number, text, {}) for number, text in enumerate(texts)]
        at = data.draw(st.integers(0, len(steps)))
        author = data.draw(st.sampled_from([*range(at), 99]))
        sequels = data.draw(st.lists(ordinary, max_size=1))

        def with_(first, later):
            return [*steps[:at], (author, *first), *steps[at:], *((author, t, {}) for t in later)]

        assert watch(with_(secret, sequels)) == watch(with_((EMPTY, {}), [EMPTY] * len(sequels)))

    for_any()


@on_both_back_ends
def test_what_follows_a_report_goes_with_it_unless_its_author_says_otherwise(database, lesson):
    phone = lesson.phone()
    sent = [phone.say(text) for text in (COLD, REPORT, SEQUEL)]
    sent.append(phone.say(FAST, audience="teacher"))
    lesson.say(PRAISE, PRAISE)
    lesson.close()
    sent.append(phone.say(MILDER))

    assert [each["delivery"] for each in sent] == ["shown", "school", "school", "shown", "school"]
    assert open_cases(database) == [[REPORT, SEQUEL, MILDER]]
    assert lesson.comments() == sorted([COLD, FAST, PRAISE, PRAISE])


def test_a_sequel_that_overtakes_a_spoken_report_waits_for_it(database, lesson):
    phone = lesson.phone()
    with clip("praise_lab").path.open("rb") as audio:
        phone.client.post(phone.submit_url, data={"audio": audio})
    sequel = phone.say(MILDER)
    lesson.say(*[PRAISE] * 8)
    assert lesson.score()["sentiment"]["negative"] == 0

    work_off(database, Scripted(REPORT))

    assert sequel["referred"]
    assert open_cases(database) == [[REPORT, MILDER]]


def test_only_its_authors_choice_sends_a_report_to_the_teacher(database, lesson):
    softened, redirected, *_ = lesson.say(REPORT, REPORT, PRAISE, PRAISE, PRAISE)

    for receipt in (softened, redirected):
        assert receipt.change(text=MILDER).json["referred"]
    assert not redirected.change(audience="teacher").json["referred"]

    assert lesson.close()["opinions"] == 4
    assert lesson.comments() == [MILDER, *[PRAISE] * 3]
    assert open_cases(database) == [[MILDER], [MILDER]]


def test_a_score_needs_a_group_with_an_opinion_of_the_teaching(course, lesson):
    lesson.say(FAST, *[COLD] * 6)
    assert lesson.score()["withheld"]

    assert lesson.close()["score"] is None
    assert len(lesson.comments()) == 7
    assert course.teacher.page(course.path).select("#score") == []


@pytest.mark.parametrize("leave", ["withdraw", "send to the school"])
def test_after_closing_the_figures_are_those_of_the_texts_that_remain(course, lesson, leave):
    complaint, *_ = lesson.say(FAST, *[PRAISE] * 4)
    never_sent = course.open_lesson(title="另一次")
    never_sent.say(*[PRAISE] * 4)
    assert lesson.close()["votes"]["complaint"] == 1
    assert FAST in lesson.teacher.get(lesson.path).text

    complaint.withdraw() if leave == "withdraw" else complaint.change(audience="school")

    assert lesson.score() | {"received": 4} == never_sent.close()
    assert FAST not in lesson.teacher.get(lesson.path).text
    assert course.teacher.page(course.path).select_one("#score").text == str(
        lesson.score()["score"]
    )


def test_a_withdrawal_costs_nobody_else_their_comment(course):
    for leaving in range(6):
        lesson = course.open_lesson()
        lesson.say(*[PRAISE] * 6)[leaving].withdraw()

        assert (lesson.close()["count"], len(lesson.comments())) == (5, 5)


def test_questions_are_shown_though_they_give_no_score(lesson):
    receipt, *_ = lesson.say(*[QUESTION] * 8, EMPTY)
    assert receipt["delivery"] == "waiting"

    assert lesson.close()["score"] is None
    assert (receipt["delivery"], lesson.comments()) == ("shown", [QUESTION] * 8)


@on_both_back_ends
def test_held_back_comments_pool_until_enough_different_students_have_spoken(app, course):
    regulars, receipts = [Phone(app), Phone(app)], []
    for _ in range(2):
        lesson = course.open_lesson(title="秘密的一课")
        receipts += [phone.scan(f"/j/{lesson.code}").say(FAST) for phone in regulars]
        lesson.close()
    assert ({each["delivery"] for each in receipts}, course.comments()) == ({"held_back"}, [])

    lesson = course.open_lesson()
    (third,) = lesson.say(COLD)
    lesson.close()

    assert {each["delivery"] for each in receipts} == {"pooled"}
    assert (course.comments(), lesson.comments()) == ([COLD, *[FAST] * 4], [])
    exported = course.teacher.get(f"{course.path}/comments.csv").text
    assert (exported.count(FAST), "秘密的一课" in exported) == (4, False)
    third.withdraw()
    assert ({each["delivery"] for each in receipts}, course.comments()) == ({"held_back"}, [])


def test_what_an_offline_kiosk_brings_after_closing_is_kept(
    app, database, browser_of, lesson, monkeypatch
):
    kiosk = Phone(app, browser_of(lesson.course.staff).submit(f"{lesson.path}/kiosk").location)
    lesson.say(*[PRAISE] * 3)
    phone, closed = lesson.phone(), lesson.close()

    receipts = [kiosk.say(text) for text in (REPORT, FAST, FAST, COLD)]

    assert [each["delivery"] for each in receipts] == ["school", *["pooled"] * 3]
    assert (lesson.score(), lesson.course.comments()) == (closed, [COLD, FAST, FAST])
    monkeypatch.setattr(intake, "utc_now", lambda: utc_now() + timedelta(days=8))
    assert kiosk.post(FAST).status_code == 202
    assert [phone.post(text).status_code for text in (FAST, REPORT)] == [409, 202]
    assert open_cases(database) == [[REPORT], [REPORT]]


def test_anyone_with_the_code_can_write_to_the_school_at_any_time(app, database, browser_of):
    lesson = Course(app, database, browser_of, class_size=5).open_lesson(tickets="on")
    without_ticket = Phone(app, f"/j/{lesson.code}/report")

    assert without_ticket.say(MILDER)["referred"]
    assert lesson.close()["received"] == 0
    assert without_ticket.say(SEQUEL)["referred"]
    assert lesson.script(FAST).status_code == 409
    assert open_cases(database) == [[MILDER, SEQUEL]]


def test_reports_that_are_sent_on_cannot_draw_a_lone_comment_out_of_the_pool(app, course, lesson):
    lesson.say(FAST)
    lesson.close()

    for _ in range(3):
        Phone(app, f"/j/{lesson.code}/report").say(COLD, hold=True).change(audience="teacher")

    assert course.comments() == []


def test_editing_extends_a_hold_but_cannot_keep_a_lesson_from_closing(
    database, lesson, monkeypatch
):
    def is_held_after_editing_for(minutes):
        now = utc_now() + timedelta(minutes=minutes)
        monkeypatch.setattr(comments, "utc_now", lambda: now)
        assert receipt.change(confirm=False).json["held"]
        sweep(database, now + timedelta(seconds=Settings().hold_seconds - 1))
        return receipt["held"]

    receipt = lesson.phone().say(FAST, hold=True)
    assert receipt.change(confirm=False, text=PRAISE).status_code == 422

    assert is_held_after_editing_for(1.5)
    assert lesson.close()["state"] == "closing"
    assert not is_held_after_editing_for(11)


def test_retention_leaves_the_figures_whatever_then_becomes_of_a_case(database, browser_of, lesson):
    report, *_ = lesson.say(REPORT, *[PRAISE] * 3)
    closed = lesson.close()
    pass_retention(database)
    assert PRAISE.encode() not in bytes_stored(database)

    assert report.change(audience="teacher").status_code == 409
    report.withdraw()

    lesson.teacher = browser_of(lesson.course.staff)  # a year on
    assert lesson.score() == closed
