"""Write the files in this folder with the code of commit 9e03de8. README.md has the command.

The speech is synthetic, the text is model-written, and the password and token open nothing else.
"""

import gzip
import io
import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import soundfile
from bs4 import BeautifulSoup
from kesheng.classroom.campus import open_campus
from kesheng.classroom.evidence import course_ratings, library, retention, runner
from kesheng.classroom.operations.backup import back_up
from kesheng.classroom.pipeline.jobs import run_leased
from kesheng.classroom.pipeline.leases import take_next_lease
from kesheng.classroom.staff import (
    course_report,
    course_vocabulary,
    lesson_report,
    overview,
    reviews,
    sign_in,
    teaching,
    tokens,
    users,
)
from kesheng.classroom.staff.access import COMMAND_LINE, Staff
from kesheng.classroom.sweep import sweep
from tests.classroom_helpers import Scripted

import kesheng
from kesheng.audio.decode import decode
from kesheng.learning import examples
from kesheng.settings import Settings
from kesheng.store.clock import clock
from kesheng.store.revisions import known_revisions
from kesheng.store.schema import JobKind, Role, utc_now
from kesheng.web.app import create_app
from tests import classroom_helpers, evidence_helpers, servers

HERE = Path(__file__).parent
CLIPS = Path(kesheng.__file__).parents[2] / "audio_samples"
CENTURY = timedelta(days=36_500)
# The story is set in the past, so that its leases have lapsed by any machine's clock.
SET_BACK = datetime.now(UTC) - datetime(2025, 10, 15, 4, tzinfo=UTC)
PASSWORD = "only-for-these-files"
STAFF = {"administrator": "赵管理", "officer": "李督导", "teacher": "王明"}
PRAISE = [
    "老师讲得很清楚，例子也很生动",
    "板书工整，重点很突出",
    "课堂气氛很好，我很喜欢这门课",
    "老师很有耐心，回答问题很认真",
    "内容很实用，收获很大",
    "讲解很清楚，我都听懂了",
]
COMPLAINTS = [
    "老师讲得太快了，我跟不上",
    "语速太快，完全听不懂",
    "讲得太快，来不及记笔记",
    "作业太多了，根本做不完",
    "一直照着课件念，很无聊",
]
OTHERS = ["老师讲得很好，但是作业太多了", "希望多讲一些例题", "请问下次课在哪个教室？"]
REFERRED = "老师对我动手动脚，我很害怕"
FIRST_HALF = "今天的例题很有用。"


def speech(*stems):
    """Return these clips as one WAV file, with pauses long enough to part them."""
    parts = []
    for stem in stems:
        with next(CLIPS.glob(f"{stem}.*")).open("rb") as file:
            parts += [*decode(file), np.zeros(5 * 16_000, np.float32)]
    wav = io.BytesIO()
    soundfile.write(wav, np.concatenate(parts), 16_000, format="WAV")
    return wav.getvalue()


class Story:
    def __init__(self, campus):
        self.campus, self.app = campus, create_app(campus)
        self.token = tokens.create_token(campus, "released")
        self.staff = {role: self.add_staff(role, name) for role, name in STAFF.items()}
        self.teacher, self.officer = self.staff["teacher"], self.staff["officer"]
        self.course_id = teaching.course_named(campus, self.teacher, "高等数学", 30)
        course_vocabulary.save_terms(campus, self.teacher, self.course_id, "机会成本\n拉格朗日")
        self.lessons, self.receipts, self.lectures, self.analyses = {}, {}, {}, {}
        self.clip = (CLIPS / "praise_practical.ogg").read_bytes()

    def add_staff(self, role, name):
        user, link = users.add_user(self.campus, COMMAND_LINE, role, name, Role(role))
        sign_in.accept_invitation(self.campus, link, PASSWORD)
        return Staff.of(user)

    def open(self, name, title):
        self.lessons[name] = teaching.open_lesson(self.campus, self.teacher, self.course_id, title)

    def send(self, lesson, content, name=None, phone=None, hold=False):
        client = self.app.test_client()
        if phone:
            client.set_cookie("kesheng_respondent", phone)
        is_typed = isinstance(content, str)
        form = {"text": content} if is_typed else {"audio": (io.BytesIO(content), "voice")}
        path = f"/api/v1/join/{self.lessons[lesson].join_code}/comments?hold={hold}"
        receipt = client.post(path, data=form).json["receipt"]
        self.receipts.setdefault(lesson, {})[name or content] = receipt
        return receipt

    def run(self, *kinds, hearing=FIRST_HALF):
        for kind in kinds:
            run_leased(self.campus, Scripted(hearing), take_next_lease(self.campus, [kind]))

    def teach(self, folder):
        campus, teacher = self.campus, self.teacher
        self.open("first", "第一次课")
        for text in (*PRAISE, *COMPLAINTS[:3], *OTHERS):
            self.send("first", text)
        self.send("first", REFERRED, "referred")
        self.send("first", self.clip, "spoken")
        classroom_helpers.work_off(campus, Scripted("我觉得内容很实用，重点也很突出。"))
        teaching.close_lesson(campus, teacher, self.lessons["first"].id)

        self.open("second", "第二次课")
        for text in (*PRAISE[:4], *COMPLAINTS, *OTHERS):
            self.send("second", text)
        withdrawn = self.send("second", "这节课太难了，我听不懂", "withdrawn")
        second_id = self.lessons["second"].id
        teaching.close_lesson(campus, teacher, second_id)
        self.app.test_client().delete(f"/api/v1/receipts/{withdrawn}")
        shown = lesson_report.read_texts(campus, teacher, second_id).comments
        marked = next(each for each in shown if each.text == OTHERS[0])
        reviews.mark_misread(campus, teacher, second_id, marked.id, "neutral")

        path = folder / "期中反馈.txt"
        path.write_text("\n".join([*PRAISE[1:], *COMPLAINTS[2:]]), encoding="utf-8")
        imported = teaching.import_comments(campus, self.officer, self.course_id, "", path)
        self.lessons["imported"] = imported

        self.open("open", "第三次课")
        for number, text in enumerate([*PRAISE, *COMPLAINTS]):
            self.send("open", text, phone=f"phone-{number % 7}")

    def leave_recordings(self):
        """Each stops at its stage before the next arrives, so that `run` takes the right job."""

        def upload(name, audio):
            self.lectures[name] = classroom_helpers.upload_lecture(
                self.campus, self.course_id, audio, name
            )

        two_segments = speech("praise_practical", "question_exam")
        upload("finished", two_segments)
        upload("failed", b"This is not a recording." * 50)
        classroom_helpers.work_off(self.campus, Scripted("今天我们学习机会成本。", "下课。"))
        upload("half heard", two_segments)
        self.run(JobKind.OPEN_LECTURE, JobKind.CUT_LECTURE, JobKind.HEAR_LECTURE)

        self.open("spoken", "第四次课")
        self.send("spoken", two_segments, "half heard")
        self.run(JobKind.CUT_COMMENT, JobKind.HEAR_COMMENT)
        self.send("spoken", self.clip, "cut")
        self.run(JobKind.CUT_COMMENT)
        self.send("spoken", self.clip, "leased")
        assert take_next_lease(self.campus, [JobKind.CUT_COMMENT])
        self.send("spoken", self.clip, "uploaded", hold=True)
        upload("unopened", self.clip)

    def analyse(self):
        campus, officer, analyses = self.campus, self.officer, self.analyses
        groups = ("王明", "高等数学"), ("陈静", "大学英语"), ("刘洋", "大学物理")
        answers = evidence_helpers.responses(*groups, answers=("很满意", "满意", "一般"))
        analyses["published"] = evidence_helpers.published(campus, officer, answers)
        analyses["failed"] = evidence_helpers.analysed(campus, officer, "姓名\n".encode())
        sweep(campus, utc_now())  # now, since it would start the next two
        analyses["running"] = evidence_helpers.uploaded(campus, officer, answers)
        assert runner.claim_next(campus, utc_now())
        analyses["waiting"] = evidence_helpers.uploaded(campus, officer, answers)

    def api(self, path):
        headers = {"Authorization": f"Bearer {self.token}"}
        reply = self.app.test_client().get(f"/api/v1{path}", headers=headers)
        return reply.json if reply.is_json else reply.text

    def shown(self, role, path, selector):
        browser = self.app.test_client()
        browser.get(classroom_helpers.sign_in_path(self.campus, self.staff[role]))
        page = BeautifulSoup(browser.get(f"{path}?lang=en").text, "html.parser")
        return [each.text.strip() for each in page.select(selector)]

    def lesson_facts(self, name, lesson):
        texts = lesson_report.read_texts(self.campus, self.teacher, lesson.id)
        return {
            "id": lesson.id,
            "join_code": lesson.join_code,
            "title": lesson.title,
            "score": self.api(f"/lessons/{lesson.id}/score"),
            "comments": sorted(each.text for each in texts.comments),
            "quotes": self.shown("teacher", f"/lessons/{lesson.id}", "q"),
            "receipts": {
                label: {"receipt": receipt, "reply": self.api(f"/receipts/{receipt}")}
                for label, receipt in self.receipts.get(name, {}).items()
            },
        }

    def facts(self):
        campus, course_id = self.campus, self.course_id
        term = overview.overview(campus, self.officer)
        report = course_report.course_report(campus, self.teacher, course_id)
        [(rating, *_)] = course_ratings.questionnaires(campus, self.teacher, report)
        finished = f"/lectures/{self.lectures['finished']}/transcript"
        return {
            "token": self.token,
            "password": PASSWORD,
            "staff": STAFF,
            "term": term.term,
            "term_summary": term.summary.model_dump(mode="json"),
            "course": self.api("/courses")["courses"][0],
            "vocabulary": self.api(f"/courses/{course_id}/vocabulary"),
            "rating": rating.model_dump(mode="json"),
            "cases": [case.text for case in reviews.read_cases(campus, self.officer)[0]],
            "phones": [f"phone-{number}" for number in range(7)],
            "first_half": FIRST_HALF,
            "lessons": {name: self.lesson_facts(name, row) for name, row in self.lessons.items()},
            "lectures": {name: self.api(f"/lectures/{id_}") for name, id_ in self.lectures.items()},
            "transcripts": {kind: self.api(f"{finished}.{kind}") for kind in ("txt", "srt")},
            "analyses": {
                name: {
                    "id": id_,
                    "stage": library.entry(campus, self.officer, id_).row.stage,
                    "failure": self.shown("officer", f"/analyses/{id_}", "[role=alert]"),
                }
                for name, id_ in self.analyses.items()
            },
        }


def save_json(name, value):
    text = json.dumps(value, ensure_ascii=False, indent=1)
    (HERE / name).write_text(f"{text}\n", encoding="utf-8")


def tell(name, folder, **options):
    settings = Settings(
        home=folder / name,
        lesson_open_minutes=CENTURY / timedelta(minutes=1),
        retention_days=CENTURY.days,
        **options,
    )
    with open_campus(settings) as campus:
        story = Story(campus)
        story.teach(folder)
        story.leave_recordings()
        story.analyse()
        save_json(f"{name}.json", story.facts())
    return settings


def make_sqlite(folder):
    settings = tell("sqlite", folder)
    with ZipFile(HERE / "sqlite.zip", "w", ZIP_DEFLATED, compresslevel=9) as archive:
        for path in sorted(settings.home.rglob("*")):
            archive.write(path, path.relative_to(settings.home))
    (HERE / "backup.zip").unlink(missing_ok=True)
    back_up(settings, HERE / "backup.zip")


def make_postgres(folder):
    with servers.Postgres() as server:
        url = server.emptied_database()
        tell("postgres", folder, database_url=url)
        options = "--inserts", "--no-owner", "--no-privileges"
        dump = subprocess.check_output([servers.program("pg_dump", "postgresql"), *options, url])
    # Lines that begin with a backslash are psql's own commands.
    sql = b"".join(line for line in dump.splitlines(True) if not line.startswith(b"\\"))
    (HERE / "postgres.sql.gz").write_bytes(gzip.compress(sql, mtime=0))


def make_model():
    table, model = HERE / "students.csv", HERE / "warning_model.json"
    table.write_bytes(b"".join(examples.THIS_TERM.read_bytes().splitlines(True)[:23]))
    predict = sys.executable, "-m", "kesheng", "predict"
    subprocess.run([*predict, "train", "--example", "--model-file", model], check=True)
    printed = subprocess.check_output([*predict, "run", table, "--model-file", model, "--json"])
    save_json("predictions.json", json.loads(printed))


def main():
    if max(known_revisions()) != "0005":
        sys.exit("Put an export of commit 9e03de8 on PYTHONPATH. See README.md.")
    clock.now = lambda: datetime.now(UTC) - SET_BACK
    retention.UNFINISHED_KEPT_FOR = CENTURY  # it is one day, and has no setting
    with TemporaryDirectory() as folder:
        make_sqlite(Path(folder))
        make_postgres(Path(folder))
    make_model()


if __name__ == "__main__":
    main()
