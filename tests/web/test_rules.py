from kesheng.accounts import audit, audit_search
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses.rules import Rules, read_rules, rules_of
from tests.service_helpers import add_staff


def test_the_office_sets_rules_that_teachers_read_and_earlier_terms_keep(database, browser_of):
    office = browser_of(add_staff(database, "officer", "officer"))
    refused = office.submit("/rules", weights="教学态度=20\n教学内容", trim_percent="5")
    assert refused.status_code == 422
    assert "教学态度=20\n教学内容</textarea>" in refused.text
    assert office.submit("/rules", trim_percent="50").status_code == 422

    for _ in range(2):
        office.submit("/rules", weights="态度，认真：20%\r\n内容=80", trim_percent="5", within="")

    assert read_rules(database) == Rules(
        weights={"态度，认真": 20, "内容": 80}, trim_percent=5, within=()
    )
    with database.reading() as session:
        assert rules_of(session, "2020-2021-1") == Rules()
    logged = audit_search.entries(database, COMMAND_LINE)
    changes = [each.subject_in_chinese for each in logged if each.action == audit.Action.SET_RULES]
    assert len(changes) == 3
    assert any(each.startswith("权重") and each.endswith("内容=80") for each in changes)
    assert any(each.endswith("0 → 5") for each in changes)
    page = browser_of(add_staff(database, "王芳")).page("/rules")
    assert "内容=80" in page.select_one("fieldset[disabled] textarea").text
    assert not page.select("main button")
