import io
import re

import pytest
from sqlalchemy import update

from kesheng.accounts import audit, audit_search
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.cases.handling import list_cases
from kesheng.courses.catalogue import course_named
from kesheng.feedback.limits import MAX_AUDIO_BYTES
from kesheng.learning import examples
from kesheng.store.analysis_schema import AnalysisRow, PartRow
from kesheng.tables.writing import workbook_bytes
from tests.analysis_helpers import (
    ADDRESS,
    DANGER,
    REPORT,
    csv,
    pass_days,
    predicted_example,
    responses,
    stored,
    survey,
    work_off,
)
from tests.service_helpers import COMPLAINT, add_staff, close_lesson, open_lesson, say


@pytest.fixture
def office(database, browser_of):
    return browser_of(add_staff(database, "officer", "officer"))


@pytest.fixture
def send(database):
    def send(browser, path, content=None, name="评教.csv", **fields):
        if content is not None:
            fields["file"] = io.BytesIO(content), name
        location = browser.submit(path, **fields).location
        work_off(database)
        return location

    return send


def test_a_course_page_says_where_the_questionnaire_disagrees(database, office, browser_of, send):
    teacher = add_staff(database, "王芳")
    lesson = open_lesson(database, "数学", staff=teacher)
    say(database, lesson, *[COMPLAINT] * 12)
    close_lesson(database, lesson.id)
    path = send(office, "/analyses/ratings", responses(("王芳", "数学"), ("<b>李明", "数学")))
    assert "<b>李明" in office.page(path).select_one(".rp").text
    assert ADDRESS not in office.get(f"{path}/report.html").text
    assert "<b>李明" in office.page(f"{path}/publishing").select_one("#missed").text
    other_term = office.submit(f"{path}/publishing", term="2020-2021-1").text
    assert "<option selected>2020-2021-1" in other_term  # it matches nothing, so the page is back

    office.submit(f"{path}/publishing")

    page = browser_of(teacher).page(f"/courses/{lesson.course_id}")
    assert "不一致" in page.select_one(".comparison").text
    assert "李明" not in browser_of(teacher).page(f"/courses/{lesson.course_id}/ratings").text
    logged = {entry.action for entry in audit_search.entries(database, COMMAND_LINE)}
    assert logged >= {audit.Action.UPLOAD_FILE, audit.Action.EXPORT_REPORT, audit.Action.SHARE}


def test_only_the_office_is_told_that_open_answers_are_checked(database, office, browser_of, send):
    root, teacher = add_staff(database, "root", "administrator"), add_staff(database, "王芳")
    course_id, browser = course_named(database, teacher, "数学"), browser_of(teacher)

    own = send(browser, f"/courses/{course_id}/analyses/ratings", csv(survey({}, REPORT)))
    path = send(office, "/analyses/ratings", csv(survey({}, DANGER)))

    assert "已检查开放题" in office.page(path).text
    for page in (own, f"{own}/report.html"):
        assert not re.search("开放题|个案|动手动脚", browser.page(page).text)
    cases = {case.entries[0].text: case.row for case in list_cases(database, root)[0]}
    assert cases.keys() == {REPORT, DANGER}
    assert (cases[REPORT].course_id, cases[REPORT].teacher_id) == (course_id, teacher.user_id)


def as_shown(page, **changes):
    """Return the address and the fields that a browser would send to have the file read again."""
    form = page.select_one("#reading form")
    fields = {
        each["name"]: each.get("value", "") for each in form.select("input:not([type=checkbox])")
    }
    for each in form.select("select"):
        fields[each["name"]] = (each.select_one("[selected]") or each.option)["value"]
    return form["action"], fields | changes


@pytest.fixture
def change(send):
    def change(browser, path, **changes):
        address, fields = as_shown(browser.page(path), **changes)
        return browser.page(send(browser, address, **fields))

    return change


def test_a_file_is_read_again_until_it_is_published(database, office, send, change):
    course_named(database, add_staff(database, "王芳"), "数学")
    path = send(office, "/analyses/ratings", responses(("王芳", "数学")), teacher="没有的列")
    assert "没有的列" in office.page(path).select_one("[role=alert]").text

    first = change(office, path, teacher="")
    assert "12" in first.select_one("#reading b").text
    assert "教学方法" in first.select_one(".rp").text
    assert "来自IP" not in first.select_one(".rp").text  # the account is not there twice
    second = change(office, path, **{"use-6": "left out"})
    assert "教学方法" not in second.select_one(".rp").text
    mistaken = change(office, path, **{"use-1": "group"})
    assert "来自IP" in mistaken.select_one("[role=alert]").text
    assert mistaken.select_one(".rp") == second.select_one(".rp")
    corrected = change(office, path, **{"use-1": ""})
    assert not corrected.select("[role=alert]")
    assert corrected.select_one(".rp") == second.select_one(".rp")
    office.submit(as_shown(first)[0])
    assert "重新读取" in office.notices()

    office.submit(f"{path}/publishing")

    office.submit(as_shown(corrected)[0])
    assert "重新上传" in office.notices()
    assert "重新上传" in office.page(path).select_one("#reading").text
    pass_days(database, 0)
    assert "upload" not in stored(database, PartRow.name)


def test_an_analysis_from_before_accounts_opens(database, office, send):
    path = send(office, "/analyses/ratings", responses(("王芳", "数学")))
    with database.writing() as session:
        session.execute(update(AnalysisRow).values(outcome={}, options={}, file_due_at=None))

    assert "王芳" in office.page(path).select_one(".rp").text


def test_questions_are_answered_one_by_one_without_the_file(office, send):
    text = responses(("王芳", "数学"), answers=("超赞", "凑合吧", "拉胯", "没想过")).decode(
        "gb18030"
    )
    rows = [line.split(",") for line in text.splitlines()]
    path = send(office, "/analyses/ratings", workbook_bytes({"甲": rows, "乙": rows}), items="4..6")
    offered = office.page(path).select("[type=radio]")
    assert [each["value"] for each in offered] == ["甲", "乙", "all"]
    assert "全部工作表" in offered[-1].parent.text

    send(office, f"{path}/answer", answer="乙")
    assert len(office.page(path).select("select[name=answer]")) == 4
    send(office, f"{path}/answer", answer=["超赞", "超赞"])
    assert "每个只用一次" in office.notices()
    send(office, f"{path}/answer", answer=["超赞", "凑合吧", "拉胯", ""])

    assert "拉胯" in office.page(path).select_one(".rp").text


@pytest.mark.parametrize(
    ("kind", "content", "fields", "said"),
    [
        ("ratings", b"", {}, "是空文件"),
        ("ratings", b"%PDF-1.7", {}, "不是表格"),
        ("ratings", b"PK\x03\x04 cut short", {}, "已损坏"),
        (
            "ratings",
            "很长的列名,".encode() * 90 + b"x\n" + b"1," * 90 + b"1",
            {"items": "无"},
            "没有",
        ),
        ("training", "视频时长,成绩\n1,2\n3,4".encode(), {"target": "成绩"}, "数据太少"),
    ],
    ids=["empty", "pdf", "damaged", "long message", "few students"],
)
def test_a_refusal_is_in_chinese_and_names_the_users_file(
    office, send, kind, content, fields, said
):
    path = send(office, f"/analyses/{kind}", content, "我的 文件.xlsx", **fields)

    alert = office.page(path).select_one("[role=alert]").text
    assert said in alert
    assert "我的 文件.xlsx" in alert


def test_english_names_a_setting_rather_than_an_option(office, send):
    path = send(office, "/analyses/ratings", responses(("王芳", "数学")), items="4", overall="4")

    assert "take it out of the “items” setting" in office.page(f"{path}?lang=en").text


@pytest.mark.parametrize("fields", [{"hidden": "abc"}, {"hidden": "999"}, {"pass_mark": "nan"}])
def test_a_bad_setting_is_refused_before_the_file_is_kept(office, send, fields):
    send(office, "/analyses/training", examples.LAST_TERM.read_bytes(), **fields)

    assert office.notices()
    assert not office.page("/analyses").select(".analyses li")


def test_only_the_office_may_send_a_large_file(database, office, browser_of):
    teacher = add_staff(database, "王芳")
    course_id, browser = course_named(database, teacher, "数学"), browser_of(teacher)
    large = bytes(MAX_AUDIO_BYTES + 2**20)

    browser.submit(f"/courses/{course_id}/analyses/ratings", file=(io.BytesIO(large), "a.csv"))
    reply = office.submit("/analyses/ratings", example="", file=(io.BytesIO(large), "a.csv"))

    assert "不能超过 20 MB" in browser.notices()
    assert reply.location.startswith("/analyses/")


def test_one_students_two_rows_are_asked_about(office, send, change):
    content = "学号,视频时长,成绩\nS1,10,45\nS2,20,70\nS1,30,80".encode()
    path = send(office, "/analyses/training", content, target="成绩")
    assert "只算第一次考试" in office.page(path).select_one("fieldset").text

    send(office, f"{path}/answer", answer="first")
    assert re.search(r"数据太少\D+2 ", office.page(path).text)
    assert re.search(r"数据太少\D+3 ", change(office, path, repeats="each").text)


def test_predictions_are_for_the_courses_teacher_alone(database, browser_of):
    teacher, root = (
        add_staff(database, "王芳"),
        browser_of(add_staff(database, "x", "administrator")),
    )
    analysis_id = predicted_example(database, teacher, course_named(database, teacher, "数学"))
    path, browser = f"/analyses/{analysis_id}", browser_of(teacher)

    at_risk, everyone = (browser.page(f"{path}/sheets{query}") for query in ("", "?everyone"))
    assert 0 < len(at_risk.select(".rp-section")) < len(everyone.select(".rp-section")) == 48
    for part in ("", "/live", "/report.html", "/report.xlsx", "/sheets"):
        assert (browser.get(path + part).status_code, root.get(path + part).status_code) == (
            200,
            403,
        )
    assert root.submit(f"{path}/delete").status_code == 403
    assert root.submit("/analyses/prediction", example="").status_code == 403
    assert not root.page("/analyses").select(".analyses li")


def test_leaving_out_a_stray_word_keeps_the_usual_scale(office, send):
    clean = responses(("王芳", "数学")) + "\n,王芳,数学,满意,满意,".encode("gb18030")
    paths = [send(office, "/analyses/ratings", clean + stray) for stray in (b"", b"???x")]

    send(office, f"{paths[1]}/answer", answer=["很满意", "满意", ""])

    assert len({office.page(path).select_one(".rp-figures").text for path in paths}) == 1
