"""A lesson can be put right, and no correction gets round the release rule."""

from datetime import timedelta
from itertools import count, pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kesheng.accounts import tokens
from kesheng.feedback import deadlines, reopening
from kesheng.settings import Settings
from kesheng.store.schema import utc_now
from kesheng.teaching import lesson_report
from kesheng.teaching.course_report import course_report
from tests import scripted_readings as said
from tests.servers import on_both_back_ends
from tests.service_helpers import add_staff, open_cases, sweep
from tests.web.classroom import Course, Phone, comments_on

PRAISE, FAST, COLD = said.texts(said.PRAISE, said.TOO_FAST, said.COLD_ROOM)
REPORT, EMPTY = said.FLAGGED["harassment"].text, "无。"


@pytest.fixture(autouse=True)
def dictated(monkeypatch):
    said.dictate(monkeypatch, said.reading(EMPTY))


@pytest.fixture
def lesson(course):
    return course.open_lesson()


@pytest.fixture
def officer(database, browser_of):
    return browser_of(add_staff(database, "officer", "officer"))


def total_votes(database, course):
    report = course_report(database, course.staff, course.path.rpartition("/")[2])
    return report.summary.opinions


@on_both_back_ends
def test_a_request_sent_twice_opens_one_lesson(app, database, course):
    first, second, named = (course.open_lesson(title=title) for title in ("", "", "习题课"))
    assert first.path == second.path != named.path
    first.close()
    assert course.open_lesson().path != first.path

    def post(key):
        headers = {"Authorization": f"Bearer {token}"} | ({"Idempotency-Key": key} if key else {})
        body = {"course": "物理", "title": "第一讲"}
        return app.test_client().post("/api/v1/lessons", json=body, headers=headers).json["id"]

    token = tokens.create_token(database, "program")
    assert post("a") == post("a")
    assert len({post("a"), post("b"), post(None), post(None)}) == 4


@on_both_back_ends
def test_a_reopened_lesson_takes_a_new_group_and_no_second_vote(lesson):
    phones = [lesson.phone() for _ in range(3)]
    receipts = [phone.say(PRAISE) for phone in phones]
    assert lesson.close()["opinions"] == 3

    assert lesson.reopen().json["join_code"] == lesson.code
    assert lesson.comments() == []
    assert receipts[0].change(text=FAST).status_code == 409
    for phone in (phones[0], phones[0], lesson.phone(), lesson.phone()):
        phone.say(PRAISE)

    assert (lesson.close()["opinions"], len(lesson.comments())) == (5, 7)
    lesson.reopen()
    for phone in phones:
        phone.say(PRAISE)
    assert lesson.close()["opinions"] == 5


@on_both_back_ends
def test_one_who_speaks_after_a_reopening_goes_to_the_pool_unseen(course, lesson):
    lesson.say(PRAISE, PRAISE, PRAISE)
    before = lesson.close()
    for number in range(3):
        assert course.comments() == []
        lesson.reopen()
        (receipt,) = lesson.say(FAST)
        assert lesson.close() == before | {"received": 4 + number}
        assert lesson.comments() == [PRAISE] * 3
    assert (receipt["delivery"], course.comments()) == ("pooled", [FAST] * 3)


def test_a_phone_keeps_its_vote_when_its_later_comment_goes_to_the_pool(lesson):
    phones = [lesson.phone() for _ in range(3)]
    for speaking in (phones, phones[:1], phones):
        lesson.reopen()
        for phone in speaking:
            phone.say(PRAISE)
        assert lesson.close()["opinions"] == 3


def test_a_borrowed_receipt_leaves_the_tally_true(lesson):
    first, second, _third = phones = [lesson.phone() for _ in range(3)]
    receipts = [phone.say(PRAISE) for phone in phones]
    lesson.close()
    lesson.reopen()
    receipts.append(first.say(PRAISE))
    borrowed = second.client.get_cookie("kesheng_receipt", path=lesson.api)
    first.client.set_cookie(borrowed.key, borrowed.value, path=lesson.api)
    receipts.append(first.say(PRAISE))
    lesson.say(FAST, FAST, FAST)
    lesson.close()
    for receipt in receipts:
        receipt.withdraw()
    assert lesson.score()["opinions"] == 3


def test_two_tickets_on_one_phone_are_two_votes_and_both_are_spent(app, database, browser_of):
    lesson = Course(app, database, browser_of, class_size=5).open_lesson(tickets="on")
    tickets = lesson.teacher.page(f"{lesson.path}/tickets").select(".tickets b")
    paths = [f"/j/{lesson.code}?ticket={ticket.text}" for ticket in tickets[:3]]
    lent = Phone(app)
    for path in paths:
        lent.scan(path).say(PRAISE)
    Phone(app, paths[1]).say(PRAISE)
    assert lesson.close()["opinions"] == 3


def test_a_sweep_does_not_close_a_lesson_that_was_reopened_under_it(database, lesson, monkeypatch):
    monkeypatch.setattr(deadlines, "_some", lambda *_: [lesson.path.rpartition("/")[2]])
    monkeypatch.setattr(deadlines, "erase_hidden_lesson", lambda *_: None)
    deadlines.apply_deadlines(database, Settings(), utc_now())
    assert lesson.score()["state"] == "open"


@on_both_back_ends
def test_too_few_at_the_first_closing_count_at_the_second_unless_the_pool_showed_them(course):
    lesson = course.open_lesson()
    early = lesson.say(FAST, FAST)
    assert lesson.close()["withheld"]
    lesson.reopen()
    lesson.say(PRAISE)
    assert lesson.close()["opinions"] == 3
    assert (early[0]["delivery"], course.comments()) == ("shown", [])

    for texts in ([FAST, FAST], [COLD]):
        lesson = course.open_lesson()
        lesson.say(*texts)
        lesson.close()
    lesson.reopen()
    lesson.say(PRAISE, PRAISE, PRAISE)
    lesson.close()
    assert (lesson.comments(), course.comments()) == ([PRAISE] * 3, sorted([FAST, FAST, COLD]))


@pytest.mark.parametrize("secret", [REPORT, EMPTY])
def test_reopening_does_not_tell_a_report_from_an_empty_answer(lesson, secret):
    counts = []
    for texts in ([secret, PRAISE], [secret, PRAISE, FAST], [secret], [secret, FAST, FAST, FAST]):
        lesson.say(*texts)
        counts.append(lesson.close()["count"])
        lesson.reopen()
    assert counts == [0, 5, 5, 9]


def test_a_read_comment_that_goes_to_the_school_while_reopened_looks_withdrawn(lesson):
    moved, *_ = lesson.say(FAST, PRAISE, PRAISE, PRAISE)
    lesson.close()
    lesson.reopen()
    moved.change(audience="school")
    lesson.say(PRAISE, PRAISE, PRAISE)
    assert (lesson.close()["count"], lesson.comments()) == (6, [PRAISE] * 6)


def test_however_it_is_closed_and_reopened_each_view_adds_a_group_or_nobody(
    app, database, browser_of
):
    names = (f"teacher{number}" for number in count())

    @settings(max_examples=8, suppress_health_check=[HealthCheck.too_slow])
    @given(st.lists(st.lists(st.sampled_from([PRAISE, FAST, COLD]), max_size=4), max_size=4))
    def for_any(rounds):
        lesson = Course(app, database, browser_of, next(names)).open_lesson()
        seen = [0]
        for texts in rounds:
            for text in texts:
                lesson.script(text)
            figures = lesson.close()
            seen.append(len(lesson.comments()))
            assert figures["withheld"] or figures["count"] == seen[-1]
            lesson.reopen()
        assert all(later == earlier or later >= earlier + 3 for earlier, later in pairwise(seen))

    for_any()


def test_a_lesson_cannot_be_reopened_for_ever(lesson, monkeypatch):
    lesson.close()
    monkeypatch.setattr(reopening, "utc_now", lambda: utc_now() + timedelta(days=2, minutes=1))
    assert lesson.reopen().status_code == 409
    assert not lesson.teacher.page(lesson.path).select("[action$=reopen]")


def test_a_corrected_class_size_lifts_the_suspicion_that_the_slip_caused(app, database, browser_of):
    course = Course(app, database, browser_of, class_size=3)
    lesson = course.open_lesson()
    lesson.say(*[PRAISE] * 7, COLD)
    assert lesson.score()["opinions"] < 7
    before = lesson.close()
    assert before["suspect"]

    assert lesson.call("PATCH", class_size=6).status_code == 422
    assert lesson.call("PATCH", titel="x").status_code == 422
    assert lesson.call("PATCH", title="第一讲").json["class_size"] == 3
    assert lesson.call("PATCH", class_size=32).json["title"] == "第一讲"

    assert lesson.score() == before | {"suspect": None, "counted": True, "response_rate": 0.25}
    assert total_votes(database, course) == 7
    assert course.open_lesson().call("PATCH").json["class_size"] == 32


def test_a_new_class_size_moves_no_live_figure(lesson):
    withdrawn = lesson.say(*[PRAISE] * 6)
    before = lesson.score()
    for receipt in withdrawn[:4]:
        receipt.withdraw()
    lesson.teacher.submit(lesson.path, title="第一讲", class_size="30")
    assert lesson.score() == before | {"response_rate": 0.1}


def test_only_the_office_changes_a_size_that_it_entered(course, officer):
    officer.submit(f"{course.path}/size", class_size="30")
    lesson = course.open_lesson()
    assert not lesson.teacher.page(lesson.path).select("[name=class_size]")
    assert lesson.call("PATCH", class_size=300).status_code == 409
    assert lesson.call("PATCH", browser=officer, class_size=40).status_code == 200


@on_both_back_ends
def test_only_an_empty_lesson_is_deleted_and_a_report_outlives_it(app, database, course):
    spoken = course.open_lesson(title="甲")
    spoken.say(FAST)
    assert spoken.call("DELETE").status_code == 409

    plain, reported = course.open_lesson(title="乙"), course.open_lesson(title="丙")
    reported.close()
    receipt = Phone(app, f"/j/{reported.code}/report").say(REPORT)
    for lesson in (plain, reported):
        assert lesson.call("DELETE").status_code == 204
        sweep(database)
        assert lesson.teacher.get(lesson.path).status_code == 404
        assert lesson.script(PRAISE).status_code == 404
    assert (receipt["delivery"], open_cases(database)) == ("school", [[REPORT]])


def test_a_trial_enters_no_total_and_makes_up_no_group_in_the_pool(app, database, course):
    real = course.open_lesson()
    real.say(FAST)
    real.close()
    for texts in ([PRAISE] * 2, [PRAISE] * 3):
        trial = course.open_lesson(trial="on")
        assert 'id="trial"' in app.test_client().get(f"/j/{trial.code}").text
        trial.say(*texts)
        figures = trial.close()
    assert (figures["trial"], figures["opinions"]) == (True, 3)
    assert (total_votes(database, course), course.comments()) == (0, [])
    assert course.open_lesson().call("PATCH").json["title"] == "第2次课"


def test_the_office_voids_a_lesson_with_a_reason_and_its_comments_stay(
    database, course, lesson, officer
):
    lesson.say(FAST, FAST, FAST)
    lesson.close()
    assert lesson.call("POST", "/void", reason="不喜欢").status_code == 403
    officer.submit(f"{lesson.path}/ruling", ruling="voided", reason=" ")
    assert total_votes(database, course) == 3

    assert lesson.call("POST", "/void", officer, reason="代课").json["voided"] == "代课"
    assert "代课" in lesson.teacher.page(lesson.path).select_one("#voided").text
    assert (total_votes(database, course), lesson.comments()) == (0, [FAST] * 3)
    assert lesson.reopen().status_code == 409

    officer.submit(f"{lesson.path}/ruling", ruling="cleared")
    assert (total_votes(database, course), lesson.score()["voided"]) == (3, None)


def test_a_mark_can_be_changed_and_taken_back(lesson, officer):
    lesson.say(PRAISE, PRAISE, PRAISE)
    lesson.close()
    action = lesson.teacher.page(lesson.path).select_one(".comments form")["action"]

    def mark(sentiment):
        form = lesson.teacher.page(lesson.path).select_one(f"[action='{action}']")
        assert form.select_one(f"[value={sentiment}]")
        lesson.teacher.submit(action, sentiment=sentiment)
        return len(officer.page("/office/cases").select("[action^='/office/marks/']"))

    assert [mark("negative"), mark("mixed"), mark("positive")] == [1, 1, 0]


def test_comments_are_paged_and_a_search_covers_every_page(lesson, monkeypatch):
    monkeypatch.setattr(lesson_report, "COMMENTS_PER_PAGE", 2)
    lesson.say(FAST, FAST, FAST, PRAISE, PRAISE)
    lesson.close()
    page = lesson.teacher.page(lesson.path, query_string={"search": FAST})
    following = lesson.teacher.page(page.select_one("[rel=next]")["href"].partition("#")[0])
    assert (comments_on(page), comments_on(following)) == ([FAST] * 2, [FAST])
