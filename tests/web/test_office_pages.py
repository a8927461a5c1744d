from kesheng.classroom.staff import overview, teaching
from tests.classroom_helpers import add_staff


def test_a_long_list_of_courses_is_paged_and_searched(campus, browser_of, monkeypatch):
    monkeypatch.setattr(overview, "COURSES_PER_PAGE", 2)
    for teacher, names in {"wang": ["代数1", "代数2", "代数3", "几何"], "li": ["代数4"]}.items():
        staff = add_staff(campus, teacher)
        for name in names:
            teaching.course_named(campus, staff, name)
    office = browser_of(add_staff(campus, "officer", "officer"))

    def pages_from(path):
        page = office.page(path)
        following = page.select_one("[rel=next]")
        listed = [link.text for link in page.select("#courses a")]
        return [listed, *(pages_from(following["href"]) if following else [])]

    assert pages_from("/office") == [["代数1", "代数2"], ["代数3", "代数4"], ["几何"]]
    assert pages_from("/office?q=代数 WANG") == [["代数1", "代数2"], ["代数3"]]
    assert pages_from("/office?page=99") == [["几何"]]
    assert pages_from("/office?q=物理&page=x") == [[]]
