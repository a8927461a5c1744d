"""A questionnaire from its template to its teachers' pages."""

from datetime import timedelta
from io import BytesIO
from pathlib import Path

import pytest

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.analyses import retention, sharing
from kesheng.courses import corrections, rules
from kesheng.courses.catalogue import add_course, course_named, save_vocabulary, set_class_size
from kesheng.errors import BadInput, Conflict, Forbidden
from kesheng.feedback import merging
from kesheng.feedback.joining import Visitor
from kesheng.ratings.forms import Filled
from kesheng.settings import Settings
from kesheng.store.analysis_schema import AnalysisRow
from kesheng.store.schema import UserRow, utc_now
from kesheng.store.survey_schema import PollRow, ResponseRow, SurveyRow
from kesheng.surveys import closing, drafts, opening, progress, responses
from kesheng.tables import table_in
from kesheng.worker.retention import NEVER
from tests import servers
from tests.analysis_helpers import stored
from tests.scripted_readings import FLAGGED, MIXED, PRAISE, WISH, dictate, reading
from tests.service_helpers import (
    Scripted,
    add_staff,
    bytes_stored,
    clip,
    open_cases,
    open_lesson,
    sweep,
    traces,
    work_off,
)
from tests.survey_helpers import Respondent, answers, open_survey

REPORT, INSULT = FLAGGED["harassment"].text, FLAGGED["abuse"].text
WITH_NUMBER = reading("很好，我的电话是13812345678", "praise")
TODAY = opening.today()


@pytest.fixture(autouse=True)
def readings(monkeypatch):
    dictate(monkeypatch, WITH_NUMBER)


@pytest.fixture
def officer(database):
    return add_staff(database, "officer", "officer")


@pytest.fixture
def wang(database):
    return add_staff(database, "wang", department="理学院")


def respond(database, poll, *given):
    for number, each in enumerate(given):
        responses.respond(database, Settings(), poll.id, Visitor(f"p{number}"), Filled(**each))


@servers.on_both_back_ends
def test_it_goes_from_a_template_to_each_teachers_own_page(
    app, database, browser_of, officer, wang
):
    namesake, li = (add_staff(database, name, department="理学院") for name in ("wang2", "li"))
    with database.writing() as session:
        session.get_one(UserRow, namesake.user_id).name = "wang"
    course_ids = [course_named(database, each, "高等数学") for each in (wang, namesake, li)]
    for course_id in course_ids:
        set_class_size(database, officer, course_id, 10)
    rules.save_rules(database, COMMAND_LINE, {"weights": ["态度=75\n内容=25"]})
    office, teacher = browser_of(officer), browser_of(wang)

    made = {office.submit("/surveys", source="lectures", key="k").location for _ in range(2)}
    (path,) = (each.removesuffix("/questions") for each in made)
    form = {"title": "期末评教", "scale": "好、中、差", "overall": "总评", "open_questions": "建议"}
    office.submit(f"{path}/questions", items="态度：<b>认真</b>\r\n\r\n内容：懂了80%", **form)
    assert office.page(f"{path}/preview").legend.text == "1. <b>认真</b>"
    for _ in range(2):
        office.submit(f"{path}/courses", department="理学院", first_day=TODAY, last_day=TODAY)
    own, other, small = (progress.open_polls(database, [each])[0] for each in course_ids)
    lesson = open_lesson(database, staff=wang)
    assert app.test_client().page(f"/j/{lesson.join_code}").find(href=f"/q/{own.id}")

    def send(poll, ratings, text=""):
        phone, given = Respondent(app, poll.id), answers(text=text) | {"ratings": ratings}
        assert [phone.send(given, 1).status_code for _ in range(2)] == [200, 200]

    for text in (PRAISE.text, WISH.text, WITH_NUMBER.text, REPORT, INSULT):
        send(own, [0, 2], text)
    for text in (MIXED.text, "", ""):
        send(other, [2, 0], text)
    send(small, [1, 1])
    assert open_cases(database) == [[f"【建议】{REPORT}"]]
    assert "5 / 10" in teacher.page("/courses").select_one(".open-poll").text
    assert "3 门课，9 份答卷 · 2 门课答卷不足" in office.page(path).text
    sheet = table_in(BytesIO(office.get(f"{path}/courses.xlsx").data), Path("a.xlsx"))
    links = dict(zip(sheet.values("链接"), sheet.values("还差"), strict=True))
    assert links[f"http://localhost/q/{small.id}"] == "4"
    office.submit(f"{path}/questions", items="别的", **form)
    assert "不能再改" in office.notices()

    office.submit(f"{path}/days", first_day=TODAY, last_day=TODAY + timedelta(days=2))
    sweep(database, utc_now() + timedelta(days=2))
    assert stored(database, SurveyRow.state) == {"open"}
    closing.apply_deadlines(database, utc_now() + timedelta(days=4), closed_by=NEVER)
    office, teacher = browser_of(officer), browser_of(wang)  # their sessions have run out
    assert Respondent(app, own.id).send(answers(), 1).status_code == 409
    assert stored(database, PollRow.secret_key) == {b""}
    work_off(database)
    analysis = office.page(path).select_one("a.primary")["href"]
    assert office.submit(f"{path}/close").location == analysis
    report = office.page(analysis).text
    assert "本系统回收的 8 份答卷" in report
    assert "有 1 门课的答卷少于 3 份" in report
    assert "答卷分为 2 类" in report
    plan = sharing.plan(database, officer, analysis.rpartition("/")[2])
    scores = {it.courses[0].id: it.group.result.score for it in plan.matches}
    assert scores == {own.course_id: 75, other.course_id: 25}

    office.submit(f"{analysis}/publishing")
    shown = teacher.page(f"/courses/{own.course_id}").text
    assert all(each in shown for each in ("75.0", PRAISE.text, WISH.text, "很好，我的电话"))
    assert not any(each in shown for each in (REPORT, INSULT, "13812345678"))
    assert MIXED.text not in office.page(f"/courses/{other.course_id}").text
    assert len(open_cases(database)) == 1

    closing.apply_deadlines(database, utc_now(), closed_by=utc_now())
    database.scrub()
    assert not stored(database, ResponseRow.id)
    assert b"13812345678" not in bytes_stored(database)


def test_a_ticket_is_one_response_which_only_its_phone_can_read_or_withdraw(
    app, database, officer, wang
):
    course_id = course_named(database, wang, "高等数学", 2)
    with pytest.raises(BadInput, match="class size from the office"):
        open_survey(database, officer, course_id, with_tickets=True)
    set_class_size(database, officer, course_id, 5)
    (poll,) = open_survey(database, officer, course_id, with_tickets=True)
    ticket = opening.tickets(database, officer, poll.id)[1][0]
    assert Respondent(app, poll.id, "ABCDEFGH").send(answers()).status_code == 403
    student, printer = Respondent(app, poll.id, ticket.lower()), Respondent(app, poll.id, ticket)

    assert student.send(answers(text=PRAISE.text, for_school=True)).json["is_report"]
    assert not student.send(answers(text=PRAISE.text)).json["is_report"]
    assert open_cases(database) == [[]]
    assert student.send(answers(text=FLAGGED["self_harm"].text)).json["help_contact"]
    ((words,),) = open_cases(database)
    assert words.endswith(FLAGGED["self_harm"].text)
    assert printer.send(answers()).status_code == 409
    assert "另一部手机" in printer.page().text
    printer.withdraw()
    student.path = f"/q/{poll.id}"  # as from the lesson's link
    assert FLAGGED["self_harm"].text in student.page().find(id="survey")["data-sent"]

    assert [student.withdraw().status_code for _ in range(2)] == [204, 204]
    assert stored(database, PollRow.received) == {0}
    assert open_cases(database) == [[]]
    assert FLAGGED["self_harm"].text.encode() not in bytes_stored(database)
    assert printer.send(answers()).status_code == 200


def test_what_does_not_fit_the_form_is_refused(app, database, officer, wang):
    (poll,) = open_survey(database, officer, course_named(database, wang, "高等数学"))
    phone = Respondent(app, poll.id)
    for change in (
        *({"ratings": each} for each in ([0] * 3, [0, 0, 0, 5], [0, 0, 0, -1], [0, 0, 0, None])),
        *({"overall": None}, {"overall": 5}, {"texts": []}, {"name": "x"}),
    ):
        assert phone.send(answers() | change).status_code == 422, change
    assert phone.send(answers(text="长" * 2001)).status_code == 413
    assert phone.send(answers(), revision=1).status_code == 409
    phone.client.delete_cookie("kesheng_respondent")
    assert phone.send(answers()).status_code == 403
    assert stored(database, PollRow.received) == {0}

    good = {"title": "问卷", "items": "态度\n内容", "scale": "好,中,差"}
    for change in (
        {"items": " "},
        {"items": "态度：一\n态度：二"},
        {"scale": "好,差"},
        {"title": ""},
    ):
        with pytest.raises(BadInput):
            drafts.edit(database, officer, poll.survey_id, good | change)
    yesterday = TODAY - timedelta(days=1)
    with pytest.raises(BadInput):
        opening.change_days(database, officer, poll.survey_id, opening.Days(yesterday, yesterday))


def test_a_spoken_answer_returns_to_its_phone_alone_and_leaves_nothing(
    app, database, officer, wang, monkeypatch
):
    course_id = course_named(database, wang, "高等数学")
    save_vocabulary(database, wang, course_id, "拉格朗日")
    dictate(monkeypatch, reading("拉格朗日没听懂"), reading("拉格郎日没听懂"))
    (poll,) = open_survey(database, officer, course_id)
    phone, other = (Respondent(app, poll.id).client for _ in range(2))
    path, audio = f"/api/v1/q/{poll.id}/recordings/1", clip("praise_clear").path.read_bytes()

    for _ in range(2):
        assert phone.put(path, data={"audio": (BytesIO(audio), "voice")}).status_code == 204
    work_off(database, Scripted("拉格郎日没听懂"))

    assert phone.get(path).json == {"status": "done", "text": "拉格朗日没听懂"}
    assert other.get(path).json["status"] == "missing"
    phone.delete(path)
    kept = bytes_stored(database)
    assert not traces(audio, kept)
    assert "没听懂".encode() not in kept


def test_a_teacher_cannot_shed_responses_and_a_merged_course_keeps_them(database, officer, wang):
    lecturer = add_staff(database, "lecturer", "officer", "理学院")
    first, second = (add_course(database, lecturer, "数学", it, None, "") for it in "12")
    poll, _ = open_survey(database, lecturer, first, second)
    respond(database, poll, answers(4), answers(3), answers(4))

    with pytest.raises(Forbidden):
        opening.remove_course(database, lecturer, poll.survey_id, poll.id)
    with pytest.raises(Forbidden):
        opening.tickets(database, lecturer, poll.id)
    with pytest.raises(Conflict):
        drafts.delete(database, lecturer, poll.survey_id)
    with pytest.raises(Conflict):
        corrections.delete_unused(database, lecturer, first)
    analysis_id = closing.close(database, lecturer, poll.survey_id)
    work_off(database)

    def reached():
        return {it.id for it in sharing.plan(database, officer, analysis_id).matches[0].courses}

    assert reached() == {first, second}
    merging.hand_over(database, officer, second, wang.username)
    assert reached() == {first}
    merging.merge(database, lecturer, first, third := course_named(database, lecturer, "代数"))
    assert reached() == {third}


def test_a_teacher_cannot_delete_a_course_to_be_rid_of_its_questionnaire(database, officer, wang):
    open_survey(database, officer, course_id := course_named(database, wang, "高等数学"))

    with pytest.raises(Conflict):
        corrections.delete_unused(database, wang, course_id)
    corrections.delete_unused(database, officer, course_id)


def test_analysing_again_after_a_renaming_gives_nothing_to_subtract(database, officer, wang):
    large, lone = (course_named(database, wang, name) for name in ("数学", "代数"))
    polls = open_survey(database, officer, large, lone)
    respond(database, polls[0], *[answers(0)] * 3)
    respond(database, polls[1], answers(4))

    def scores():
        analysis_id = closing.close(database, officer, polls[0].survey_id)
        work_off(database)
        matches = sharing.plan(database, officer, analysis_id).matches
        with database.writing() as session:
            retention.discard(session, session.get_one(AnalysisRow, analysis_id))
        return [each.group.result.score for each in matches]

    assert scores() == [100]
    corrections.rename(database, officer, lone, "数学", "2班", "")
    assert scores() == [100]


def test_a_mistyped_setting_erases_no_responses_and_a_late_analysis_keeps_none_longer(
    database, officer, wang
):
    (poll,) = open_survey(database, officer, course_named(database, wang, "高等数学"))
    respond(database, poll, *[answers()] * 11)
    closing.close(database, officer, poll.survey_id)
    with database.writing() as session:
        session.get_one(SurveyRow, poll.survey_id).closes_at -= timedelta(days=30)

    sweep(database, settings=Settings(retention_days=3))

    assert len(stored(database, ResponseRow.id)) == 11
    work_off(database)
    (closed_at,) = stored(database, SurveyRow.closes_at)
    assert stored(database, AnalysisRow.due_at) == {closed_at + timedelta(days=365)}


def test_too_few_responses_show_the_office_nothing(database, browser_of, officer, wang):
    (poll,) = open_survey(database, officer, course_named(database, wang, "高等数学"))
    respond(database, poll, answers(4), answers(4))
    office = browser_of(officer)

    analysis = office.submit(f"/surveys/{poll.survey_id}/close").location
    work_off(database)

    assert "没有一门课达到 3 份" in office.page(analysis).text
    assert office.get(f"{analysis}/report.xlsx").status_code == 404
    with pytest.raises(Conflict):
        responses.withdraw(database, poll.id, Visitor("p0"))
