import io
import socket
from urllib.parse import quote

import pytest
from kesheng.samples import lecture as sample
from sqlalchemy import select

from kesheng.accounts.tokens import create_token
from kesheng.courses.catalogue import course_named
from kesheng.feedback.limits import MAX_AUDIO_BYTES
from kesheng.lectures import cutting, editing
from kesheng.lectures.limits import MAX_LECTURE_BYTES
from kesheng.settings import Settings
from kesheng.store.speech_schema import LectureRow, RecordingRow
from kesheng.text.glossary import MAX_HOTWORDS
from kesheng.web import bridge, server
from tests.audio.recordings import film, speech
from tests.service_helpers import (
    Scripted,
    add_staff,
    bytes_on_disk,
    clip,
    eventually,
    run_next,
    silence,
    upload_lecture,
    work_off,
)

SHORT = clip("complaint_pace").path.read_bytes()
FORM_TYPE = "multipart/form-data; boundary=b"
FORM_START = b'--b\r\nContent-Disposition: form-data; name="audio"; filename="a.wav"\r\n\r\n'


class Unread(io.BytesIO):
    def readinto(self, buffer):
        pytest.fail("The body was read.")

    read = readinto


@pytest.fixture
def teacher(database):
    return add_staff(database, "teacher")


@pytest.fixture
def course_id(database, teacher):
    return course_named(database, teacher, "高等数学")


@pytest.fixture
def browser(browser_of, teacher):
    return browser_of(teacher)


@pytest.fixture
def program(app, database):
    client = app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {create_token(database, 'test')}"
    return client


def test_the_track_with_speech_or_the_named_one_is_timed_as_a_player_plays_it(
    database, program, course_id, monkeypatch
):
    monkeypatch.setattr(cutting, "SPEECH_AHEAD_S", 1)  # so that cutting resumes after a gap
    monkeypatch.setattr(cutting, "BLOCKS_PER_STEP", 1)
    words = speech()[:16_000]
    video = film({0: 0 * words}, dict.fromkeys((5, 60, 30_000), words), {9: words})

    def upload(track):
        url = f"/api/v1/courses/{course_id}/lectures?track={track}"
        return program.post(url, data={"audio": (io.BytesIO(video), "课.mkv")})

    def starts_s(url):
        return [each["start"] for each in program.get(f"{url}/transcript.json").json["segments"]]

    assert upload("0").status_code == 422
    found, named, missing = (f"/api/v1/lectures/{upload(it).json['id']}" for it in ("", 3, 4))
    work_off(database, Scripted("好"))
    assert starts_s(found) == pytest.approx([4.5, 59.5, 29_999.5], abs=0.2)
    assert starts_s(named) == pytest.approx([8.5], abs=0.2)
    assert program.get(missing).json["failure"] == "There is no audio track 4: the file has 3."


def test_a_program_uploads_follows_searches_downloads_and_deletes(database, program):
    course = program.post("/api/v1/courses", json={"name": "高等数学"}).json
    assert program.get("/api/v1/courses").json == {"courses": [course]}
    course_url = f"/api/v1/courses/{course['id']}"
    reply = program.post(f"{course_url}/lectures", data={"audio": (io.BytesIO(SHORT), "第1讲.mp3")})
    assert (reply.status_code, reply.json["status"]) == (202, "pending")
    url = f"/api/v1/lectures/{reply.json['id']}"
    assert program.get(f"{url}/transcript.txt").status_code == 409

    work_off(database, Scripted("今天讲Taylor级数。"))

    assert program.get(f"{course_url}/lectures").json == {"lectures": [program.get(url).json]}
    for searched in (url, course_url):
        assert (
            program.get(f"{searched}/search?q=級數 ＴＡＹＬＯＲ").json["hits"][0]["title"]
            == "第1讲"
        )
        assert program.get(f"{searched}/search?q=级数 积分").json["hits"] == []
    for extension in ("txt", "srt", "vtt", "json"):
        file = program.get(f"{url}/transcript.{extension}")
        assert "Taylor级数" in file.text
        assert quote(f"第1讲.{extension}") in file.headers["Content-Disposition"]
    assert program.get(f"{url}/transcript.report.json").json["speaking_s"] > 1
    assert program.get(f"{url}/transcript.mp3").status_code == 404
    assert program.delete(url).status_code == 204
    assert program.get(url).status_code == 404
    assert b"Taylor" not in bytes_on_disk(Settings().home)


def test_a_browser_may_send_more_than_a_comment_holds(browser, course_id):
    audio = silence(MAX_AUDIO_BYTES / 15_000)

    reply = browser.post(
        f"/api/v1/courses/{course_id}/lectures",
        data={"audio": (io.BytesIO(audio), "a.wav"), "title": " 绪论 "},
        headers={"X-CSRFToken": browser.csrf_token()},
    )

    assert (reply.status_code, reply.json["title"]) == (202, "绪论")


def test_a_refusal_comes_before_the_body_is_read(app, database, browser, browser_of, course_id):
    def status(client, size_bytes=1000, with_csrf_token=True):
        return client.post(
            f"/api/v1/courses/{course_id}/lectures",
            content_type=FORM_TYPE,
            headers={"X-CSRFToken": client.csrf_token()} if with_csrf_token else {},
            environ_overrides={"wsgi.input": Unread(), "CONTENT_LENGTH": str(size_bytes)},
        ).status_code

    assert status(app.test_client()) == 401
    assert status(browser_of(add_staff(database, "other"))) == 403
    assert status(browser, with_csrf_token=False) == 400
    assert status(browser, MAX_LECTURE_BYTES + 2**20) == 413


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (FORM_START + b"\r\n--b--\r\n", "empty"),
        (FORM_START + b"cut short", "one whole recording"),
        (FORM_START + b"one\r\n" + FORM_START + b"two\r\n--b--\r\n", "one whole recording"),
        (FORM_START.replace(b"audio", b"file") + b"one\r\n--b--\r\n", '"audio"'),
    ],
)
def test_a_faulty_form_makes_no_lecture(program, course_id, body, cause):
    url = f"/api/v1/courses/{course_id}/lectures"

    reply = program.post(url, data=body, content_type=FORM_TYPE)

    assert reply.status_code == 422
    assert cause in reply.json["message"]
    assert program.get(url).json == {"lectures": []}


def test_a_sender_that_falls_silent_is_dropped_with_its_upload(database, course_id, monkeypatch):
    monkeypatch.setattr(bridge, "SILENT_SENDER_S", 2)
    head = (
        f"POST /api/v1/courses/{course_id}/lectures HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: Bearer {create_token(database, 'test')}\r\n"
        f"Content-Type: {FORM_TYPE}\r\nContent-Length: 99999999\r\n\r\n"
    )

    def recording_count():
        with database.reading() as session:
            return len(session.scalars(select(RecordingRow.id)).all())

    with (
        server.listen("127.0.0.1", 0) as listener,
        server.running_service(database, Settings(), None, listener),
        socket.create_connection(listener.getsockname(), timeout=60) as sender,
    ):
        sender.sendall(head.encode() + FORM_START + SHORT)
        assert eventually(recording_count)
        assert sender.recv(12) == b"HTTP/1.1 400"
        assert eventually(lambda: recording_count() == 0)


def test_the_report_and_each_search_hit_lead_to_their_passage(database, browser, course_id):
    lecture_id = upload_lecture(database, course_id, sample().path.read_bytes(), "<b>绪论</b>")
    assert browser.page(f"/lectures/{lecture_id}").select("#standing progress")
    work_off(database, Scripted("大家好。", "什么是矩阵？", "<i>矩阵</i>是数表。", "再见。"))

    page = browser.page(f"/lectures/{lecture_id}")
    hits = browser.page(f"/courses/{course_id}/lectures?q=矩阵").select(".hits li:has(mark) a")

    def leads_to(links):
        return [page.find(id=link["href"].partition("#")[2]).p.text for link in links]

    assert page.h1.text == "<b>绪论</b>"
    assert leads_to(page.select("#questions a")) == ["什么是矩阵？"]
    assert "开放式" in page.select_one("#questions li").text
    assert leads_to(page.select("#outline a")) == ["大家好。"]
    assert leads_to(page.select('#key-terms a[href^="#"]')) == leads_to(hits)
    assert leads_to(hits) == ["什么是矩阵？", "<i>矩阵</i>是数表。"]
    assert [browser.get(link["href"]).status_code for link in page.select("#downloads a")] == [
        200
    ] * 5


def test_corrections_reach_every_reader_overwrite_nobody_and_can_be_taken_back(
    database, program, course_id
):
    url = f"/api/v1/lectures/{upload_lecture(database, course_id, sample().path.read_bytes())}"
    run_next(database, Scripted("什么是矩证？", "矩证是数表，矩证有行。"), times=4)
    heard = program.get(f"{url}/passages").json

    def correct(index, text, was):
        start = program.get(f"{url}/passages").json["passages"][index]["start"]
        return program.patch(f"{url}/passages", json={"start": start, "text": text, "was": was})

    def texts():
        return program.get(f"{url}/transcript.txt").text.split()

    (offer,) = correct(0, "什么是矩阵？", "什么是矩证？").json["offers"]
    assert offer == {"wrong": "矩证", "right": "矩阵", "places": 2}
    assert correct(0, "什么是矩阵？", "什么是矩证？").status_code == 200  # sent twice
    assert correct(0, "什么是举证？", "什么是矩证？").status_code == 409
    assert correct(0, "长" * 1001, "什么是矩阵？").status_code == 422
    since = program.get(f"{url}/passages?since={heard['revision']}").json["passages"]
    assert [(each["text"], each["heard"]) for each in since] == [("什么是矩阵？", "什么是矩证？")]

    made, again = (program.post(f"{url}/replacements", json=offer).json for _ in range(2))
    assert made == again
    work_off(database, Scripted("再看矩证。", "嗯。"))
    assert texts()[:4] == ["什么是矩阵？", "矩阵是数表，矩阵有行。", "再看矩阵。", "嗯。"]
    assert program.get(f"{url}/passages").json["replacements"] == [made | {"places": 3}]
    assert len(program.get(f"{url}/search?q=矩阵").json["hits"]) == 3
    assert program.get(f"{url}/transcript.report.json").json["key_terms"][0]["term"] == "矩阵"

    correct(2, "再来看矩阵。", "再看矩阵。")
    correct(3, "", "嗯。")
    program.delete(f"{url}/replacements/{made['id']}")
    correct(0, None, "什么是矩阵？")
    assert texts()[:3] == ["什么是矩证？", "矩证是数表，矩证有行。", "再来看矩阵。"]
    assert all(each["text"] for each in program.get(f"{url}/transcript.json").json["segments"])
    assert program.get(f"{url}/passages").json["passages"][:2] == heard["passages"]
    program.delete(url)
    assert "矩阵".encode() not in bytes_on_disk(Settings().home)


def test_a_course_compares_the_lectures_in_sight_as_corrected(
    database, teacher, browser, program, course_id
):
    ids = [upload_lecture(database, course_id, SHORT, f"第{count}讲") for count in range(4)]
    work_off(database, Scripted(*["这是矩阵。"] * 4))

    def questions_on_page():
        rows = browser.page(f"/courses/{course_id}/lectures").select("#trend tbody tr")
        return [cell.text for row in rows for cell in row.select("td:nth-child(3)")]

    assert questions_on_page() == ["0"] * 3  # the last is left to the next request
    [line] = editing.changes_since(database, teacher, ids[1]).passages
    editing.correct_passage(database, teacher, ids[1], line.start, "这是矩阵吗", line.text)
    assert questions_on_page() == ["0", "1", "0", "0"]

    with database.writing() as session:
        hidden = session.get_one(LectureRow, ids[0])
        hidden.uploader_id, hidden.is_private = teacher.user_id, True
    trend = program.get(f"/api/v1/courses/{course_id}/lectures/trend").json["lectures"]
    assert [each["id"] for each in trend] == ids[1:]
    report = program.get(f"/api/v1/lectures/{ids[1]}/transcript.report.json").json
    assert trend[0]["measures"].items() <= report.items()


def test_a_failed_lecture_says_why_and_keeps_its_course_until_deleted(database, browser, course_id):
    lecture_id = upload_lecture(database, course_id, b"not audio" * 99)
    work_off(database, None)
    assert (
        "不是常见格式"
        in browser.page(f"/courses/{course_id}/lectures").select_one("#lectures").text
    )

    browser.submit(f"/courses/{course_id}/delete")
    assert "请先删除" in browser.notices()
    browser.submit(f"/lectures/{lecture_id}/delete")
    browser.submit(f"/courses/{course_id}/delete")

    assert browser.get(f"/courses/{course_id}").status_code == 404


def test_the_page_and_the_api_share_a_vocabulary_and_a_mistake_loses_nothing(
    browser, program, course_id
):
    url = f"/courses/{course_id}/vocabulary"
    browser.submit(url, terms="洛必达、泰勒\r\n柯西")
    refused = browser.submit(url, terms="黎曼\n" + "长" * 500)

    assert refused.status_code == 422
    assert "黎曼" in refused.text
    assert "太长" in refused.text
    assert program.get(f"/api/v1{url}").json == {"terms": ["洛必达", "泰勒", "柯西"]}
    added = program.post(f"/api/v1{url}", json={"terms": ["泰勒", "黎曼"]})
    assert added.json == {"terms": ["洛必达", "泰勒", "柯西", "黎曼"]}
    longest = [f"欧拉第{number}定理" for number in range(MAX_HOTWORDS)]
    program.put(f"/api/v1{url}", json={"terms": longest})
    assert browser.page(f"/courses/{course_id}/lectures").textarea.text.split() == longest
