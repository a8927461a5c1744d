from sqlalchemy import select

from kesheng.store.schema import AuditRow
from tests.model_helpers import as_after_an_upgrade, hold
from tests.service_helpers import COMPLAINT, PRAISE, add_staff, work_off


def test_after_an_upgrade_the_ranks_stay_and_the_office_is_led_through_a_rereading(
    database, browser_of
):
    def ranks():
        rows = office.page("/office").select("#courses tr:has(td)")
        return {row.a.text: "1 / " in row.text for row in rows}

    def press_twice(label):
        page = office.page(office.page("/office").select_one("#model a")["href"])
        form = page.find("button", string=label).find_parent("form")
        assert not dean.page("/office/model").select("main form")
        fields = {each["name"]: each["value"] for each in form.select("input")}
        for _ in range(2):
            assert office.submit(form["action"], **fields).status_code == 303
        work_off(database)

    office, dean = (browser_of(add_staff(database, role, role)) for role in ("officer", "dean"))
    hold(database, "甲", *[PRAISE] * 9, COMPLAINT)
    as_after_an_upgrade(database)
    assert "can read no more lessons" in office.page("/office?lang=en").select_one("#model").text
    lesson, _ = hold(database, "乙", *[PRAISE] * 10)
    page = office.page(f"/lessons/{lesson.id}")
    assert (page.select_one("#score").text, bool(page.select("#waiting"))) == ("100.0", True)

    press_twice("Reread the term")
    assert "1 change their score" in office.page("/office/model").select_one("#preview").text
    assert ranks() == {"甲": True, "乙": False}
    press_twice("Switch to the new scores")

    assert ranks() == {"甲": False, "乙": True}
    assert not office.page("/office").select("#model")
    assert "reread by a newer model" in office.get(f"/courses/{lesson.course_id}").text
    with database.reading() as session:
        logged = session.scalars(select(AuditRow.action).where(AuditRow.subject.contains("old →")))
        assert sorted(logged) == ["had a term reread", "switched a term to another model"]
