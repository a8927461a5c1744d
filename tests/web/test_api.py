import io
import json
import logging
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from openapi_spec_validator import validate
from sqlalchemy import select

from kesheng.accounts.tokens import create_token, list_tokens, revoke_token
from kesheng.feedback import receipts
from kesheng.feedback.limits import MAX_AUDIO_BYTES
from kesheng.settings import Settings
from kesheng.store.speech_schema import RecordingRow
from tests.service_helpers import (
    COMPLAINT,
    PRAISE,
    app_of,
    bytes_on_disk,
    clip,
    silence,
    traces,
    work_off,
)


@pytest.fixture
def student(database):
    return app_of(database).test_client()


@pytest.fixture
def teacher(database, student):
    client = student.application.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {create_token(database, 'test')}"
    return client


@pytest.fixture
def lesson(teacher):
    response = teacher.post("/api/v1/lessons", json={"course": "高等数学", "title": "第一讲"})
    assert response.status_code == 201
    return response.json


@pytest.fixture
def comments_url(lesson):
    return f"/api/v1/join/{lesson['join_code']}/comments"


def upload(audio, **fields):
    return {"data": {"audio": (io.BytesIO(audio), "张三的录音.wav"), **fields}}


def assert_error(response, status, cause=""):
    assert response.status_code == status
    assert response.json.keys() == {"error", "message"}
    assert cause in response.json["message"]


def test_comments_become_a_score(student, teacher, lesson, comments_url):
    for text in (PRAISE, PRAISE, COMPLAINT):
        assert student.post(comments_url, json={"text": text}).status_code == 202

    live = teacher.get(f"/api/v1/lessons/{lesson['id']}/score").json
    final = teacher.post(f"/api/v1/lessons/{lesson['id']}/close").json

    assert (live["received"], live["count"], live["score"]) == (3, 0, None)
    assert final["sentiment"] == {"positive": 2, "negative": 1, "mixed": 0, "neutral": 0}
    assert final["interval"][0] < final["score"] < final["interval"][1]
    assert_error(student.post(comments_url, json={"text": PRAISE}), 409, "closed")


def test_a_receipt_reads_corrects_and_withdraws(student, comments_url):
    receipt = student.post(f"{comments_url}?hold=true", json={"text": PRAISE}).json["receipt"]
    url = f"/api/v1/receipts/{receipt}"

    held = student.get(url).json
    assert_error(student.patch(url, json={"txt": COMPLAINT}), 422, "txt")
    corrected = student.patch(url, json={"text": COMPLAINT}).json

    assert (held["status"], held["held"], held["comment"]["text"]) == ("done", True, PRAISE)
    assert (corrected["held"], corrected["comment"]["sentiment"]) == (False, "negative")
    assert student.delete(url).status_code == 204
    assert_error(student.get(url), 404)


def test_hold_may_come_with_the_body(student, comments_url):
    for body in (upload(silence(1), hold="true"), {"json": {"text": PRAISE, "hold": True}}):
        url = f"/api/v1/receipts/{student.post(comments_url, **body).json['receipt']}"
        assert student.get(url).json["held"]
        assert not student.patch(url, json={}).json["held"]


def test_the_respondent_cookie_shares_one_vote(student, teacher, lesson, comments_url):
    student.set_cookie("kesheng_respondent", "one-phone")
    for _ in range(6):
        student.post(comments_url, json={"text": PRAISE})

    assert teacher.post(f"/api/v1/lessons/{lesson['id']}/close").json["withheld"]


@pytest.mark.parametrize(
    "authorization", ["", "Bearer", "Bearer wrong", "Bearer a=b", "Basic YTpi"]
)
def test_results_need_a_token(student, lesson, authorization):
    for method, path in [
        ("POST", "/lessons"),
        ("GET", f"/lessons/{lesson['id']}/score"),
        ("POST", f"/lessons/{lesson['id']}/close"),
        ("POST", "/analyze"),
    ]:
        headers = {"Authorization": authorization}
        assert_error(student.open(f"/api/v1{path}", method=method, headers=headers), 401, "token")


def test_a_revoked_token_stops_working(database, teacher, lesson):
    revoke_token(database, list_tokens(database)[0].id)

    assert_error(teacher.get(f"/api/v1/lessons/{lesson['id']}/score"), 401)


def raw_json(body):
    return {"data": body, "content_type": "application/json"}


def test_bad_input_is_refused_with_its_cause_and_costs_nothing_else(
    student, teacher, lesson, comments_url
):
    student.post(comments_url, json={"text": "好" * 2000})
    student.post(comments_url, **upload(silence(180)))

    for body, status, cause in [
        ({}, 422, "Send one comment"),
        ({"json": {"text": " \n　"}}, 422, "empty"),
        ({"json": {"text": "\0\u200b"}}, 422, "empty"),
        ({"json": {"text": 5}}, 422, "text"),
        ({"json": ["好"]}, 422, "object"),
        ({"json": {"text": "好", "hold": "maybe"}}, 422, "hold"),
        ({"json": {"text": "好" * 2001}}, 413, "2,000 characters"),
        ({"json": {"text": "好" * 100_000}}, 413, "2,000 characters"),
        (raw_json('{"text": '), 400, "JSON"),
        (raw_json('{"text": "很好"}'.encode("gbk")), 400, "UTF-8"),
        (raw_json('{"text": "\\ud800"}'), 400, "JSON"),
        (raw_json("[" * 50_000), 400, "JSON"),
        (upload(b""), 422, "empty"),
        (upload(b"\x02#!SILK_V3" + bytes(99)), 422, "SILK"),
        (upload(b"not a recording" * 99), 422, "audio"),
        (upload(silence(1), text=PRAISE), 422, "Send one comment"),
        (upload(silence(185)), 413, "180 s"),
        (upload(bytes(MAX_AUDIO_BYTES + 1)), 413, "20 MB"),
        (upload(bytes(MAX_AUDIO_BYTES + 2**20)), 413, "20 MB"),
    ]:
        assert_error(student.post(comments_url, **body), status, cause)

    assert teacher.get(f"/api/v1/lessons/{lesson['id']}/score").json["received"] == 2


def test_other_errors_share_the_shape(student, teacher):
    assert_error(student.post("/api/v1/join/NOSUCH/comments", json={"text": PRAISE}), 404, "code")
    assert_error(teacher.get("/api/v1/lessons/nosuch/score"), 404, "lesson")
    assert_error(student.get("/nosuch"), 404)
    assert_error(student.put("/healthz"), 405)
    assert_error(teacher.post("/api/v1/lessons", json={"course": " "}), 422, "title")
    assert_error(teacher.post("/api/v1/lessons", json=[]), 422)


def test_a_full_queue_asks_for_a_retry_and_still_takes_text(database, comments_url):
    settings = Settings().model_copy(update={"max_waiting_recordings": 1})
    student = app_of(database, settings).test_client()
    student.post(comments_url, **upload(silence(1)))

    response = student.post(comments_url, **upload(silence(1)))

    assert_error(response, 503)
    assert int(response.headers["Retry-After"]) > 0
    assert student.post(comments_url, json={"text": PRAISE}).status_code == 202


def test_nothing_stored_names_the_student(database, student, comments_url):
    student.set_cookie("kesheng_respondent", "phone-of-zhang")
    receipt = student.post(
        comments_url,
        headers={"User-Agent": "Zhang's phone", "Idempotency-Key": "key-of-zhang"},
        environ_base={"REMOTE_ADDR": "192.0.2.77"},
        **upload(silence(1)),
    ).json["receipt"]

    on_disk = bytes_on_disk(Settings().home)

    assert "高等数学".encode() in on_disk
    for clue in ("张三", "zhang", "Zhang", "192.0.2.77", receipt):
        assert clue.encode() not in on_disk


def test_a_fault_is_logged_without_the_receipt(student, monkeypatch, caplog):
    monkeypatch.setattr(receipts, "read_receipt", lambda *_: 1 / 0)

    with caplog.at_level(logging.DEBUG):
        assert_error(student.get("/api/v1/receipts/very-secret"), 500)

    assert "ZeroDivisionError" in caplog.text
    assert "very-secret" not in caplog.text


def test_analyze_answers_like_the_command(teacher, run_cli, tmp_path):
    (tmp_path / "one.txt").write_text(COMPLAINT, encoding="utf-8")

    response = teacher.post("/api/v1/analyze", json={"text": COMPLAINT})

    assert response.json == json.loads(run_cli("analyze", tmp_path / "one.txt", "--json").stdout)


def test_analyze_keeps_nothing_of_a_recording(database, teacher, whisper):
    audio = clip("complaint_pace").path.read_bytes()

    with ThreadPoolExecutor() as pool:
        reply = pool.submit(teacher.post, "/api/v1/analyze", **upload(audio))
        while not wait([reply], timeout=0.05).done:
            work_off(database, whisper)

    assert "太快" in reply.result().json["comments"][0]["text"]
    with database.reading() as session:
        assert not session.scalars(select(RecordingRow)).all()
    on_disk = bytes_on_disk(Settings().home)
    assert "太快".encode() not in on_disk
    assert not traces(audio, on_disk)


def test_the_openapi_document_is_valid_and_has_every_route(student):
    spec = student.get("/openapi.json").json

    validate(spec)
    routes = {
        rule.rule.replace("<", "{").replace(">", "}")
        for rule in student.application.url_map.iter_rules()
        if not rule.endpoint.startswith(("pages.", "openapi.", "static"))
    }
    assert spec["paths"].keys() == routes - {"/metrics"}  # which is for Prometheus alone
