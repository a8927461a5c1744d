import io

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.teaching.overview import overview
from tests.service_helpers import add_staff
from tests.timetable_helpers import imported


def test_an_officer_previews_the_schools_file_imports_it_once_and_undoes_it(database, browser_of):
    browser = browser_of(add_staff(database, "officer", "officer", "理学院"))
    rows = [f"课{number},王芳,001,理学院," for number in range(105)]
    rows += ["<b>语文</b>,李四,002,文学院,", "<b>物理</b>,,,理学院,很多"]
    file = io.BytesIO("\n".join(["课程名称,教师,工号,承担方,人数", *rows]).encode()), "课表.csv"

    def course_count():
        return len(overview(database, COMMAND_LINE, words="课10").courses)

    def lines(path, part):
        return [each.text for each in browser.page(path).select(f'[data-part="{part}"] tr')[1:]]

    def consent(path):
        agreed = browser.page(path).select_one("[type=hidden][name=agreed]")["value"]
        return lambda: browser.submit(f"{path}/timetable", agreed=agreed)

    path = browser.await_task(database, browser.submit("/office/courses", file=file))
    assert browser.page(path).select_one("[name=use-4] [selected]")["value"] == "left out"
    path = browser.await_task(
        database, browser.submit(f"{path}/columns", **{"use-4": "department"})
    )
    assert "文学院" in browser.page(path).select_one("#foreign").text
    assert "<b>物理</b>" in lines(path, "mistakes")[0]
    pages = (path, f"{path}?part=added&page=2", f"{path}?q=课104")
    assert [len(lines(each, "added")) for each in pages] == [8, 5, 1]

    outdated = consent(path)
    imported(database, "课程名称,教师,工号,学院\n课0,王芳,001,理学院")
    for _ in range(2):
        assert browser.page(browser.await_task(database, outdated())).select_one("#stale")
    assert course_count() == 0

    confirm = consent(path)
    confirm()
    path = browser.await_task(database, confirm())
    assert browser.get(confirm().location).location == path
    assert course_count() == 6
    assert len(browser.page("/office/timetables").select("#imports a")) == 2

    assert browser.await_task(database, browser.submit(f"{path}/undo")) == path
    assert not browser.page(path).select("form[action$=undo]")
    assert course_count() == 0
