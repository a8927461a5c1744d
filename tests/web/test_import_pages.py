import io

import pytest
import xlsxwriter

from kesheng.accounts import tasks
from kesheng.store.schema import utc_now
from tests.service_helpers import add_staff, bytes_stored, open_cases, sweep

REPORT = "老师多次对女生动手动脚"
TABLE = f"序号,评价,其他\n1,讲得很清楚,板书\n2,老师很耐心,作业量\n3,收获很大,语速\n4,{REPORT},"


@pytest.fixture
def browser(database, browser_of):
    return browser_of(add_staff(database, "office", "officer"))


def bring(database, lesson, browser, content, name="评语.csv"):
    started = browser.submit(
        f"/courses/{lesson.course_id}/comments", file=(io.BytesIO(content), name)
    )
    return browser.await_task(database, started)


def action(browser, path, ending):
    return browser.page(path).select_one(f"form[action$={ending}]")["action"]


def test_an_import_is_read_again_with_other_uses_for_an_hour(database, lesson, browser, browser_of):
    def change(path, **uses):
        started = browser.submit(action(browser, path, "columns"), **uses)
        return browser.await_task(database, started)

    first = bring(database, lesson, browser, TABLE.encode())
    page = browser.page(first)
    assert [each["value"] for each in page.select("#columns [selected]")] == [
        *("left out", "comments", "left out")
    ]
    assert page.select_one("#score").text == "100.0"

    second = change(first, **{"use-2": "left out", "use-3": "to improve"})
    assert browser.page(second).select_one("#score").text == "0.0"
    third = change(second, **{"use-2": "comments", "use-3": "to improve"})
    assert "7 条留言" in browser.page(third).text
    assert [browser.get(each).status_code for each in (first, second)] == [404, 404]
    assert open_cases(database) == [[REPORT]]
    assert bring(database, lesson, browser, TABLE.encode()) == third
    assert "已经导入过" in browser.notices()

    again = action(browser, third, "columns")
    assert browser_of(add_staff(database, "root", "administrator")).submit(again).status_code == 404
    assert TABLE.encode() in bytes_stored(database)
    sweep(database, utc_now() + tasks.CHANGEABLE_FOR)
    assert TABLE.encode() not in bytes_stored(database)
    assert not browser.page(third).select("#columns")


def test_two_students_answers_are_no_group_and_undoing_erases_the_file(database, lesson, browser):
    table = "优点,不足\n板书,语速\n例子,作业量".encode()

    path = bring(database, lesson, browser, table)

    assert not browser.page(path).select("#score")
    assert "作业量" not in browser.page(path).text
    browser.submit(f"{path}/delete")
    assert table not in bytes_stored(database)


def test_the_page_asks_which_sheet_and_reads_hidden_rows_if_told_to(database, lesson, browser):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name in ("一班", "二班"):
            sheet = book.add_worksheet(name)
            sheet.write_column("A1", ["评价", *[f"{name}讲得很清楚"] * 4])
        sheet.set_row(2, options={"hidden": True})

    asking = bring(database, lesson, browser, file.getvalue(), "评语.xlsx")
    assert "--sheet" not in browser.page(asking).text
    answered = browser.submit(action(browser, asking, "answer"), answer="二班")
    path = browser.await_task(database, answered)
    assert "3 条留言" in browser.page(path).text

    changed = browser.submit(action(browser, path, "columns"), sheet="二班", hidden_rows="on")
    path = browser.await_task(database, changed)
    assert "4 条留言" in browser.page(path).text

    assert "全部工作表" in browser.page(path).select_one("[name=sheet] [value=all]").text
    changed = browser.submit(action(browser, path, "columns"), sheet="all")
    assert "7 条留言" in browser.page(browser.await_task(database, changed)).text


def test_bare_topics_under_questions_of_no_known_side_are_asked_about(database, lesson, browser):
    rows = [
        "你觉得老师哪里还差点意思,你觉得哪里印象最深",
        "板书,案例",
        "课堂互动,实验",
        "作业太多了,小组讨论很好",
    ]
    path = bring(database, lesson, browser, "\n".join(rows).encode())

    for answer in ("1=to improve", "2=liked"):
        assert browser.page(path).select_one(f"[name=answer][value='{answer}']")
        path = browser.await_task(
            database, browser.submit(action(browser, path, "answer"), answer=answer)
        )

    assert "有褒有贬 3" in " ".join(browser.page(path).select_one(".legend").text.split())


def test_a_teacher_is_not_offered_the_undoing_of_the_offices_import(database, course, browser):
    file = io.BytesIO(TABLE.encode()), "评语.csv"
    path = browser.await_task(database, browser.submit(f"{course.path}/comments", file=file))

    assert browser.page(path).select("form[action$=delete]")
    assert not course.teacher.page(path).select("form[action$=delete]")
