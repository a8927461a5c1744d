import io

from python_calamine import load_workbook

from kesheng.courses.catalogue import course_named
from kesheng.web.pages import office
from tests.service_helpers import (
    HARASSMENT,
    PRAISE,
    add_staff,
    close_lesson,
    open_lesson,
    say,
)


def test_files_have_all_that_the_pages_show_but_cases(database, browser_of, monkeypatch):
    def words(cells):
        return " ".join(cells).replace("—", "").split()

    def shown(heading, cell):
        formats = {"Score": ".1f", "Response rate": ".0%", "Lessons": ".0f"}
        return cell if isinstance(cell, str) else format(cell, formats[heading])

    monkeypatch.setattr(office, "LINES_PER_PAGE", 1)
    teacher = add_staff(database, "wang", department="理学院")
    course_named(database, add_staff(database, "li", department="文学院"), "诗经")
    for name, said in (("=1+1<b>", [PRAISE] * 10), ("物理", [HARASSMENT])):
        lesson = open_lesson(database, name, class_size=20, staff=teacher)
        say(database, lesson, *said)
        close_lesson(database, lesson.id)
    browser = browser_of(add_staff(database, "root", "administrator"))
    chosen = "department=理学院&lang=en"

    flagged, ranked = (
        words(browser.page(f"/office?{chosen}&page={n}").select("#courses tr")[1].stripped_strings)
        for n in (1, 2)
    )
    file = browser.get(f"/office/overview.xlsx?{chosen}").data
    report = browser.get(f"/office/term-report?{chosen}&download=html").text

    book = load_workbook(io.BytesIO(file))
    sheets = {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}
    rows = [words(map(shown, sheets["Courses"][0], row)) for row in sheets["Courses"]]
    assert flagged[:3] == ["物理", "1", "flagged"]
    assert rows[1:] == [ranked, flagged[:1] + flagged[3:]]
    assert [[row[0] for row in sheets[it][1:]] for it in ("Teachers", "Departments")] == [
        ["wang"],
        ["理学院"],
    ]
    assert "=1+1&lt;b&gt;" in report
    assert '<html lang="en">' in report
    assert not [it for it in ("诗经", "flagged", "src=", "href=") if it in report]
