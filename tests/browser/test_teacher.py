import pytest
from kesheng.samples import lecture
from playwright.sync_api import expect

from kesheng import ratings
from kesheng.courses.catalogue import course_named
from kesheng.observations import writing
from tests.service_helpers import Scripted, add_staff, run_next, sign_in_path, work_off

SAID = "今天我们讲极线的定义"
# The bar is gone as soon as the server answers.
NOTE_THE_BARS_VALUE = """() => new MutationObserver(([{ target }]) => (window.sent = target.value))
  .observe(document.querySelector("#upload"), { subtree: true, attributeFilter: ["value"] })"""


@pytest.fixture(scope="module")
def model_folder():
    """No worker runs. A test does its jobs, and so sees each stage for as long as it likes."""


@pytest.fixture
def page_of(database, new_student):
    def sign_in(staff):
        visitor = new_student(viewport={"width": 1280, "height": 800}, permissions=[])
        visitor.page.on(
            "console", lambda line: line.type == "error" and visitor.faults.append(line.text)
        )
        visitor.page.goto(sign_in_path(database, staff))
        return visitor.page

    return sign_in


def test_an_uploaded_lecture_shows_its_progress_and_then_its_transcript(database, page_of):
    teacher = add_staff(database, "teacher")
    page = page_of(teacher)
    page.goto(f"/courses/{course_named(database, teacher, '高等数学')}/lectures")
    page.evaluate(NOTE_THE_BARS_VALUE)
    audio = lecture().path.read_bytes()

    page.get_by_text("视频有多条音轨").click()
    page.get_by_label("要转写的音轨").select_option("1")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="上传录音或录像").click()
    with page.expect_request(lambda request: request.url.endswith("track=1")):
        chooser.value.set_files({"name": "第一讲.ogg", "mimeType": "audio/ogg", "buffer": audio})

    expect(page.locator("#lectures").get_by_role("progressbar", name="转写中")).to_be_visible()
    expect(page.locator("#upload li")).to_have_count(0)
    assert page.evaluate("sent") == 1
    run_next(database, times=2)
    with page.expect_popup() as opened:
        page.get_by_role("link", name="第一讲").click()
    page = opened.value
    expect(page.locator("[data-stage=pending] progress")).to_be_visible()
    expect(page.locator("audio")).to_be_visible()  # with the file that was uploaded
    lines = page.locator("#lines > li")

    run_next(database, Scripted(SAID))
    lines.get_by_role("button", name="修改").click()
    page.keyboard.insert_text("。")
    run_next(database, Scripted("极线是什么？"))
    expect(lines).to_have_count(2)
    expect(page.locator("textarea")).to_be_focused()
    expect(page.locator("textarea")).to_have_value(f"{SAID}。")
    page.locator("textarea").fill("今天我们讲极限的定义。")
    page.keyboard.press("Enter")
    expect(page.locator(".offer")).to_contain_text("1 处")
    page.get_by_role("button", name="全部替换").click()
    expect(lines.nth(1).locator("p")).to_have_text("极限是什么？")

    work_off(database, Scripted("再看极线。"))
    expect(page.locator("#downloads")).to_be_visible()
    expect(page.locator("progress")).to_have_count(0)
    lines.last.get_by_text("再看极限。").click()
    expect(lines.last).to_have_attribute("aria-current", "true")
    page.locator(".offer").get_by_role("button", name="撤销").click()
    expect(lines.last.locator("p")).to_have_text("再看极线。")


def test_an_uploaded_questionnaire_turns_into_its_report(database, page_of):
    page = page_of(add_staff(database, "officer", "officer"))
    page.goto("/analyses")

    page.locator("#ratings").get_by_label("Excel 或 CSV 文件").set_input_files(ratings.EXAMPLE)
    page.get_by_role("button", name="上传并分析").click()

    expect(page.get_by_role("link", name="下载 Excel")).to_be_visible()
    expect(page.locator(".rp")).to_contain_text("教师甲")
    expect(page.locator(".rp svg").first).to_be_visible()


def test_what_was_typed_outlives_a_refusal_and_another_form_but_not_its_own_saving(
    database, page_of
):
    teacher = add_staff(database, "typist")
    page = page_of(teacher)
    page.goto(f"/courses/{course_named(database, teacher, '线性代数')}")
    title, tickets = page.locator("[name=title]").first, page.locator("[name=tickets]")
    title.fill("行列式")
    tickets.check()

    page.get_by_role("button", name="开始反馈").click()  # with no class size for the tickets
    expect(page.locator("[data-flash=error]")).to_be_visible()
    page.locator("summary", has_text="班级人数").click()
    page.locator("[name=class_size]").fill("030")
    page.get_by_role("button", name="保存").click()

    expect(page.locator("[data-flash=message]")).to_be_visible()
    expect(title).to_have_value("行列式")
    expect(tickets).to_be_checked()
    expect(page.locator("[name=class_size]")).to_have_value("30")
    assert page.evaluate("sessionStorage.length") == 0


def test_a_supervisors_draft_and_half_written_note_outlive_a_reload(database, page_of):
    course_id = course_named(database, add_staff(database, "observed"), "概率论")
    supervisor = add_staff(database, "supervisor", "supervisor")
    page = page_of(supervisor)
    page.goto(f"/observations/{writing.begin(database, supervisor, course_id, '')}/edit")
    note = page.locator("[data-new-note] [name=text]")

    page.get_by_label("主要优点").fill("条理清楚")
    note.fill("复习导入")
    note.press("Enter")
    expect(page.locator(".notes p").first).to_have_text("复习导入")
    note.fill("提问后")
    expect(page.get_by_text("草稿已保存")).to_be_visible()
    page.reload()

    expect(page.get_by_label("主要优点")).to_have_value("条理清楚")
    expect(note).to_have_value("提问后")
