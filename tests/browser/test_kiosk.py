import re

import pytest
from playwright.sync_api import expect

from kesheng.errors import NotFound
from kesheng.feedback import codes, limits
from tests.browser.students import AGREE, MUDDIEST, TYPING_ONLY, UPLOADS, ask, released
from tests.service_helpers import COMPLAINT, PRAISE, close_lesson, read_receipt, read_score

RECEIVED = "已收到，谢谢你"
EVERYTHING_ON_THE_PAGE = """() => document.body.innerHTML
  + [...document.querySelectorAll("input, textarea")].map((field) => field.value)"""


@pytest.fixture
def tablet(student, lesson):
    student.page.clock.install()
    student.page.goto(f"/kiosk/{lesson.join_code}?kiosk={codes.recent_kiosk_links(lesson)[0]}")
    return student


def send(tablet, text):
    with tablet.page.expect_response(UPLOADS) as reply:
        tablet.type(text)
    tablet.sees(RECEIVED)
    return reply.value.json()["receipt"]


def test_each_student_has_a_vote_and_consents_for_themselves(database, lesson, tablet):
    tablet.page.get_by_label("免提模式").check()
    for _ in range(6):
        tablet.tap(TYPING_ONLY)
        expect(tablet.page.locator(".record")).to_be_hidden()
        send(tablet, PRAISE)
        assert tablet.stored() == []
        tablet.tap("下一位同学")
    assert read_score(database, lesson.id).count == 3
    assert tablet.microphone_states() == []


def test_nothing_brings_back_the_words_of_a_student_who_walked_away(database, tablet):
    def check_the_next_turn():
        tablet.tap(AGREE)
        expect(tablet.school_only).not_to_be_checked()
        for keys in ["z"] * 3 + ["Shift+z"] * 3 + ["v"]:
            tablet.field.press(f"ControlOrMeta+{keys}")
            assert "zq" not in tablet.page.evaluate(EVERYTHING_ON_THE_PAGE)
        for command in ["undo"] * 3 + ["redo"] * 3:
            tablet.page.evaluate("(command) => document.execCommand(command)", command)
            assert "zq" not in tablet.page.evaluate(EVERYTHING_ON_THE_PAGE)
        assert tablet.notes() == tablet.stored() == []

    tablet.tap(AGREE)
    receipt = send(tablet, f"{PRAISE}zq")
    tablet.tap("修改")
    tablet.page.keyboard.type("zqzq")
    tablet.page.clock.fast_forward("01:00")
    tablet.wait_until(lambda: "DELETE" in [request.method for request in tablet.requests])
    tablet.wait_until(lambda: not tablet.stored())
    with pytest.raises(NotFound):
        read_receipt(database, receipt)
    check_the_next_turn()

    def walk_away_offline():
        tablet.context.set_offline(True)
        tablet.page.clock.fast_forward("01:00")

    def go_away_and_back():
        tablet.page.goto("/")
        tablet.page.go_back()

    for leave in (tablet.page.reload, go_away_and_back, walk_away_offline):
        tablet.school_only.check()
        tablet.field.press_sequentially("zqzq")
        for keys in ("a", "c", "x"):
            tablet.field.press(f"ControlOrMeta+{keys}")
        tablet.field.press("Backspace")
        tablet.field.press_sequentially("zq")
        leave()
        check_the_next_turn()

    tablet.leave_in_mid_recording()
    tablet.tap("下一位同学")
    check_the_next_turn()
    assert len(tablet.uploads()) == 1


def test_a_queued_comment_is_delivered_unseen_after_its_author_left(database, lesson, tablet):
    tablet.context.route(UPLOADS, lambda route: route.abort())
    tablet.tap(AGREE)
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


def test_a_kiosk_counts_what_was_refused_and_after_closing_speaks_only_to_the_school(
    database, lesson, tablet
):
    tablet.context.route(UPLOADS, lambda route: route.abort())
    for text in (COMPLAINT, "好" * (limits.MAX_TEXT_CHARACTERS + 1)):
        tablet.tap(AGREE)
        tablet.type(text)
        tablet.sees("还没发出去")
        tablet.tap("下一位同学")
    close_lesson(database, lesson.id)
    tablet.context.unroute_all(behavior="wait")
    tablet.page.clock.fast_forward("00:30")
    tablet.wait_until(lambda: not tablet.stored())
    tablet.page.clock.fast_forward("01:00")
    tablet.sees("反馈已结束")
    tablet.sees("没能送达的反馈： 1")

    tablet.tap(TYPING_ONLY)
    assert read_receipt(database, send(tablet, COMPLAINT)).delivery == "school"
    expect(tablet.card.get_by_role("link", name="12356")).to_have_attribute("href", "tel:12356")
    tablet.card.get_by_text("拍下回执", exact=True).click()
    picture = tablet.card.get_by_role("img")
    tablet.wait_until(lambda: picture.evaluate("(image) => image.naturalWidth"))


def test_hands_free_ends_at_a_pause_and_next_student_saves_an_open_correction(tablet):
    tablet.page.get_by_label("免提模式").check()
    tablet.tap(AGREE)

    def has_a_transcript():
        tablet.page.keyboard.press("Shift")  # or a slow recogniser would outlast the turn
        return tablet.button("修改").is_visible()

    tablet.wait_until(has_a_transcript)
    last_words = re.compile("全|都|听|懂")
    expect(tablet.card.locator("blockquote")).to_contain_text(last_words)
    assert tablet.microphone_states() == ["ended"]

    tablet.tap("修改")
    tablet.card.get_by_label("你想说的话").fill(PRAISE)

    def is_correction(reply):  # and not one of the editor's requests for more time
        return reply.request.method == "PATCH" and "text" in reply.request.post_data_json

    with tablet.page.expect_response(is_correction) as saved:
        tablet.tap("下一位同学")
    assert saved.value.json()["comment"]["text"] == PRAISE
    tablet.sees("谁能看到什么")


def test_only_a_pause_after_speech_ends_a_comment(student):
    sounds = {
        "a hum": [(-40, 5)],
        "a knock": [(-60, 1), (-5, 0.2), (-60, 5)],
        "breaths": [(-20, 2), (-60, 1.5), (-20, 2), (-60, 1.5)],
        "a knock, then a soft voice": [(-5, 0.2), (-30, 5)],
        "a pause in a noisy room": [(-35, 1), (-18, 2), (-35, 3)],
    }
    script = """async (levels) => {
      const { pauseDetector } = await import("/static/student/pause.js");
      return levels.some(pauseDetector(100));
    }"""

    def ends(stretches):
        levels_db = [level for level, seconds in stretches for _ in range(int(seconds * 10))]
        return student.page.evaluate(script, levels_db)

    student.page.goto("/")
    assert [name for name in sounds if ends(sounds[name])] == ["a pause in a noisy room"]


def test_each_student_answers_once_and_the_next_sees_nothing_of_it(database, lesson, tablet):
    enough = ask(database, lesson, "例题够吗？", "yes_no")
    ask(database, lesson, MUDDIEST)
    tablet.page.get_by_label("免提模式").check()
    tablet.page.clock.fast_forward("00:16")
    tablet.sees(enough.text)

    tablet.tap(AGREE, "打字")
    assert tablet.microphone_states() == []  # what was said would have been graded
    tablet.page.keyboard.insert_text("换元没跟上zq")
    tablet.tap("发送回答")
    tablet.sees(RECEIVED)
    expect(tablet.button("补充回答")).to_be_hidden()
    tablet.tap("是")
    tablet.sees("点别的可以改")
    tablet.context.route(UPLOADS, lambda route: route.abort())
    tablet.tap("否", "是", "否", "下一位同学", TYPING_ONLY)
    assert tablet.chosen() == []
    assert "zq" not in tablet.page.evaluate(EVERYTHING_ON_THE_PAGE)
    tablet.tap("是", "下一位同学", TYPING_ONLY, "是")

    tablet.context.unroute_all(behavior="wait")
    tablet.wait_until(lambda: tablet.page.clock.fast_forward(2000) or not tablet.stored())
    close_lesson(database, lesson.id)
    assert released(database, enough).counts == {"yes": 2, "no": 1}
    assert (read_score(database, lesson.id).received, tablet.notes()) == (0, [])
