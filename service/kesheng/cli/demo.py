import socket
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import requests

import kesheng.samples as samples
from kesheng.classroom.campus import open_campus
from kesheng.classroom.lessons import LessonScore
from kesheng.classroom.tokens import create_token
from kesheng.cli.output import results
from kesheng.cli.report import print_comment, print_summary
from kesheng.cli.serve import DEFAULT_PORT, wait_until_stopped
from kesheng.cli.speech_model import model_option, prepare_model
from kesheng.errors import Unavailable
from kesheng.opinion.comment import Comment
from kesheng.settings import load_settings
from kesheng.web.server import listen, running_service

CLIP_TIMEOUT_S = 300
POLL_S = 0.2


@click.command()
@click.option("--once", is_flag=True, help="Exit when done, as it does without a terminal.")
@model_option
def command(once: bool, model: str | None) -> None:
    """Start the service, and send it the bundled clips as a class would."""
    settings = load_settings()
    model_folder = prepare_model(settings, model)
    # A throwaway data folder, so that no sample lesson or printed token reaches the real one.
    with TemporaryDirectory(prefix="kesheng-demo-", ignore_cleanup_errors=True) as home:
        settings = settings.model_copy(update={"home": Path(home), "tls_certificate": None})
        with (
            _listener() as listener,
            open_campus(settings) as campus,
            running_service(campus, model_folder, listener) as url,
        ):
            api = _Api(f"{url}/api/v1", create_token(campus, "demo"))
            _hold_a_lesson(api)
            if not once and sys.stdin.isatty() and sys.stdout.isatty():
                _invite(api)
                wait_until_stopped()


class _Api:
    def __init__(self, url: str, token: str) -> None:
        self.url, self.token = url, token

    def call(self, method: str, path: str, **body: Any) -> Any:
        with requests.Session() as session:
            session.trust_env = False  # a campus proxy cannot reach this machine's loopback
            headers = {"Authorization": f"Bearer {self.token}"}
            response = session.request(method, self.url + path, headers=headers, **body)
        if not response.ok:
            raise Unavailable(response.json()["message"])
        return response.json()


def _listener() -> socket.socket:
    try:
        return listen("127.0.0.1", DEFAULT_PORT)
    except Unavailable:
        return listen("127.0.0.1", 0)


def _hold_a_lesson(api: _Api) -> None:
    clips = samples.clips()
    lesson = api.call("POST", "/lessons", json={"course": "示例课程", "title": "第一讲"})
    results.print(f"Sending {len(clips)} synthetic spoken comments to {api.url}\n")
    comments_path = f"/join/{lesson['join_code']}/comments"
    receipts = [
        api.call("POST", comments_path, files={"audio": clip.path.read_bytes()})["receipt"]
        for clip in clips
    ]
    for receipt in receipts:
        print_comment(_await_comment(api, receipt))
    score = LessonScore.model_validate(api.call("POST", f"/lessons/{lesson['id']}/close"))
    if score.withheld:
        results.print(f"\n{score.withheld}")
    else:
        print_summary(score)


def _await_comment(api: _Api, receipt: str) -> Comment:
    deadline_s = time.monotonic() + CLIP_TIMEOUT_S
    while (reply := api.call("GET", f"/receipts/{receipt}"))["status"] == "pending":
        if time.monotonic() > deadline_s:
            break
        time.sleep(POLL_S)
    if reply["status"] != "done":
        raise Unavailable(f"A clip was not transcribed: its status is {reply['status']}.")
    return Comment.model_validate(reply["comment"])


def _invite(api: _Api) -> None:
    lesson = api.call("POST", "/lessons", json={"course": "示例课程", "title": "第二讲"})
    authorized_curl = f'curl -H "Authorization: Bearer {api.token}"'
    results.print(f"""
The service is still running, with a new lesson open. Ctrl-C stops it and erases its data.

Hear what it makes of a recording of yours:
  {authorized_curl} -F audio=@my.m4a {api.url}/analyze
Comment on the lesson, as a student:
  curl -F audio=@my.m4a {api.url}/join/{lesson["join_code"]}/comments
Read its score, as the teacher:
  {authorized_curl} {api.url}/lessons/{lesson["id"]}/score""")
