"""What every student's page says of help and of the school, and a receipt's picture."""

import io
import re

import pytest
import segno

from kesheng.accounts.school import School
from kesheng.feedback import codes
from kesheng.settings import Settings
from kesheng.store import school_values
from kesheng.web.telephone import dialable
from tests.service_helpers import PRAISE, app_of, close_lesson, open_lesson, say


@pytest.mark.parametrize(
    ("text", "dialled"),
    [
        ("热线12356 010-82951332、400-161-9995", ["12356", "01082951332", "4001619995"]),
        ("（021）6598 1234，+86 138 0013 8000", ["02165981234", "+8613800138000"]),
        ("王老师 138-0013-8000 或１２３５５", ["13800138000", "12355"]),
        ("24小时 8:00-22:00，2026-2027 学年，110室，12345678@qq.com，x.cn/12345", []),
    ],
)
def test_only_telephone_numbers_become_links(text, dialled):
    assert re.findall(r'href="tel:(.*?)"', dialable(text)) == dialled


def test_every_page_offers_help_and_my_comments_and_consent_names_the_school(database):
    phone = app_of(database, Settings(help_contact="<i>心理中心 010-62780000")).test_client()
    lesson, closed = open_lesson(database), open_lesson(database)
    ticketed = open_lesson(database, class_size=5, with_tickets=True)
    close_lesson(database, closed.id)
    with database.writing() as session:
        school_values.save(session, School(name="<i>江城大学", contact="027-87540000"))

    consents = [f"/j/{lesson.join_code}", f"/j/{closed.join_code}/report"]
    for each in (lesson, closed):
        consents.append(f"/kiosk/{each.join_code}?kiosk={codes.recent_kiosk_links(each)[0]}")
    others = ["/", "/j/22222222", "/my-comments", "/phone-check"]
    for path in [*consents, *others, f"/j/{closed.join_code}", f"/j/{ticketed.join_code}"]:
        page = phone.get(path, follow_redirects=True).text
        assert '&lt;i&gt;心理中心 <a href="tel:01062780000">' in page.partition('id="help"')[2]
        assert 'my-comments">我的反馈' in page
        assert ("&lt;i&gt;江城大学" in page and "tel:02787540000" in page) == (path in consents)


def test_a_receipts_picture_is_its_link_and_is_not_cached(database):
    phone = app_of(database, Settings(public_url="https://ks.example.edu")).test_client()
    (receipt,) = say(database, open_lesson(database), PRAISE)
    drawn = io.BytesIO()
    link = f"https://ks.example.edu/my-comments#receipt={receipt}"
    segno.make_qr(link, error="m").save(drawn, kind="png", scale=10)

    reply = phone.get(f"/receipts/{receipt}/picture.png")
    assert (reply.data, reply.headers["Cache-Control"]) == (drawn.getvalue(), "no-store")
    assert phone.get("/receipts/anything/picture.png").status_code == 404
