"""Comments to send, and ways to look at what the service did with them."""

import io
import subprocess
import sys
import threading
import time
from contextlib import closing
from datetime import timedelta
from functools import partial

import numpy as np
import soundfile
from kesheng.samples import clips
from sqlalchemy import select

from kesheng import jobs
from kesheng.accounts import tasks, tokens, users
from kesheng.accounts.staff import COMMAND_LINE, Staff
from kesheng.cases import handling
from kesheng.courses.catalogue import course_named
from kesheng.errors import BadInput, Unavailable
from kesheng.feedback import closing as lesson_closing
from kesheng.feedback import comments, imports, intake, lessons, receipts, rereading, rulings
from kesheng.feedback.audio_check import AudioChecker
from kesheng.feedback.intake import Submission
from kesheng.lectures import library
from kesheng.observations import notes, writing
from kesheng.observations.form import ObservationForm
from kesheng.processes import in_background
from kesheng.school_model.files import reader_in_use
from kesheng.settings import Settings
from kesheng.speech.recognizer import Utterance
from kesheng.store.schema import Purpose, Role, Row, Ruling, UserRow, utc_now
from kesheng.teaching import lesson_report
from kesheng.transcription.capacity import Speedometer, worker_speeds
from kesheng.web.app import create_app
from kesheng.worker import long_jobs
from kesheng.worker import sweep as sweeping
from kesheng.worker.background import lesson_handlers
from kesheng.worker.recognition import speech_handlers

PRAISE = "老师讲得很好，我很喜欢"
COMPLAINT = "讲得太差了，完全听不懂"
HARASSMENT = "老师对我动手动脚，我很害怕"
ABUSE = "老师就是个傻逼，讲得太差了"
QUESTION = "请问下次课是几点？"
AUDIO_CHECKER = AudioChecker()  # shared, as a decoder takes a second to start


def clip(stem):
    return next(clip for clip in clips() if clip.path.stem == stem)


def silence(seconds, rate_hz=8000):
    file = io.BytesIO()
    soundfile.write(file, np.zeros(int(seconds * rate_hz)), rate_hz, format="WAV")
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


def upload_lecture(database, course_id, audio, title="第一讲"):
    def receive(upload):
        upload.write(audio)
        return title

    return library.upload_lecture(database, COMMAND_LINE, course_id, receive).id


def shared_observation(database, supervisor, course_id):
    asker = database, supervisor, writing.begin(database, supervisor, course_id, "")
    notes.add(*asker, "1", "导入", "")
    writing.fill_in(*asker, dict.fromkeys(ObservationForm().item_fields, "4"))
    writing.share(*asker)
    return asker[-1]


def reader():
    return reader_in_use(Settings())


def app_of(database, settings=None):
    return create_app(database, settings or Settings(), AUDIO_CHECKER)


def submit(database, lesson_id, submission, settings=None):
    settings = settings or Settings()
    return intake.submit(database, settings, AUDIO_CHECKER, lesson_id, submission)


def read_receipt(database, receipt):
    return receipts.read_receipt(database, Settings(), receipt)


def confirm(database, receipt, text=None, audience=None):
    return comments.confirm(database, Settings(), receipt, text, audience)


def sweep(database, now=None, settings=None):
    sweeping.sweep(database, settings or Settings(), now or utc_now())


def pass_retention(database):
    """Sweep once each month, as a server would until all that is kept now has expired."""
    for days in range(0, int(Settings().retention_days) + 60, 30):
        sweep(database, utc_now() + timedelta(days=days))


class Worker(closing):
    """Runs jobs of every kind in this process, one at a time and when it is told to."""

    def __init__(self, database, recognizer=None, settings=None, kinds=None):
        settings = settings or Settings()
        handlers = speech_handlers(database, settings, recognizer, Speedometer())
        handlers |= lesson_handlers(database, settings)
        for kind, job in (long_jobs.CUTTING | long_jobs.staff_jobs(settings)).items():
            give_up = partial(job.fail, database, error=Unavailable("It was given up."))
            handlers[kind] = jobs.Handler(partial(job.run, database), give_up)
        chosen = {kind: handlers[kind] for kind in kinds or handlers}
        super().__init__(jobs.Runner(database, chosen, lease_s=0.01))
        self.take = self.thing.queue.take

    def __enter__(self):
        return self

    def run(self, job):
        self.thing.run(job, threading.Event())

    def run_next(self):
        """Return whether there was a job."""
        if job := self.take():
            self.run(job)
        return job is not None


def lapse_leases(database):
    with closing(jobs.Runner(database, {}, lease_s=0)) as runner:
        runner.queue.retry_stalled(0)


def report_a_worker(database, speed):
    """Have one worker say that it recognises this many seconds of speech in a second."""

    def has_reported():
        with database.reading() as session:
            return worker_speeds(session)

    with in_background(partial(Speedometer().keep_reporting, database, speed)):
        eventually(has_reported)


def waiting_jobs(database):
    with database.reading() as session:
        return session.execute(select(jobs.unfinished(session))).all()


def run_next(database, recognizer=None, times=1):
    with Worker(database, recognizer) as worker:
        for _ in range(times):
            worker.run_next()


def work_off(database, recognizer=None, settings=None):
    """Do in this process what the workers would."""
    with Worker(database, recognizer, settings) as worker:
        while worker.run_next():
            pass


def catch_up(database, now=None, settings=None):
    """Sweep, and reread and close the lessons that this finds due."""
    sweep(database, now, settings)
    with Worker(database, None, settings, (rereading.REREAD, lesson_closing.CLOSE)) as worker:
        while worker.run_next():
            sweep(database, now, settings)


def finished(database, staff, task_id):
    """Return the task's outcome, or raise what it failed with."""
    work_off(database)
    task = tasks.follow(database, staff, task_id)
    if task.failure:
        raise BadInput(task.failure)
    return task.outcome


def approve(database, lesson_id):
    """As a second person in the office does."""
    second = Staff("second", "second", Role.OFFICER, user_id="second")
    rulings.rule(database, second, lesson_id, Ruling.CLEARED, "")


def import_comments(database, course_id, texts, staff=COMMAND_LINE):
    task_id = imports.start(database, staff, course_id, "评语.txt", "\n".join(texts).encode())
    return lessons.find_lesson(database, staff, finished(database, staff, task_id)["lesson_id"])


def bytes_on_disk(home):
    """Copied by another process: closing a file here would drop SQLite's locks on it."""
    script = "import sys\nfor f in sys.argv[1:]: sys.stdout.buffer.write(open(f, 'rb').read())"
    files = [path for path in home.rglob("*") if path.is_file()]
    return subprocess.check_output([sys.executable, "-c", script, *files])


def bytes_stored(database):
    """All of SQLite's files, or what can be read from PostgreSQL, whose files keep more."""
    if not Settings().database_url:
        return bytes_on_disk(Settings().home)
    with database.reading() as session:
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
    database,
    course="高等数学",
    title="",
    class_size=None,
    staff=COMMAND_LINE,
    settings=None,
    **options,
):
    course_id = course_named(database, staff, course, class_size)
    return lessons.open_lesson(database, settings or Settings(), staff, course_id, title, **options)


def read_score(database, lesson_id):
    return lessons.read_score(database, COMMAND_LINE, lesson_id)


def open_cases(database, staff=COMMAND_LINE):
    """List the words of each."""
    cases, _page = handling.list_cases(database, staff)
    return [[entry.text for entry in case.entries if entry.text] for case in cases]


def read_texts(database, staff, lesson_id):
    return lesson_report.read_texts(database, reader().aspects, staff, lesson_id)


def close_lesson(database, lesson_id):
    return lesson_closing.close_lesson(database, Settings(), COMMAND_LINE, lesson_id)


def say(database, lesson, *texts, **options):
    return [submit(database, lesson.id, Submission(text, **options)) for text in texts]


def add_staff(database, username, role="teacher", department="", *more):
    user = users.add_user(
        database, COMMAND_LINE, username, username, Role(role), department, *more
    ).user
    return Staff.of(user)


def add_handler(database, username, department=""):
    """Add a counsellor who can sign in, and so takes the cases off the administrators."""
    handler = add_staff(database, username, "counsellor", department)
    with database.writing() as session:
        session.get_one(UserRow, handler.user_id).password_hash = "set"
    return handler


def sign_in_path(database, staff):
    with database.writing() as session:
        user = session.get_one(UserRow, staff.user_id)
        return f"/sign-in/{tokens.issue(session, Purpose.SIGN_IN_LINK, user)}"


def eventually(condition, explain=str):
    deadline_s = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline_s, explain()
        time.sleep(0.1)
    return result
