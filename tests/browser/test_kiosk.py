import re

import pytest
from playwright.sync_api import expect

from kesheng.feedback import codes
from tests.browser.students import UPLOADS
from tests.service_helpers import COMPLAINT, PRAISE, read_score

EVERYTHING_ON_THE_PAGE = """() => document.body.innerHTML
  + [...document.querySelectorAll("input, textarea")].map((field) => field.value)"""


@pytest.fixture
def tablet(student, lesson):
    student.page.clock.install()
    student.page.goto(f"/kiosk/{lesson.join_code}?kiosk={codes.recent_kiosk_links(lesson)[0]}")
    return student


def test_each_student_has_a_vote_and_leaves_nothing_behind(database, lesson, tablet):
    for _ in range(6):
        tablet.tap("我同意，开始")
        tablet.type(PRAISE)
        tablet.sees("已收到，谢谢你")
        assert tablet.stored() == []
        tablet.tap("下一位同学")
    assert read_score(database, lesson.id).count == 3

    tablet.tap("我同意，开始")
    tablet.page.get_by_label("也可以打字").press("ControlOrMeta+z")
    assert PRAISE not in tablet.page.evaluate(EVERYTHING_ON_THE_PAGE)


def test_the_screen_clears_itself_when_a_student_walks_away(tablet):
    tablet.tap("我同意，开始")
    tablet.type(PRAISE)
    tablet.sees("已收到，谢谢你")
    tablet.page.clock.fast_forward("01:00")
    tablet.tap("我同意，开始")
    tablet.page.get_by_label("也可以打字").press_sequentially(COMPLAINT)
    tablet.page.clock.fast_forward("01:00")
    tablet.tap("我同意，开始")
    for undo in ("ControlOrMeta+z", "ControlOrMeta+Shift+z"):
        tablet.page.get_by_label("也可以打字").press(undo)
        left = tablet.page.evaluate(EVERYTHING_ON_THE_PAGE)
        assert PRAISE not in left
        assert COMPLAINT[:3] not in left


def test_a_queued_comment_is_delivered_unseen_after_its_author_left(database, lesson, tablet):
    tablet.context.route(UPLOADS, lambda route: route.abort())
    tablet.tap("我同意，开始")
    tablet.type(COMPLAINT)
    tablet.sees("还没发出去")
    tablet.tap("下一位同学")
    tablet.page.goto("/my-comments")
    tablet.sees("没有保存反馈")
    tablet.page.go_back()
    tablet.sees("等待发送的反馈： 1")
    assert COMPLAINT not in tablet.page.evaluate(EVERYTHING_ON_THE_PAGE)

    tablet.context.unroute_all(behavior="wait")
    expect(tablet.page.locator("#queue")).to_be_hidden()
    assert read_score(database, lesson.id).received == 1
    assert tablet.stored() == []
    assert COMPLAINT not in tablet.page.evaluate(EVERYTHING_ON_THE_PAGE)


def test_hands_free_ends_at_a_pause_and_next_student_saves_an_open_correction(tablet):
    tablet.page.get_by_label("免提模式").check()
    tablet.tap("我同意，开始")

    def has_a_transcript():
        tablet.page.keyboard.press("Shift")  # or a slow recogniser would outlast the turn
        return tablet.button("修改").is_visible()

    tablet.wait_until(has_a_transcript)
    last_words = re.compile("全|都|听|懂")
    expect(tablet.card.locator("blockquote")).to_contain_text(last_words)
    assert tablet.microphone_states() == ["ended"]

    tablet.tap("修改")
    tablet.card.get_by_label("你想说的话").fill(PRAISE)
    with tablet.page.expect_response(lambda reply: reply.request.method == "PATCH") as saved:
        tablet.tap("下一位同学")
    assert saved.value.json()["comment"]["text"] == PRAISE
    tablet.sees("谁能看到什么")


@pytest.mark.parametrize(
    ("stretches", "ends"),
    [
        ([(-40, 5)], False),
        ([(-60, 1), (-5, 0.2), (-60, 5)], False),
        ([(-20, 2), (-60, 1.5), (-20, 2), (-60, 1.5)], False),
        ([(-5, 0.2), (-30, 5)], False),
        ([(-35, 1), (-18, 2), (-35, 3)], True),
    ],
    ids=["a hum", "a knock", "breaths", "a knock, then a soft voice", "a pause in a noisy room"],
)
def test_only_a_pause_after_speech_ends_a_comment(tablet, stretches, ends):
    levels_db = [level_db for level_db, seconds in stretches for _ in range(int(seconds * 10))]
    script = """async (levels) => {
      const { pauseDetector } = await import("/static/student/pause.js");
      return levels.some(pauseDetector(100));
    }"""
    assert tablet.page.evaluate(script, levels_db) is ends
