import pytest
from sqlalchemy import delete

from kesheng.feedback.standings import keep_standing
from kesheng.store.schema import CommentRow, LessonRow
from tests import scripted_readings as said
from tests.service_helpers import add_staff, close_lesson, open_lesson, reader, say
from tests.web.test_staff_pages import sheets

EVERY_KIND = [
    *(said.PRAISE, said.LEGIBLE_NOW, said.PRAISE_AND_WISH, said.MIXED, said.WISH, said.TOO_FAST),
    *(said.COLD_ROOM, said.EXAM_SCOPE, said.OTHER_QUESTION),
]


@pytest.fixture
def office(database, browser_of):
    return browser_of(add_staff(database, "officer", "officer"))


@pytest.fixture
def hold(database, monkeypatch):
    def hold(*comments):
        lesson = open_lesson(database)
        say(database, lesson, *said.texts(*comments))
        close_lesson(database, lesson.id)
        return f"/lessons/{lesson.id}", f"/courses/{lesson.course_id}"

    said.dictate(monkeypatch)
    return hold


def lesson_rows(browser, course):
    headings, *rows = sheets(browser.get(f"{course}/course.xlsx"))["课次"]
    return [dict(zip(headings, row, strict=True)) for row in rows]


def test_the_counts_beside_a_score_are_those_that_give_it(office, hold):
    lesson, course = hold(*EVERY_KIND)
    counts = {"好评": 2, "好评带建议": 1, "有褒有贬": 1, "只提建议": 1, "批评": 1}

    for path in (lesson, f"{lesson}/projector?reveal=1", course, f"{course}/report"):
        page = office.page(path)
        legend = [each.text.split() for each in page.select(".legend li")]
        assert {name: int(count) for name, count, *_ in legend} == counts
        approval = sum(int(count) * float(worth) for _, count, _, worth in legend) / 6
        assert page.select_one("#score").text == f"{30 + 70 * approval:.1f}"
        assert "另有 3 条留言没有评价教学" in page.text
    assert lesson_rows(office, course)[0].items() >= (counts | {"不计分的留言": 3}).items()


@pytest.mark.parametrize(("size", "is_graded"), [(9, False), (10, True)])
def test_only_a_firm_score_has_a_grade_and_no_page_has_a_hash(
    database, office, hold, size, is_graded
):
    lesson, course = hold(*[said.TOO_FAST] * size)

    for path in (
        *(lesson, f"{lesson}/projector?reveal=1", "/office"),
        *(course, f"{course}/report", f"{course}/lessons.csv"),
    ):
        shown = office.get(path).text
        assert ("不及格" in shown) == is_graded
        assert reader().version not in shown


def test_figures_stored_without_votes_keep_their_score_and_show_no_counts(database, office, hold):
    lesson, course = hold(said.PRAISE, said.MIXED, said.TOO_FAST, said.COLD_ROOM)
    with database.writing() as session:
        row = session.get_one(LessonRow, lesson.rpartition("/")[2])
        later_keys = "votes", "unscored", "lapses"
        row.snapshot = {key: each for key, each in row.snapshot.items() if key not in later_keys}
        keep_standing(session, row.course_id)
    hold(*[said.PRAISE] * 3)

    for path, score in [(lesson, "65.0"), (course, "82.5"), ("/office", "82.5")]:
        page = office.page(path)
        assert (page.select_one("#score").text, page.select(".legend")) == (score, [])
    assert office.get(f"/api/v1{lesson}/score").json["votes"] is None
    assert [row["好评"] for row in lesson_rows(office, course)] == ["", 3]


def test_an_improvement_reads_as_one_and_a_common_question_has_its_label(office, hold):
    lesson, course = hold(*EVERY_KIND)
    labels = {"“板书或课件看不清”已有改善", "考试范围"}

    for path in (lesson, f"{course}/report"):
        assert labels <= {each.text.split()[0] for each in office.page(path).select(".point h3")}
    points = sheets(office.get(f"{course}/course.xlsx"))["要点"]
    assert labels <= {row[2] for row in points}
    assert [row[2] for row in points if row[4] == said.OTHER_QUESTION.text] == [""]


def test_a_workbook_has_the_courses_score_and_advice_after_the_comments_are_erased(
    database, office, hold
):
    hold(said.PRAISE, said.PRAISE, said.TOO_FAST, said.COLD_ROOM, said.COLD_ROOM)
    _lesson, course = hold(said.PRAISE, said.TOO_FAST, said.TOO_FAST)
    with database.writing() as session:
        session.execute(delete(CommentRow))

    book = sheets(office.get(f"{course}/course.xlsx"))

    assert {row[0]: row[1] for row in book["课程总评"]}["得分"] == 65
    assert book["改进建议"][1:] == [["节奏与进度", 3, 2, reader().aspects["pace"].advice]]


def test_the_office_sees_each_report_by_name_and_a_lapse_on_its_overview(
    database, browser_of, office, hold
):
    _lesson, course = hold(*said.FLAGGED.values(), *[said.LATE] * 3)

    assert "迟到或早退 · 1 次课" in office.page("/office").text
    assert "迟到或早退：3 人提到" in office.page(course).text
    cases = browser_of(add_staff(database, "counsellor", "counsellor")).page("/office/cases")
    urgent = {each.text for each in cases.select(".urgent .tag:not([data-state])")}
    assert urgent == {"骚扰或欺凌", "歧视", "自伤风险", "违规违纪", "人身危险"}
