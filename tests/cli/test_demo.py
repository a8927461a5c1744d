import re
import subprocess
import sys

from kesheng.samples import clips, lecture

from kesheng.accounts.staff import COMMAND_LINE
from kesheng.cli.showcase import build_showcase
from kesheng.observations import reading
from kesheng.opinion.topics import FAULTS
from kesheng.settings import Settings
from kesheng.teaching import promises
from kesheng.teaching.overview import overview
from tests.service_helpers import app_of, work_off


def test_without_a_terminal_the_demo_scores_the_clips_and_exits(tmp_path, whisper_folder):
    demo = subprocess.run(
        [sys.executable, "-m", "kesheng", "demo"],
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        check=False,
    )

    assert demo.returncode == 0, demo.stderr
    sentiments = re.findall(r"^(\w+) +[+-]\d\.\d\d ", demo.stdout, re.MULTILINE)
    assert sentiments[: len(clips())] == [clip.sentiment for clip in clips()]
    assert FAULTS["too_fast"].advice_en in demo.stdout.partition("Next time")[2]
    assert "has got better" in demo.stdout
    assert re.search(r"Score 7\d\.\d .* grade 中等", demo.stdout)
    assert not Settings().home.exists()


def test_the_sample_school_has_two_terms_and_work_for_the_office(database, monkeypatch):
    monkeypatch.setenv("KESHENG_READER", "naive-bayes")
    showcase = build_showcase(database, Settings(), with_history=True)
    showcase.bring_files()
    work_off(database)

    (promise,) = promises.of_course(database, showcase.teacher, showcase.course_id)
    assert (promise.outcome.verdict, promise.outcome.yes) == ("better", 17)
    office = app_of(database).test_client()
    office.get(f"/sign-in/{showcase.office_link_token}")
    seen = overview(database, COMMAND_LINE)
    assert len(seen.scope.terms) == 2
    assert {bool(each.place) for each in seen.courses} == {True, False}
    waiting = office.get("/office/cases").text
    assert all(words in waiting for words in ("申诉", "整改", "座谈会记录"))
    assert "评教问卷（合成数据）" in office.get("/analyses").text
    assert office.get("/office/term-report").status_code == 200


def test_the_sample_supervisor_shares_an_observation_of_the_lecture(database):
    showcase = build_showcase(database, Settings(), with_history=False)
    showcase.observe_lecture()

    (unread,) = reading.unread(database, showcase.teacher)
    observation, recording, _ = reading.open_observation(database, showcase.teacher, unread.row.id)
    assert recording.size_bytes == lecture().path.stat().st_size
    assert observation.row.notes
    supervisor = app_of(database).test_client()
    supervisor.get(f"/sign-in/{showcase.supervisor_link_token}")
    assert f"/observations/{unread.row.id}" in supervisor.get("/observations").text
