"""Build the demo's school, with a few weeks of lessons made through the real use cases."""

import secrets
import tomllib
from dataclasses import dataclass
from datetime import timedelta
from importlib.resources import files
from typing import Any

from werkzeug.security import generate_password_hash

from kesheng.accounts import tokens, users
from kesheng.accounts.school import School, store_school
from kesheng.accounts.staff import Staff
from kesheng.courses.catalogue import course_named
from kesheng.feedback.audio_check import AudioChecker
from kesheng.feedback.closing import close_lesson
from kesheng.feedback.intake import Submission, submit
from kesheng.feedback.lessons import open_lesson
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.schema import LessonRow, Purpose, Role, UserRow

_SCRIPT = tomllib.loads(files(__package__).joinpath("showcase.toml").read_text(encoding="utf-8"))
TYPED_BESIDE_CLIPS: list[str] = _SCRIPT["typed"].splitlines()


@dataclass(frozen=True)
class Showcase:
    database: Database
    settings: Settings
    teacher: Staff
    course_id: str
    teacher_link_token: str
    office_link_token: str

    def open_lesson(self) -> LessonRow:
        return open_lesson(self.database, self.settings, self.teacher, self.course_id)

    def open_lesson_awaiting_a_voice(self) -> LessonRow:
        lesson = self.open_lesson()
        _say(self.database, self.settings, lesson, _SCRIPT["waiting"])
        return lesson


def build_showcase(database: Database, settings: Settings) -> Showcase:
    taught = [
        _teach(database, settings, number, course)
        for number, course in enumerate(_SCRIPT["courses"], 1)
    ]
    teacher, course_id = taught[0]
    with database.writing() as session:
        office = users.new_user(session, "office", "示例教务处", Role.ADMINISTRATOR)
        office.password_hash, office.handles_cases = (
            generate_password_hash(secrets.token_hex()),
            True,
        )
        school = School(name="示例大学", contact="教务处 jwc@example.edu.cn")
        store_school(session, Staff.of(office), school)
        teacher_row = session.get_one(UserRow, teacher.user_id)
        links = (
            tokens.issue(session, Purpose.SIGN_IN_LINK, user) for user in (teacher_row, office)
        )
        return Showcase(database, settings, teacher, course_id, *links)


def _teach(
    database: Database, settings: Settings, number: int, course: dict[str, Any]
) -> tuple[Staff, str]:
    with database.writing() as session:
        names = f"teacher{number}", f"示例教师{number}"
        teacher = Staff.of(users.new_user(session, *names, Role.TEACHER, course["department"]))
    course_id = course_named(database, teacher, course["name"], course["class_size"])
    for index, comments in enumerate(course["lessons"]):
        lesson = open_lesson(database, settings, teacher, course_id)
        _say(database, settings, lesson, comments)
        close_lesson(database, settings, teacher, lesson.id)
        with database.writing() as session:
            weeks_ago = len(course["lessons"]) - index
            session.get_one(LessonRow, lesson.id).opened_at -= timedelta(weeks=weeks_ago)
    return teacher, course_id


def _say(database: Database, settings: Settings, lesson: LessonRow, comments: str) -> None:
    audio_checker = AudioChecker()
    for text in comments.splitlines():
        submit(database, settings, audio_checker, lesson.id, Submission(text))
