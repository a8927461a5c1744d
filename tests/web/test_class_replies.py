from datetime import timedelta

import pytest
from sqlalchemy import select

from kesheng.courses.catalogue import course_named
from kesheng.feedback import merging, questions
from kesheng.feedback.replies import Reply
from kesheng.store.reply_schema import ReplyRow
from kesheng.store.schema import AuditRow, LessonRow, random_id
from kesheng.teaching import promises
from kesheng.web.pages.class_replies import slides
from tests.scripted_readings import (
    EXAM_SCOPE,
    FLAGGED,
    PRAISE,
    TOO_FAST,
    dictate,
    reading,
    texts,
)
from tests.service_helpers import bytes_stored

OWN_WORDS = reading("我坐在最后一排靠窗根本跟不上换元那一步", "complaint", topic="too_fast")
SLOWER_NOW = reading("今天慢多了", "improvement", topic="too_fast")
REPORT = FLAGGED["harassment"]
PROMISE = {"heard": "讲得太快", "text": "", "change": "每道例题后停一分钟"}


@pytest.fixture(autouse=True)
def _dictated(monkeypatch):
    dictate(monkeypatch, OWN_WORDS, SLOWER_NOW)


def held(course, *said):
    lesson = course.open_lesson()
    receipts = lesson.say(*texts(*said))
    lesson.close()
    return lesson, receipts


def send(teacher, form, **typed):
    """Send a form as it is filled in, and return what the next page says of it."""
    fields = {each["name"]: each.get("value", "") for each in form.select("input[value]")}
    fields |= {each.parent["name"]: each["value"] for each in form.select("option[selected]")}
    assert teacher.submit(form["action"], **fields | typed).status_code == 303
    return teacher.notices()


def news(lesson):
    page = lesson.course.app.test_client().get(f"/j/{lesson.code}").text
    return page.partition('id="news"')[2].partition("</details>")[0]


def asked(database, lesson):
    return questions.listed(database, lesson.path.rpartition("/")[2])


def test_a_reply_reaches_the_receipts_and_the_next_lesson_until_it_is_taken_back(database, course):
    first, (own, *_, report) = held(course, OWN_WORDS, TOO_FAST, TOO_FAST, EXAM_SCOPE, REPORT)
    teacher, form = course.teacher, course.teacher.page(first.path).select_one(".replying form")

    assert "跟不上" not in str(form)
    assert "请写" in send(teacher, form)
    assert "学生的原话" in send(teacher, form, text=f"有人说{OWN_WORDS.text[2:15]}")
    for _twice in range(2):
        send(teacher, form, change=PROMISE["change"], asks="on")
    assert own["replies"] == [PROMISE]
    assert report["replies"] == []
    own.withdraw()
    assert "靠窗".encode() not in bytes_stored(database)

    trial = course.open_lesson(trial="on")
    trial.close()
    second = course.open_lesson()
    assert not asked(database, trial)
    assert ["讲得太快" in each.text for each in asked(database, second)] == [True]
    stored = bytes_stored(database)
    assert PROMISE["change"] in news(second)
    assert bytes_stored(database) == stored
    link = teacher.page(f"{second.path}/projector").select_one("[href*='replies/slide']")["href"]
    assert teacher.page(link).select(".slide dd")[-1].text == PROMISE["change"]

    edit, take_back = teacher.page(first.path).select("#replies form")
    send(teacher, edit, change="<b>慢一点</b>", asks="on")
    assert "&lt;b&gt;慢一点" in news(second)
    for _twice in range(2):
        assert "已撤回" in send(teacher, take_back)
    assert not news(second)
    assert not asked(database, second)
    with database.reading() as session:
        done = [each for each in session.scalars(select(AuditRow.action)) if "repl" in each]
    assert len(done) == len(set(done)) == 3


def test_a_refusal_tells_nothing_of_words_that_the_teacher_cannot_read(course):
    lesson, _ = held(course, OWN_WORDS, PRAISE)  # too few, so they wait in the pool

    path = f"{course.path}/replies?lesson={lesson.path.rpartition('/')[2]}"
    course.teacher.submit(path, heard="猜", text=OWN_WORDS.text)

    assert course.teacher.page(lesson.path).select("#replies .reply")


def test_a_reply_to_the_pool_goes_to_its_authors_and_follows_a_merge(database, course):
    _, (pooled, _other) = held(course, TOO_FAST, TOO_FAST)
    held(course, TOO_FAST)
    _, (unpooled, *_) = held(course, PRAISE, PRAISE, PRAISE)

    send(course.teacher, course.teacher.page(course.path).select_one(".replying form"), **PROMISE)
    kept = course_named(database, course.staff, "另一门")
    merging.merge(database, course.staff, course.path.rpartition("/")[2], kept)

    assert (pooled["replies"], unpooled["replies"]) == ([PROMISE], [])


def test_a_promise_is_followed_in_released_figures_and_announced_once(database, course):
    first, _ = held(course, *[TOO_FAST] * 6)
    form = course.teacher.page(first.path).select_one(".replying form")
    send(course.teacher, form, **PROMISE, asks="on")
    second = course.open_lesson()
    (question,) = asked(database, second)
    noticed = second.say(*texts(*[SLOWER_NOW] * 3, *[PRAISE] * 3))
    for choice in ("yes", "yes", "no"):
        second.phone().say(choice, question=question.id)
    second.close()

    def outcome():
        return promises.of_course(database, course.staff, course.path.rpartition("/")[2])[0].outcome

    assert outcome()[1:] == (3, 2, 1)
    assert outcome().verdict == "too few to tell"
    noticed[0].withdraw()
    assert outcome().noticed == 0  # two are no group

    with database.writing() as session:
        kept = ("course_id", "title", "secret_key", "min_group", "state", "closes_at", "snapshot")
        for lesson, days in ((first, (-7, -14)), (second, (7, 14))):
            row = session.get_one(LessonRow, lesson.path.rpartition("/")[2])
            for at in (row.opened_at + timedelta(days=each) for each in days):
                columns = {name: getattr(row, name) for name in kept}
                session.add(LessonRow(**columns, join_code=random_id(), opened_at=at))
        assert session.scalars(select(ReplyRow.point)).all() == ["too_fast"]
    for path in (course.path, first.path, second.path):
        shown = course.teacher.page(path).select_one("#replies .reply")
        assert shown.select_one("[data-outcome]")["data-outcome"] == "better"
        assert "100% (18/18)" in shown.text
    third = course.open_lesson()
    assert not news(third)
    assert not asked(database, third)


def test_a_class_that_only_answered_has_seen_the_reply_and_its_question(database, course):
    first, _ = held(course, *[TOO_FAST] * 3)
    form = course.teacher.page(first.path).select_one(".replying form")
    send(course.teacher, form, **PROMISE, asks="on")
    second = course.open_lesson()
    second.answer(second.ask("难度？", "scale"), "3")
    second.close()

    third = course.open_lesson()

    assert not news(third)
    assert not asked(database, third)


def test_replies_that_would_not_fit_one_slide_go_on_to_the_next():
    short, long = Reply(**PROMISE), Reply(heard="快", text="答" * 80, change="改" * 80)

    assert slides([short] * 3 + [long, short]) == [[short] * 3, [long], [short]]
