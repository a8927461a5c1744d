from datetime import timedelta

from bs4 import BeautifulSoup

from kesheng.courses import catalogue, terms
from kesheng.store.schema import utc_now
from kesheng.teaching import course_report
from tests.service_helpers import add_staff
from tests.timetable_helpers import imported


def soup(response):
    return BeautifulSoup(response.text, "html.parser")


def send(browser, form, **typed):
    fields = {
        each["name"]: each.get("value", "") for each in form.select("input:not([type=checkbox])")
    }
    return browser.submit(form["action"], **fields | typed)


def titles(page):
    return [each.text for each in page.select(".course h2")]


def test_a_name_in_use_is_asked_about_and_a_double_click_is_not(database, course):
    teacher, adding = course.teacher, "form[action='/courses']"
    form = teacher.page("/courses").select_one(adding)
    first, second = (send(teacher, form, name="物理", class_size="30") for _click in range(2))
    assert (first.status_code, first.location) == (303, second.location)

    mistaken = soup(send(teacher, form, name="化学", class_size="5000"))
    assert ("2,000" in mistaken.text, mistaken.select_one("[name=name]")["value"]) == (True, "化学")
    asked = soup(
        send(teacher, teacher.page("/courses").select_one(adding), name="物理", class_size="80")
    )
    assert send(teacher, asked.select_one("#same form")).location == first.location
    assert send(teacher, asked.select_one("#another form"), section="2班").status_code == 303

    sizes = {it.title: it.class_size for it in catalogue.courses_in_sight(database, course.staff)}
    assert sizes == {"物理": 30, "物理 2班": 80, "高等数学": None}


def test_lessons_open_in_todays_term_and_pages_keep_the_chosen_one(
    database, browser_of, monkeypatch
):
    monkeypatch.setattr(course_report, "COURSES_PER_PAGE", 1)
    now, officer = terms.read_current_term(database), add_staff(database, "1001", "officer")
    year = terms.year_of(now)
    later = f"{year + 1}-{year + 2}-1"
    rows = (f"{term},{code},数学,王芳,1001" for term in (now, later) for code in ("M1", "M2"))
    imported(database, "\n".join(["学期,课程代码,课程名称,教师姓名,工号", *rows]))
    browser = browser_of(officer)
    assert browser.page("/courses").select(".course form")

    found = browser.page(f"/office?term={later}&q=1001+m2").select("#courses a")
    assert [each.text for each in found] == ["数学 M2"]
    listed = browser.page("/courses")
    assert (titles(listed), listed.select(".course form")) == (["数学 M1"], [])
    assert titles(browser.page(listed.select_one("[rel=next]")["href"])) == ["数学 M2"]
    assert titles(browser.page("/courses?q=M2")) == ["数学 M2"]
    assert not browser.page(found[0]["href"]).select("form[action$='/lessons']")
    browser.submit(f"{found[0]['href']}/lessons")
    assert later in browser.notices()
    headers = {"X-CSRFToken": browser.csrf_token()}
    opened = browser.post(
        "/api/v1/lessons", json={"course": "数学 M2", "title": "一"}, headers=headers
    ).json
    assert catalogue.find_course(database, officer, opened["course_id"]).term == now

    days = [str(utc_now().astimezone().date() - timedelta(days=back)) for back in (800, 3, 2, 1)]
    refused = browser.submit("/office/terms", **{later: days[0]})
    assert soup(refused).select_one(f"[name='{later}']")["value"] == days[0]
    dated = zip([*terms.terms_of(year)[:2], later], days[1:], strict=True)
    browser.submit("/office/terms", **dict(dated))
    assert "projector" in browser.submit(f"{found[0]['href']}/lessons").location


def test_a_colleague_is_found_by_a_number_that_lost_its_zeros(database, browser_of, course):
    colleague = browser_of(add_staff(database, "00124"))
    course.teacher.submit(f"{course.path}/corrections", form="share", colleague="124")
    assert titles(colleague.page("/courses")) == ["高等数学"]


def test_a_correction_with_a_mistake_comes_back_and_archiving_can_be_undone(database, course):
    teacher, path = course.teacher, f"{course.path}/corrections"

    def forms(browser):
        return [each["value"] for each in browser.page(path).select("[name=form]")]

    assert forms(teacher) == ["rename", "room", "share", "archive"]
    mistaken = soup(teacher.submit(path, form="share", colleague="<b>无此人"))
    assert (
        mistaken.select_one("[name=colleague]")["value"] in mistaken.select_one("[role=alert]").text
    )
    teacher.submit(path, form="archive")
    assert titles(teacher.page("/courses")) == []
    assert teacher.page("/courses").select_one("#archived a")["href"] == course.path
    teacher.submit(path, form="restore")
    assert titles(teacher.page("/courses")) == ["高等数学"]
