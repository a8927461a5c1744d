"""Build the demo's school, with two terms of lessons made through the real use cases."""

import secrets
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from importlib.resources import files
from io import BytesIO
from random import Random
from typing import Any

from sqlalchemy import update
from werkzeug.security import generate_password_hash

import kesheng.samples as samples
from kesheng.accounts import tokens, users
from kesheng.accounts.school import School, store_school
from kesheng.accounts.staff import Staff
from kesheng.analyses import library
from kesheng.analyses.choices import Choices
from kesheng.courses import terms
from kesheng.courses.catalogue import course_named
from kesheng.feedback import imports, questions
from kesheng.feedback.asking import READY_MADE, ask
from kesheng.feedback.audio_check import AudioChecker
from kesheng.feedback.closing import close_lesson
from kesheng.feedback.intake import Submission, submit
from kesheng.feedback.lessons import lessons_of, open_lesson
from kesheng.lectures.library import upload_lecture
from kesheng.lectures.uploads import Upload
from kesheng.observations import notes, writing
from kesheng.observations.form import ObservationForm
from kesheng.opinion.aspects import bundled_aspects
from kesheng.settings import Settings
from kesheng.store.analysis_schema import Kind
from kesheng.store.database import Database
from kesheng.store.reply_schema import ReplyRow
from kesheng.store.schema import CourseRow, LessonRow, Purpose, Role, UserRow
from kesheng.store.thread_schema import Step, ThreadEntryRow, ThreadKind, ThreadRow
from kesheng.tables.writing import Cell, csv_bytes
from kesheng.teaching import appeals, threads
from kesheng.teaching.replying import Words, reply

_SCRIPT = tomllib.loads(files(__package__).joinpath("showcase.toml").read_text(encoding="utf-8"))
TYPED_BESIDE_CLIPS: list[str] = _SCRIPT["typed"].splitlines()
WEEKS_IN_A_TERM = 26


@dataclass(frozen=True)
class Showcase:
    database: Database
    settings: Settings
    teacher: Staff
    course_id: str
    officer: Staff
    supervisor: Staff
    courses: Sequence[CourseRow]  # this term's
    teacher_link_token: str
    office_link_token: str
    supervisor_link_token: str

    def open_lesson(self) -> LessonRow:
        return open_lesson(self.database, self.settings, self.teacher, self.course_id)

    def open_lesson_awaiting_a_voice(self, last: LessonRow) -> LessonRow:
        words = Words(**_SCRIPT["latest_reply"])
        reply(self.database, bundled_aspects(), self.teacher, self.course_id, last.id, words)
        lesson = self.open_lesson()
        _say(self.database, self.settings, lesson, _SCRIPT["waiting"])
        ask(self.database, self.teacher, lesson.id, READY_MADE[1])
        return lesson

    def bring_files(self) -> None:
        """Leave the office comments to approve, and a questionnaire to publish."""
        comments = _SCRIPT["imported"].encode()
        imports.start(self.database, self.officer, self.courses[1].id, "座谈会记录.txt", comments)
        order = library.Order(Kind.RATINGS, None, Choices())
        file = BytesIO(csv_bytes(list(_questionnaire(self.courses))))
        library.upload(self.database, self.officer, order, "评教问卷（合成数据）.csv", file)

    def observe_lecture(self) -> None:
        """Have the supervisor upload the bundled lecture, and share an observation of it."""

        def receive(upload: Upload) -> str:
            upload.write(samples.lecture().path.read_bytes())
            return f"{seen['topic']}（合成语音）"

        seen, form = _SCRIPT["observation"], ObservationForm()
        asker = self.database, self.supervisor
        course_id = next(each.id for each in self.courses if each.name == seen["course"])
        lecture = upload_lecture(*asker, course_id, receive)
        observation_id = writing.begin(*asker, course_id, "", lecture.id)
        for time, text in seen["notes"].items():
            notes.add(*asker, observation_id, time, text, "")
        typed = dict(zip(form.item_fields, map(str, seen["points"]), strict=True))
        typed |= zip(form.question_fields, seen["answers"], strict=True)
        writing.fill_in(*asker, observation_id, typed | {"topic": seen["topic"]})
        writing.share(*asker, observation_id)


def build_showcase(database: Database, settings: Settings, *, with_history: bool) -> Showcase:
    """The lessons so far take some seconds, and only someone who opens the pages sees them."""
    with database.writing() as session:
        office = users.new_user(session, "office", "示例教务处", Role.ADMINISTRATOR)
        office.password_hash = generate_password_hash(secrets.token_hex())
        office.handles_cases = True
        school = School(name="示例大学", contact="教务处 jwc@example.edu.cn")
        store_school(session, Staff.of(office), school)
        officer = Staff.of(users.new_user(session, "officer", "示例督导", Role.OFFICER))
        supervisor = users.new_user(session, "supervisor", "示例听课督导", Role.SUPERVISOR)
        departments = {each["teacher"]: each["department"] for each in _SCRIPT["courses"]}
        teachers = {
            n: users.new_user(session, f"teacher{n}", f"示例教师{n}", Role.TEACHER, department)
            for n, department in departments.items()
        }
        linked = teachers[1], office, supervisor
        links = [tokens.issue(session, Purpose.SIGN_IN_LINK, each) for each in linked]
        this_term = terms.current_term(session)
    years = terms.year_of(this_term) - 1, terms.year_of(this_term)
    halves = [term for year in years for term in terms.terms_of(year)[:2]]
    last_term = max(term for term in halves if term < this_term)
    courses = []
    for listed in _SCRIPT["courses"]:
        teacher = Staff.of(teachers[listed["teacher"]])
        if with_history and listed["last_term"]:
            _teach(database, settings, teacher, listed, listed["last_term"], last_term)
        names = listed["lessons"] if with_history else []
        courses.append(_teach(database, settings, teacher, listed, names))
    if with_history:
        _open_threads(database, officer, *courses[:2])
    return Showcase(
        database,
        settings,
        Staff.of(teachers[1]),
        courses[0].id,
        officer,
        Staff.of(supervisor),
        courses,
        *links,
    )


def _teach(
    database: Database,
    settings: Settings,
    teacher: Staff,
    listed: dict[str, Any],
    names: Sequence[str],
    last_term: str | None = None,
) -> CourseRow:
    """Lessons open only today, so they are then moved back to their weeks and their term."""
    course_id = course_named(database, teacher, listed["name"], listed["class_size"])
    told = None if last_term else listed.get("reply")
    for index, name in enumerate(names):
        lesson = open_lesson(database, settings, teacher, course_id)
        _say(database, settings, lesson, _SCRIPT["said"][name])
        if told and index == len(names) - 1:
            _ask(database, settings, teacher, lesson, listed["asked"])
        if told and index == told["after_lessons"]:
            (is_better,) = questions.listed(database, lesson.id)
            _choose(database, settings, lesson, is_better.id, told["is_better"])
        close_lesson(database, settings, teacher, lesson.id)
        with database.writing() as session:
            weeks_ago = len(names) - index + (WEEKS_IN_A_TERM if last_term else 0)
            session.get_one(LessonRow, lesson.id).opened_at -= timedelta(weeks=weeks_ago)
        if told and index + 1 == told["after_lessons"]:
            _reply(database, teacher, lesson, told, weeks_ago)
    with database.writing() as session:
        course = session.get_one(CourseRow, course_id)
        course.code, course.kind, course.room = listed["code"], listed["kind"], listed["room"]
        course.term = last_term or course.term
        course.is_in_timetable = course.size_is_official = True
    return course


def _ask(
    database: Database, settings: Settings, teacher: Staff, lesson: LessonRow, said: dict[str, Any]
) -> None:
    muddiest, pace = (ask(database, teacher, lesson.id, each).id for each in READY_MADE[:2])
    _say(database, settings, lesson, said["muddiest"], muddiest)
    _choose(database, settings, lesson, pace, said["pace"])


def _choose(
    database: Database,
    settings: Settings,
    lesson: LessonRow,
    question_id: str,
    counts: dict[str, int],
) -> None:
    _say(database, settings, lesson, "\n".join(Counter(counts).elements()), question_id)


def _reply(
    database: Database, teacher: Staff, lesson: LessonRow, told: dict[str, Any], weeks_ago: int
) -> None:
    words = Words(told["heard"], change=told["change"], point=told["point"], asks=True)
    made = reply(database, bundled_aspects(), teacher, lesson.course_id, lesson.id, words)
    with database.writing() as session:
        session.get_one(ReplyRow, made.id).made_at -= timedelta(weeks=weeks_ago)


def _open_threads(database: Database, officer: Staff, helped: CourseRow, fallen: CourseRow) -> None:
    with database.reading() as session:
        helped_teacher, fallen_teacher = (
            Staff.of(session.get_one(UserRow, each.teacher_id)) for each in (helped, fallen)
        )
        lessons = lessons_of(session, helped.id)
    told = _SCRIPT["follow_up"]
    point = threads.Subject(about="aspect", key=told["aspect"])
    thread_id = threads.start(
        database, officer, helped.id, ThreadKind.FOLLOW_UP, point, told["raised"]
    )
    threads.reply(database, helped_teacher, thread_id, Step.PLANNED, told["plan"])
    with database.writing() as session:
        raised_at = lessons[told["after_lessons"] - 1].opened_at + timedelta(days=1)
        session.get_one(ThreadRow, thread_id).opened_at = raised_at
        session.execute(update(ThreadEntryRow).filter_by(thread_id=thread_id).values(at=raised_at))
    _course, latest, *_ = appeals.disputable(database, fallen_teacher, fallen.id)
    threads.start(
        database, fallen_teacher, fallen.id, ThreadKind.APPEAL, latest, _SCRIPT["appeal"]["text"]
    )


def _questionnaire(courses: Sequence[CourseRow]) -> Iterator[list[Cell]]:
    """Its answers are synthetic. Too few answer for the last course to be ranked."""
    chance, items = Random(0), ["教学态度(20%)", "教学内容(30%)", "教学方法(20%)", "教学效果(30%)"]
    yield ["教师姓名", "课程名称", *items]
    for course in courses:
        level, share = chance.uniform(3.4, 4.7), 0.1 if course is courses[-1] else 0.8
        for _ in range(round(share * (course.class_size or 0))):
            mood = chance.gauss(level, 0.5)
            answers = (min(5, max(1, round(chance.gauss(mood, 0.5)))) for _ in items)
            yield [course.teacher.name if course.teacher else "", course.name, *answers]


def _say(
    database: Database,
    settings: Settings,
    lesson: LessonRow,
    comments: str,
    question_id: str | None = None,
) -> None:
    audio_checker = AudioChecker()
    for text in comments.splitlines():
        submit(
            database, settings, audio_checker, lesson.id, Submission(text, question_id=question_id)
        )
