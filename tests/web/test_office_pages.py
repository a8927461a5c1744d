from kesheng.cases import handling
from kesheng.courses.catalogue import course_named
from tests.service_helpers import ABUSE, HARASSMENT, add_staff, close_lesson, open_lesson, say


def test_a_long_list_of_courses_is_paged_and_searched(database, browser_of, monkeypatch):
    monkeypatch.setattr("kesheng.web.pages.office.LINES_PER_PAGE", 2)
    for teacher, names in {"wang": ["代数1", "代数2", "代数3", "几何"], "li": ["代数4"]}.items():
        staff = add_staff(database, teacher)
        for name in names:
            course_named(database, staff, name)
    office = browser_of(add_staff(database, "officer", "officer"))

    def pages_from(path):
        page = office.page(path)
        following = page.select_one("[rel=next]")
        listed = [link.text for link in page.select("#courses a")]
        return [listed, *(pages_from(following["href"]) if following else [])]

    assert pages_from("/office") == [["代数1", "代数2"], ["代数3", "代数4"], ["几何"]]
    assert pages_from("/office?q=代数 WANG") == [["代数1", "代数2"], ["代数3"]]
    assert pages_from("/office?page=99") == [["几何"]]
    assert pages_from("/office?q=物理&page=x") == [[]]


def test_cases_are_paged_with_the_urgent_first(database, browser_of, monkeypatch):
    monkeypatch.setattr(handling, "CASES_PER_PAGE", 2)
    lesson = open_lesson(database)
    say(database, lesson, *[ABUSE] * 4, HARASSMENT)
    close_lesson(database, lesson.id)
    office = browser_of(add_staff(database, "counsellor", "counsellor"))

    pages = [office.page("/office/cases")]
    while following := pages[-1].select_one("[rel=next]"):
        pages.append(office.page(following["href"]))

    quoted = [[quote.text for quote in page.select("blockquote")] for page in pages]
    assert quoted == [[HARASSMENT, ABUSE], [ABUSE, ABUSE], [ABUSE]]
    assert len({link["href"] for page in pages for link in page.select(".case a")}) == 5
