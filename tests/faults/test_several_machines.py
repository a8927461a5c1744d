"""One server and two workers, on PostgreSQL, with each of them failing in turn."""

import http.client
import shutil
from contextlib import closing, suppress

import psutil
import pytest
import requests
from kesheng.samples import lecture
from sqlalchemy import func, select

from kesheng.lectures.uploads import ABANDONED_AFTER, CHUNK_BYTES
from kesheng.store.speech_schema import ChunkRow, RecordingRow
from kesheng.web.bodies import MAX_FORM_BYTES
from tests import servers
from tests.audio.recordings import encode, speech
from tests.faults.full_disk import fill_it_while_comments_wait, small_disk
from tests.faults.installation import AUDIO, Installation, all_counted_once, kill, needs_linux
from tests.service_helpers import PRAISE, open_lesson, read_score, waiting_jobs

pytestmark = needs_linux


@pytest.fixture(scope="module")
def postgres():
    with servers.Postgres() as own:
        yield own


@pytest.fixture(scope="module")
def disk():
    with small_disk() as folder:
        yield folder


@pytest.fixture(scope="module")
def installation(tmp_path_factory, disk, postgres):
    (disk / "tables").mkdir()
    if postgres.user:
        disk.chmod(0o755)
        shutil.chown(disk / "tables", postgres.user)
    postgres.execute(f"CREATE TABLESPACE small LOCATION '{disk / 'tables'}'")
    postgres.execute("CREATE DATABASE kesheng TABLESPACE small")
    urls = {"database_url": postgres.url("kesheng")}
    with Installation(tmp_path_factory.mktemp("machines"), **urls) as running:
        running.workers = running.start("worker"), running.start("worker")
        running.serve("--no-workers")
        yield running
        secrets = postgres.password, running.token, PRAISE, "Traceback"
        assert not any(secret in running.logs for secret in secrets), running.logs


@pytest.fixture
def students(installation):
    return installation.open_class()


def upload_lecture(installation, course_id):
    files = {"audio": lecture().path.read_bytes()}
    reply = installation.call("POST", f"/courses/{course_id}/lectures", files=files)
    return f"/lectures/{reply.json()['id']}"


def test_a_lecture_spreads_over_the_workers(installation, students):
    with installation.stalling() as await_stalled:
        path = upload_lecture(installation, students.lesson.course_id)
        machines = {psutil.Process(each).ppid() for each in await_stalled(2)}

    assert machines == {worker.pid for worker in installation.workers}
    installation.eventually(lambda: installation.call("GET", path).json()["status"] == "done")
    assert installation.call("GET", path).json()["gaps"] == 0


def test_comments_do_not_wait_while_every_machine_cuts_a_lecture(installation, students):
    (stall := installation.levers / "stall lectures").touch()
    lectures = f"/courses/{students.lesson.course_id}/lectures"
    for _ in installation.workers:
        installation.call("POST", lectures, files={"audio": AUDIO}).raise_for_status()
    installation.eventually(lambda: len(list(installation.levers.glob("cutting-*"))) == 2)

    students.speak(3)

    assert students.outcome() == all_counted_once(3)
    stall.unlink()
    installation.eventually(lambda: not waiting_jobs(installation.database))


def test_postgresql_crashes_and_comes_back(installation, students, postgres):
    with installation.stalling() as await_stalled:
        students.speak(4)
        await_stalled(2)
        postgres.stop()
    try:
        refusal = students.post(key="while it was down")
        with requests.Session() as browser:
            browser.trust_env = False
            page = browser.get(
                f"http://127.0.0.1:{installation.port}/j/{students.lesson.join_code}"
            )
    finally:
        postgres.start()

    assert (refusal.status_code, page.status_code) == (503, 503)
    assert int(refusal.headers["Retry-After"]) > 0
    assert str(postgres.port) not in refusal.text + page.text
    assert students.post(key="while it was down").status_code == 202
    assert students.outcome() == all_counted_once(5)


def test_the_disk_of_the_tables_fills(installation, disk):
    students = fill_it_while_comments_wait(installation, disk)

    assert students.outcome() == all_counted_once(len(students.receipts))
    assert "No space left" in installation.logs


def test_a_workers_machine_dies_in_mid_segment(installation, students):
    with installation.stalling() as await_stalled:
        students.speak(4)
        victim = psutil.Process(await_stalled(2)[0])
        victim.parent().kill()
        with suppress(psutil.NoSuchProcess):  # it may have followed its parent already
            victim.kill()

    assert students.outcome() == all_counted_once(4)


def test_the_server_dies_in_mid_upload_and_the_workers_go_on(installation, students):
    with (
        installation.stalling(),
        closing(http.client.HTTPConnection("127.0.0.1", installation.port)) as connection,
    ):
        students.speak(3)
        assert students.post(key="its answer was lost").status_code == 202
        whole = requests.Request("POST", "http://x", files={"audio": AUDIO}).prepare()
        half = whole.body[: len(whole.body) // 2]
        connection.request("POST", f"/api/v1{students.comments}", half, dict(whole.headers))
        kill(installation.server)

    installation.eventually(
        lambda: not read_score(installation.database, students.lesson.id).pending
    )
    installation.serve("--no-workers")
    for key in "its answer was lost", "it was cut short":
        assert students.post(key=key).status_code == 202
    assert students.outcome() == all_counted_once(5)


def padded_wav(padding_bytes):
    """Large, and yet quick to transcribe."""

    def chunk(name, content):
        return name + len(content).to_bytes(4, "little") + content

    return chunk(b"RIFF", encode(speech())[8:] + chunk(b"JUNK", bytes(padding_bytes)))


def test_the_server_dies_in_the_middle_of_a_lectures_upload(installation):
    def count(table):
        with installation.database.reading() as session:
            return session.scalar(select(func.count()).select_from(table))

    def statuses():
        return [each["status"] for each in installation.call("GET", lectures).json()["lectures"]]

    course_id = open_lesson(installation.database, "大学物理").course_id
    lectures = f"/courses/{course_id}/lectures"
    files = {"audio": padded_wav(MAX_FORM_BYTES)}  # too large to be gathered in memory
    whole = requests.Request("POST", "http://x", files=files).prepare()
    headers = {"Authorization": f"Bearer {installation.token}", **whole.headers}
    installation.eventually(lambda: count(RecordingRow) == 0)
    with closing(http.client.HTTPConnection("127.0.0.1", installation.port)) as connection:
        connection.request("POST", f"/api/v1{lectures}", whole.body[: 3 * CHUNK_BYTES], headers)
        installation.eventually(lambda: count(ChunkRow) == 2)
        kill(installation.server)
    installation.serve("--no-workers")

    assert (statuses(), waiting_jobs(installation.database), count(ChunkRow)) == ([], [], 2)
    with installation.database.writing() as session:
        session.scalars(select(RecordingRow)).one().expires_at -= ABANDONED_AFTER
    installation.eventually(lambda: count(RecordingRow) == count(ChunkRow) == 0)

    assert installation.call("POST", lectures, files=files).status_code == 202
    installation.eventually(lambda: statuses() != ["pending"])
    assert statuses() == ["done"]
