"""Files that commit 9e03de8 wrote open whole, with the same figures, and their jobs finish.

Only the command and HTTP are used, so these tests hold however the packages are arranged.
"""

import gzip
import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZipFile

import psycopg
import pytest
import requests
from bs4 import BeautifulSoup

from tests.servers import free_port
from tests.speech.tiny_sensevoice import put_sensevoice

HERE = Path(__file__).parent
KESHENG = sys.executable, "-m", "kesheng"
HEARD = "老师讲得很好，我很喜欢"
PATIENCE_S = 300


def recorded(name):
    return json.loads((HERE / f"{name}.json").read_text(encoding="utf-8"))


def environment(folder, **settings):
    # The files were made with the longest retention too, so they do not age.
    settings |= {"home": folder / "home", "reader": "naive-bayes", "retention_days": 36_500}
    settings |= {"hold_seconds": 3600}  # so that a hold outlasts a slow run
    variables = {name: value for name, value in os.environ.items() if "KESHENG" not in name}
    variables |= {f"KESHENG_{name.upper()}": str(value) for name, value in settings.items()}
    return variables | {"PYTHONUTF8": "1", "LOKY_MAX_CPU_COUNT": "1", "OMP_NUM_THREADS": "1"}


def run(variables, *arguments):
    command = [*KESHENG, *map(str, arguments)]
    result = subprocess.run(command, env=variables, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result.stdout


def as_then(now, then):
    """Return `now` without the fields that have been added since `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: as_then(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    return now


def texts(page, selector):
    return [each.text.strip() for each in page.select(selector)]


class School:
    """This is a running server, with the `facts` that 9e03de8 gave about its data."""

    def __init__(self, facts, process, port, log_path, has_audio):
        self.facts, self.has_audio = facts, has_audio
        self._process, self._url, self._log_path = process, f"http://127.0.0.1:{port}", log_path
        self._cookies = {}
        self.eventually(self._is_up)
        # These are read now, before any test adds to the open lessons.
        self.office_page = self.page("officer", "/office", term=facts["term"])
        self.scores = {name: self.score(lesson) for name, lesson in facts["lessons"].items()}

    def request(self, method, path, **options):
        with requests.Session() as http:
            http.trust_env = False
            return http.request(method, self._url + path, timeout=PATIENCE_S, **options)

    def api(self, path, method="GET"):
        headers = {"Authorization": f"Bearer {self.facts['token']}"}
        return self.request(method, f"/api/v1{path}", headers=headers)

    def score(self, lesson):
        return self.api(f"/lessons/{lesson['id']}/score").json()

    def close(self, lesson):
        assert self.api(f"/lessons/{lesson['id']}/close", "POST").ok
        self.eventually(lambda: self.score(lesson)["state"] == "closed")
        return self.score(lesson)

    def settled(self, path):
        self.eventually(lambda: self.api(path).json()["status"] != "pending")
        return self.api(path).json()

    def get(self, username, path, **query):
        if username not in self._cookies:
            self._cookies[username] = self._sign_in(username)
        query |= {"lang": "en"}
        cookies = self._cookies[username]
        return self.request("GET", path, params=query, cookies=cookies, allow_redirects=False)

    def page(self, username, path, **query):
        reply = self.get(username, path, **query)
        assert reply.status_code == 200, self._log()
        return BeautifulSoup(reply.text, "html.parser")

    def eventually(self, condition):
        deadline_s = time.monotonic() + PATIENCE_S
        while not condition():
            assert self._process.poll() is None, self._log()
            assert time.monotonic() < deadline_s, self._log()
            time.sleep(0.1)

    def _sign_in(self, username):
        form = self.request("GET", "/sign-in")
        token = BeautifulSoup(form.text, "html.parser").select_one("[name=csrf_token]")["value"]
        fields = {"username": username, "password": self.facts["password"], "csrf_token": token}
        return self.request(
            "POST", "/sign-in", data=fields, cookies=form.cookies, allow_redirects=False
        ).cookies

    def _is_up(self):
        with suppress(requests.ConnectionError):
            return self.request("GET", "/readyz").ok

    def _log(self):
        return self._log_path.read_text(encoding="utf-8")


@contextmanager
def serving(folder, facts, *, has_audio=True, **settings):
    port, log_path = free_port(), folder / "log"
    options = (
        ["--model", put_sensevoice(folder / "model", HEARD)] if has_audio else ["--no-workers"]
    )
    with log_path.open("wb") as log:
        process = subprocess.Popen(
            [*KESHENG, "serve", "--port", str(port), *options],
            env=environment(folder, **settings),
            stdout=log,
            stderr=log,
        )
    try:
        yield School(facts, process, port, log_path, has_audio)
    finally:
        process.terminate()
        try:
            process.wait(PATIENCE_S)
        finally:
            process.kill()
    assert "Traceback" not in log_path.read_text(encoding="utf-8")


@pytest.fixture(scope="module", params=["sqlite", "postgres", "backup"])
def school(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "sqlite":
        with ZipFile(HERE / "sqlite.zip") as archive:
            archive.extractall(folder / "home")
        server = serving(folder, recorded("sqlite"))
    elif request.param == "postgres":
        url = request.getfixturevalue("postgres").emptied_database()
        with psycopg.connect(url) as connection:
            connection.execute(gzip.decompress((HERE / "postgres.sql.gz").read_bytes()))
        server = serving(folder, recorded("postgres"), database_url=url)
    else:
        run(environment(folder), "restore", HERE / "backup.zip")
        server = serving(folder, recorded("sqlite"), has_audio=False)
    with server as running:
        yield running


def test_the_token_and_the_passwords_still_open_the_course(school):
    facts, course = school.facts, school.facts["course"]

    courses = school.api(f"/courses?term={facts['term']}").json()["courses"]
    assert as_then(courses, [course]) == [course]
    assert school.api(f"/courses/{course['id']}/vocabulary").json() == facts["vocabulary"]
    for username, name in facts["staff"].items():
        assert name in school.page(username, f"/courses/{course['id']}").text
    assert school.get("teacher", "/office").status_code == 403


def test_each_lesson_has_the_same_score(school):
    for name in ("first", "second", "imported", "open"):
        then = school.facts["lessons"][name]["score"]
        assert as_then(school.scores[name], then) == then


def test_closed_lessons_show_the_same_comments_and_digests(school):
    for name in ("first", "second", "imported"):
        lesson = school.facts["lessons"][name]
        page = school.page("teacher", f"/lessons/{lesson['id']}")
        for tag in page.select(".comments .tag"):
            tag.decompose()

        assert sorted(texts(page, ".comments li > p")) == lesson["comments"]
        assert set(texts(page, "q")) >= set(lesson["quotes"]) > set()


def test_each_receipt_says_the_same(school):
    lessons = school.facts["lessons"]
    for label, sent in [
        *lessons["first"]["receipts"].items(),
        *lessons["second"]["receipts"].items(),
    ]:
        reply, then = school.api(f"/receipts/{sent['receipt']}"), dict(sent["reply"])
        then.pop("help_contact", None)  # it is not stored, and is now given only for self-harm

        assert reply.status_code == (404 if label == "withdrawn" else 200)
        assert as_then(reply.json(), then) == then
    for text, sent in lessons["open"]["receipts"].items():  # these are read anew
        assert school.api(f"/receipts/{sent['receipt']}").json()["comment"]["text"] == text


def test_the_office_sees_the_same_term_and_the_same_cases(school):
    summary, page = school.facts["term_summary"], school.office_page

    assert texts(page, "#score") == [f"{summary['score']:.1f}"]
    beneath = page.select_one("#score").find_next("p").text + page.select_one("#coverage b").text
    figures = *summary["interval"], 100 * summary["response_rate"]
    assert re.findall(r"\d+", beneath) == [f"{figure:.0f}" for figure in figures]
    report, mark = school.facts[
        "cases"
    ]  # and until a handler is named, administrators read reports
    assert texts(school.page("administrator", "/office/cases"), "blockquote") == [report, mark]
    assert texts(school.page("officer", "/office/cases"), "blockquote") == [mark]


def test_an_open_lesson_goes_on_and_each_phone_still_has_one_vote(school):
    lesson, phones = school.facts["lessons"]["open"], school.facts["phones"]
    reply = school.request(
        "POST",
        f"/api/v1/join/{lesson['join_code']}/comments",
        json={"text": HEARD},
        cookies={"kesheng_respondent": phones[0]},
    )
    assert reply.status_code == 202

    score = school.close(lesson)

    assert score["received"] == score["count"] == len(lesson["receipts"]) + 1
    assert score["opinions"] == len(phones)


def test_spoken_comments_finish_from_every_stage_and_count_once(school):
    lesson = school.facts["lessons"]["spoken"]
    paths = {stage: f"/receipts/{sent['receipt']}" for stage, sent in lesson["receipts"].items()}

    replies = {stage: school.settled(path) for stage, path in paths.items()}

    if not school.has_audio:
        assert [reply["status"] for reply in replies.values()] == ["failed"] * 4
        return
    assert {stage: reply["comment"]["text"] for stage, reply in replies.items()} == {
        "uploaded": HEARD,
        "cut": HEARD,
        "half heard": school.facts["first_half"] + HEARD,
        "leased": HEARD,
    }
    assert [stage for stage, reply in replies.items() if reply["held"]] == ["uploaded"]
    assert school.request("PATCH", f"/api/v1{paths['uploaded']}", json={}).ok
    score = school.close(lesson)
    assert (score["received"], score["count"], score["pending"]) == (4, 4, 0)


def test_finished_and_failed_lectures_are_as_they_were(school):
    lectures = school.facts["lectures"]
    for then in (lectures["finished"], lectures["failed"]):
        assert as_then(school.api(f"/lectures/{then['id']}").json(), then) == then
    for extension, then in school.facts["transcripts"].items():
        path = f"/lectures/{lectures['finished']['id']}/transcript.{extension}"
        assert school.api(path).content.decode() == then


def test_waiting_lectures_finish_and_keep_what_was_heard(school):
    expected = {"unopened": HEARD, "half heard": school.facts["first_half"] + HEARD}
    for name, text in expected.items():
        path = f"/lectures/{school.facts['lectures'][name]['id']}"

        lecture = school.settled(path)

        if school.has_audio:
            assert (lecture["status"], lecture["gaps"]) == ("done", 0)
            assert "".join(school.api(f"{path}/transcript.txt").content.decode().split()) == text
        else:
            assert lecture["status"] == "failed"
            assert "backup" in lecture["failure"]


def test_a_published_questionnaire_and_a_failed_one_are_as_they_were(school):
    rating, failed = school.facts["rating"], school.facts["analyses"]["failed"]

    course = school.page("teacher", f"/courses/{school.facts['course']['id']}")

    assert texts(course, ".questionnaire .headline b") == [f"{rating['score']:.1f}"]
    page = school.page("officer", f"/analyses/{failed['id']}")
    assert texts(page, "[role=alert]") == failed["failure"]


@pytest.mark.parametrize("name", ["published", "running", "waiting"])
def test_every_analysis_of_the_questionnaire_comes_to_the_same_score(school, name):
    report = f"/analyses/{school.facts['analyses'][name]['id']}/report.html"

    school.eventually(lambda: school.get("officer", report).status_code == 200)

    rating = school.facts["rating"]
    rows = [texts(row, "td, th") for row in school.page("officer", report).select("tr")]
    assert any(
        f"{rating['score']:.1f}" in row and rating["teacher"] in "".join(row) for row in rows
    )


def test_an_old_lessons_figures_follow_a_withdrawal(school):
    lesson = school.facts["lessons"]["first"]
    sent = (each for each in lesson["receipts"].values() if not each["reply"]["referred"])
    complaint = next(each for each in sent if each["reply"]["comment"]["teaching"] == "negative")

    assert school.api(f"/receipts/{complaint['receipt']}", "DELETE").ok

    now, then = school.score(lesson), lesson["score"]
    assert (now["count"], now["opinions"]) == (then["count"] - 1, then["opinions"] - 1)
    assert now["approval"] == pytest.approx(then["approval"] * then["opinions"] / now["opinions"])


def test_the_backup_restores_to_postgresql_too(postgres, tmp_path):
    variables = environment(tmp_path, database_url=postgres.emptied_database())

    run(variables, "restore", HERE / "backup.zip")

    assert run(variables, "token", "list").split()[-2:] == ["api", "released"]


def test_the_early_warning_model_predicts_the_same(tmp_path):
    arguments = HERE / "students.csv", "--model-file", HERE / "warning_model.json", "--json"

    now = json.loads(run(environment(tmp_path), "predict", "run", *arguments))

    then = recorded("predictions")
    assert as_then(now, then) == then
