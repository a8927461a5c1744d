"""A teacher asks, students answer, and the release rule holds for each question."""

import io
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from python_calamine import load_workbook

from kesheng.errors import Conflict
from kesheng.feedback import marks
from kesheng.feedback.questions import typed_choices
from kesheng.opinion import meaning
from kesheng.store.question_schema import QuestionRow
from kesheng.store.schema import CommentRow
from tests import scripted_readings as said
from tests.analysis_helpers import stored
from tests.servers import on_both_back_ends
from tests.service_helpers import (
    Scripted,
    add_staff,
    bytes_stored,
    clip,
    import_comments,
    open_cases,
    pass_retention,
    work_off,
)
from tests.web.classroom import Course, Phone

PRAISE, FAST = said.texts(said.PRAISE, said.TOO_FAST)
REPORT, INSULT = said.FLAGGED["harassment"].text, said.FLAGGED["abuse"].text
LOST, LIMITS, EMPTY = "换元法完全没听懂，老师讲的时候我一步都没有跟上", "极限", "无"
NUMBERED = "我的电话是13812345678"
MUDDIEST, PACE = "今天哪里最没懂？", ["太慢", "正好", "太快"]


@pytest.fixture(autouse=True)
def dictated(monkeypatch):
    more = map(said.reading, (LIMITS, EMPTY, NUMBERED))
    said.dictate(monkeypatch, said.reading(LOST, "complaint"), *more)
    monkeypatch.setattr(meaning, "group_by_meaning", by_wording)


def by_wording(_question, texts, _reader):
    return [[n for n, text in enumerate(texts) if text == each] for each in sorted(set(texts))]


@pytest.fixture
def lesson(course):
    return course.open_lesson()


def counts(lesson, question):
    return {each["label"]: each["count"] for each in lesson.results(question)["results"]}


@on_both_back_ends
def test_answers_are_grouped_after_closing_and_leave_the_grade_alone(course, lesson):
    question = lesson.ask(MUDDIEST)
    phones = [lesson.phone() for _ in range(8)]
    for phone in phones:
        phone.say(LOST, question=question)
        phone.say(PRAISE)
    phones[0].say(LOST, question=question)
    lesson.answer(question, LIMITS, NUMBERED, EMPTY)
    for _ in range(6):
        lesson.script(LIMITS, query_string={"question": question})
    assert lesson.results(question)["results"] == []
    assert LOST not in lesson.teacher.get(lesson.path).text

    score, unasked = lesson.close(), course.open_lesson(title="另一课")
    unasked.say(*[PRAISE] * 8)

    assert score == unasked.close()
    assert lesson.results(question)["count"] == 17
    lost, limits, numbered = lesson.results(question)["results"]
    assert (lost["count"], lost["quotes"], limits["count"]) == (8, [LOST], 7)
    assert "13812345678" not in str(numbered) + lesson.teacher.get(lesson.path).text
    assert course.comments() == []


@on_both_back_ends
def test_a_question_that_too_few_answered_shows_nothing_anywhere(course, lesson):
    few, pace = lesson.ask(MUDDIEST), lesson.ask("节奏？", "choice", choices=PACE)
    receipts = lesson.answer(few, LOST, LOST) + lesson.answer(pace, "太快", "太快")
    lesson.answer(few, EMPTY)
    lesson.close()
    receipts.append(lesson.phone().client.post(lesson.api, json={"text": "太快", "question": pace}))
    other = course.open_lesson(title="另一课")
    other.say(PRAISE, PRAISE)
    other.close()

    assert receipts.pop().status_code == 409
    assert {each["delivery"] for each in receipts} == {"withheld"}
    assert [lesson.results(each)["count"] for each in (few, pace)] == [0, 0]
    assert counts(lesson, few) == counts(lesson, pace) == {}
    assert course.comments() == []
    assert LOST not in lesson.teacher.get(lesson.path).text


def test_counts_move_only_by_groups_and_end_as_each_phones_last_choice(course):
    taps = st.tuples(st.integers(0, 11), st.sampled_from([*PACE, None]))
    titles = map(str, range(1000))

    @settings(max_examples=5, suppress_health_check=list(HealthCheck))
    @given(st.lists(taps, min_size=12, max_size=24))
    def for_any(steps):
        lesson = course.open_lesson(title=next(titles))
        question, phones, sent = lesson.ask("节奏？", "choice", choices=PACE), {}, {}
        shown, tapped_since = {}, 0
        for student, choice in steps:
            if choice:
                phone = phones.setdefault(student, None) or lesson.phone()
                phones[student], tapped_since = phone, tapped_since + 1
                sent[student] = choice, phone.say(choice, question=question)
            elif student in sent:
                sent.pop(student)[1].withdraw()
            if (now := counts(lesson, question)) != shown:
                assert tapped_since >= 3
                assert 3 <= sum(now.values()) <= len(sent) - 3
                shown, tapped_since = now, 0
        lesson.close()
        expected = Counter(choice for choice, _ in sent.values()) if len(sent) >= 3 else Counter()
        assert +Counter(counts(lesson, question)) == expected

    for_any()


def test_a_reported_answer_looks_like_an_empty_one_and_spares_its_authors_choice(database, course):
    def results_with(text, title):
        lesson = course.open_lesson(title=title)
        muddiest, yes = lesson.ask(MUDDIEST), lesson.ask("听懂了吗？", "yes_no")
        phone = lesson.phone()
        receipt = phone.say(text, question=muddiest)
        phone.say("否", question=yes)
        lesson.answer(muddiest, LIMITS, LIMITS, LIMITS)
        lesson.answer(yes, " YES", "是")
        lesson.close()
        told = lesson.results(muddiest)
        seen = told["received"], told["count"], counts(lesson, muddiest), counts(lesson, yes)
        return seen, receipt["delivery"]

    seen = 4, 4, {LIMITS: 3}, {"yes": 2, "no": 1}
    assert results_with(EMPTY, "一") == (seen, "empty")
    assert results_with(INSULT, "二") == (seen, "review")
    assert results_with(REPORT, "三") == (seen, "school")
    assert sorted(open_cases(database)) == sorted([[REPORT], [INSULT]])


def test_a_spoken_answer_is_waited_for_and_corrected_like_a_comment(database, lesson):
    question, phone = lesson.ask(MUDDIEST), lesson.phone()
    with clip("praise_lab").path.open("rb") as audio:
        phone.client.post(phone.submit_url, data={"audio": audio, "question": question})
    corrected, _ = lesson.answer(question, LOST, LIMITS)
    corrected.change(text=LIMITS)
    assert lesson.close()["state"] == "closing"

    work_off(database, Scripted(LIMITS))

    assert lesson.close()["received"] == 0
    assert counts(lesson, question) == {LIMITS: 3}
    assert (corrected["question"]["text"], corrected["delivery"]) == (MUDDIEST, "shown")


def test_a_withdrawal_or_retention_leaves_no_words_behind(database, browser_of, lesson):
    question, scale = lesson.ask(MUDDIEST), lesson.ask("难度？", "scale")
    gone, *others = lesson.answer(question, LOST, LIMITS, LIMITS, LIMITS)
    lesson.answer(scale, "１", "4", "5")
    lesson.close()
    assert len(counts(lesson, question)) == 2

    gone.withdraw()
    assert (lesson.results(question)["count"], counts(lesson, question)) == (3, {LIMITS: 3})
    assert LOST.encode() not in bytes_stored(database)
    others[0].withdraw()
    assert (lesson.results(question)["count"], counts(lesson, question)) == (0, {})

    pass_retention(database)
    assert LIMITS.encode() not in bytes_stored(database)
    assert stored(database, QuestionRow.tally) == {None}
    lesson.teacher = browser_of(lesson.course.staff)
    assert lesson.results(scale)["mean"] == 3.33


def test_an_answer_that_comes_back_from_the_school_is_counted_again(lesson):
    question = lesson.ask(MUDDIEST)
    moved, *_ = lesson.answer(question, LOST, LIMITS, LIMITS, LIMITS)
    lesson.close()

    for audience, count in (("school", 3), ("teacher", 4)):
        moved.change(audience=audience)
        assert lesson.results(question)["count"] == sum(counts(lesson, question).values()) == count
    moved.withdraw()
    assert counts(lesson, question) == {LIMITS: 3}


def test_whoever_printed_a_ticket_cannot_replace_its_holders_choice(app, database, browser_of):
    lesson = Course(app, database, browser_of, class_size=3).open_lesson(tickets="on")
    question = lesson.ask("听懂了吗？", "yes_no")
    tickets = lesson.teacher.page(f"{lesson.path}/tickets").select(".tickets b")
    paths = [f"/j/{lesson.code}?ticket={each.text}" for each in tickets]
    for phone in (Phone(app, path) for path in paths):
        phone.say("yes", question=question)
        phone.say("no", question=question)

    assert Phone(app, paths[0]).post("yes", question=question).status_code == 409
    lesson.close()
    assert counts(lesson, question) == {"yes": 0, "no": 3}
    assert stored(database, CommentRow.speaker) == {None}


def test_reopening_bares_no_single_answer_and_gives_no_second_choice(lesson):
    shown, unshown = lesson.ask("听懂了吗？", "yes_no"), lesson.ask("有趣吗？", "yes_no")
    phone = lesson.phone()
    for choice in ("no", "yes"):
        phone.say(choice, question=shown)
    lesson.answer(shown, "yes", "yes")
    lesson.answer(unshown, "yes", "no")
    lesson.close()
    lesson.reopen()

    assert phone.post("no", question=shown).status_code == 409
    (late,) = lesson.answer(shown, "no")
    lesson.answer(unshown, "no")
    lesson.close()

    assert (counts(lesson, shown), late["delivery"]) == ({"yes": 3, "no": 0}, "withheld")
    assert counts(lesson, unshown) == {"yes": 1, "no": 2}


def test_an_answer_to_a_removed_question_is_neither_lost_as_a_report_nor_graded(database, lesson):
    removed, kept = lesson.ask("打错的问题"), lesson.ask(MUDDIEST)
    lesson.answer(kept, LIMITS)
    assert lesson.call("DELETE", f"/questions/{kept}").status_code == 409
    assert lesson.call("DELETE", f"/questions/{removed}").status_code == 204

    late = lesson.answer(removed, FAST, REPORT)

    assert [each["delivery"] for each in late] == ["withheld", "school"]
    listed = lesson.phone().client.get(f"/api/v1/join/{lesson.code}").json["questions"]
    assert listed == [{"id": kept, "text": MUDDIEST, "kind": "open", "choices": []}]
    assert lesson.close()["received"] == 0
    assert lesson.call("DELETE").status_code == 409


def test_mistakes_are_refused_with_their_cause(course, lesson):
    for fields, cause in (
        ({"text": " \u200b"}, "Write the question"),
        ({"text": "问" * 201}, "at most 200"),
        ({"kind": "choice", "choices": ["甲", " "]}, "from 2 to 10"),
        ({"kind": "choice", "choices": ["Ａ", "a"]}, "the same"),
        ({"kind": "scale", "choices": ["低", "高"]}, "five labels"),
        ({"kind": "open", "choices": PACE}, "no choices"),
        ({"kind": "essay"}, "kind"),
    ):
        reply = lesson.call("POST", "/questions", **{"text": "问"} | fields)
        assert reply.status_code == 422
        assert cause in reply.json["message"]
    pace, phone = lesson.ask("节奏？", "choice", choices=PACE), lesson.phone()
    assert "太慢, 正好, 太快" in phone.post("还行", question=pace).json["message"]
    assert phone.say("正好", question=pace).change(text=REPORT).status_code == 409
    elsewhere = course.open_lesson(title="另一课").ask(MUDDIEST)
    assert phone.post(LIMITS, question=elsewhere).status_code == 404
    assert len({lesson.ask(f"问{number}") for number in (1, 2, 3, 4, 4)}) == 4
    assert lesson.call("POST", "/questions", text="第六问").status_code == 409


@pytest.mark.parametrize(
    "typed", ["甲\r\n乙\r\n丙\r\n", "甲、乙、丙", "甲，乙,丙", "甲/乙/丙", " 甲　乙 丙"]
)
def test_choices_may_be_typed_on_one_line(typed):
    assert typed_choices(typed) == ("甲", "乙", "丙")


def test_lettered_choices_on_one_line_keep_their_letters():
    assert typed_choices("A. 甲 B、乙，丙；C) 丁") == ("A. 甲", "B、乙，丙", "C) 丁")


def test_a_course_offers_its_own_questions_and_repeats_those_it_is_told_to(course, lesson):
    teacher = lesson.teacher
    teacher.submit(f"{lesson.path}/questions", text="哪题难？", kind="choice", choices="1/2、3/4")
    every_time = lesson.ask(MUDDIEST)
    teacher.submit(f"{lesson.path}/questions/{every_time}/repeat", repeats="")
    lesson.close()

    following = course.open_lesson()
    offers = teacher.page(f"{following.path}/projector").select(
        ".asking form:has([name=kind][value])"
    )
    assert len(offers) == 4
    tapped = [(each["name"], each["value"]) for each in offers[-1].select("input")][1:]

    assert tapped == [
        ("text", "哪题难？"),
        ("kind", "choice"),
        ("choice", "1/2"),
        ("choice", "3/4"),
    ]
    asked = teacher.get(f"/api/v1{following.path}/questions").json["questions"]
    assert [(each["text"], each["repeats"]) for each in asked] == [(MUDDIEST, True)]


def test_a_question_repeats_until_it_is_stopped_on_any_lessons_page(database, course, lesson):
    def asked_next():
        following = course.open_lesson(title=next(titles))
        listed = following.teacher.get(f"/api/v1{following.path}/questions").json["questions"]
        return following, [each["text"] for each in listed]

    titles, path = iter("二三四"), f"{lesson.path}/questions/{lesson.ask(MUDDIEST)}/repeat"
    unanswered, _ = asked_next()
    lesson.teacher.submit(path, repeats="")
    import_comments(database, course.path.rpartition("/")[2], [PRAISE] * 3)
    unanswered.call("DELETE")
    assert asked_next()[1] == [MUDDIEST]

    lesson.teacher.submit(path)
    assert asked_next()[1] == []


def test_the_slide_shows_only_groups_and_the_office_can_raise_an_answer(
    database, browser_of, course, lesson
):
    question = lesson.ask("=1+1<b>")
    lesson.answer(question, LIMITS, LIMITS, LIMITS, LOST)
    lesson.close()
    slide = lesson.teacher.page(f"{lesson.path}/questions/{question}/slide")
    assert [each.text for each in slide.select("h1, dt")] == ["=1+1<b>", LIMITS]

    officer = browser_of(add_staff(database, "li", "officer"))
    (alone,) = lesson.results(question)["results"][1]["answers"]
    with pytest.raises(Conflict):
        marks.mark_misread(database, course.staff, alone["id"], "positive")
    officer.submit(f"/comments/{alone['id']}/case")

    assert open_cases(database) == [[LOST]]
    book = load_workbook(io.BytesIO(lesson.teacher.get(f"{course.path}/course.xlsx").data))
    rows = book.get_sheet_by_name("教师提问").to_python()[1:]
    assert [row[1:] for row in rows] == [["=1+1<b>", LIMITS, 1]] * 3
