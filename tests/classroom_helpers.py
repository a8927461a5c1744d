"""Comments to send, and ways to look at what the service did with them."""

import io
import subprocess
import sys
import time
import wave
from datetime import UTC, datetime

from kesheng.samples import clips
from sqlalchemy import select, update

from kesheng.classroom.intake import Submission, submit
from kesheng.classroom.lectures import library
from kesheng.classroom.pipeline.jobs import run_leased
from kesheng.classroom.pipeline.leases import take_next_lease
from kesheng.classroom.staff import teaching, tokens, users
from kesheng.classroom.staff.access import COMMAND_LINE, Staff
from kesheng.speech.recognizer import Utterance
from kesheng.store import job_queries
from kesheng.store.schema import JobKind, JobRow, Purpose, Role, Row, UserRow, utc_now

PRAISE = "老师讲得很好，我很喜欢"
COMPLAINT = "讲得太差了，完全听不懂"
HARASSMENT = "老师对我动手动脚，我很害怕"
ABUSE = "老师就是个傻逼，讲得太差了"
QUESTION = "请问下次课是几点？"
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


def clip(stem):
    return next(clip for clip in clips() if clip.path.stem == stem)


def silence(seconds, rate_hz=8000):
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, rate_hz, 0, "NONE", ""))
        wav.writeframes(bytes(2 * int(seconds * rate_hz)))
    return file.getvalue()


class Scripted:
    """A recogniser that says these texts in turn, and then the last again. One may be an error."""

    def __init__(self, *texts):
        self.texts = list(texts)

    def transcribe(self, samples):
        text = self.texts.pop(0) if len(self.texts) > 1 else self.texts[0]
        if isinstance(text, BaseException):
            raise text
        return Utterance(text)


def upload_lecture(campus, course_id, audio, title="第一讲"):
    def receive(upload):
        upload.write(audio)
        return title

    return library.upload_lecture(campus, COMMAND_LINE, course_id, receive).id


def lapse_leases(campus):
    with campus.database.writing() as session:
        session.execute(update(JobRow).where(JobRow.free_at > utc_now()).values(free_at=LONG_AGO))


def free_jobs(campus):
    """In the order in which they would run."""
    with campus.database.reading() as session:
        jobs = session.scalars(select(JobRow).where(JobRow.free_at <= utc_now()))
        return sorted(jobs, key=job_queries.place_in_line)


def run_next(campus, recognizer=None, times=1):
    for _ in range(times):
        if leased := take_next_lease(campus, list(JobKind)):
            run_leased(campus, recognizer, leased)


def work_off(campus, recognizer):
    """Do in this process what a worker would."""
    while free_jobs(campus):
        run_next(campus, recognizer)


def bytes_on_disk(home):
    """Copied by another process: closing a file here would drop SQLite's locks on it."""
    script = "import sys\nfor f in sys.argv[1:]: sys.stdout.buffer.write(open(f, 'rb').read())"
    files = [path for path in home.rglob("*") if path.is_file()]
    return subprocess.check_output([sys.executable, "-c", script, *files])


def bytes_stored(campus):
    """All of SQLite's files, or what can be read from PostgreSQL, whose files keep more."""
    if not campus.settings.database_url:
        return bytes_on_disk(campus.settings.home)
    with campus.database.reading() as session:
        rows = [
            row for table in Row.metadata.sorted_tables for row in session.execute(select(table))
        ]
    cells = (cell for row in rows for cell in row)
    return b"".join(cell if isinstance(cell, bytes) else str(cell).encode() for cell in cells)


def traces(data, haystack):
    """How many scattered pieces of `data` are in `haystack`. Pages split it, so not all will be."""
    pieces = (data[start : start + 48] for start in range(1000, len(data) - 48, 997))
    return sum(piece in haystack for piece in pieces if len(set(piece)) > 16)


def open_lesson(
    campus, course="高等数学", title="", class_size=None, staff=COMMAND_LINE, **options
):
    course_id = teaching.course_named(campus, staff, course, class_size)
    return teaching.open_lesson(campus, staff, course_id, title, **options)


def read_score(campus, lesson_id):
    return teaching.read_score(campus, COMMAND_LINE, lesson_id)


def close_lesson(campus, lesson_id):
    return teaching.close_lesson(campus, COMMAND_LINE, lesson_id)


def say(campus, lesson, *texts):
    return [submit(campus, lesson.id, Submission(text)) for text in texts]


def add_staff(campus, username, role="teacher", department=""):
    user = users.add_user(campus, COMMAND_LINE, username, username, Role(role), department).user
    return Staff.of(user)


def sign_in_path(campus, staff):
    with campus.database.writing() as session:
        user = session.get_one(UserRow, staff.user_id)
        return f"/sign-in/{tokens.issue(session, Purpose.SIGN_IN_LINK, user)}"


def eventually(condition, explain=str):
    deadline_s = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline_s, explain()
        time.sleep(0.1)
    return result
