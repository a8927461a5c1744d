"""The demo's campus: a few weeks of lessons, made through the real use cases."""

import secrets
import tomllib
from dataclasses import dataclass
from datetime import timedelta
from importlib.resources import files
from typing import Any

from werkzeug.security import generate_password_hash

from kesheng.classroom.campus import Campus
from kesheng.classroom.intake import Submission, submit
from kesheng.classroom.staff import teaching, tokens, users
from kesheng.classroom.staff.access import Staff
from kesheng.store.schema import LessonRow, Purpose, Role, UserRow

_SCRIPT = tomllib.loads(files(__package__).joinpath("showcase.toml").read_text(encoding="utf-8"))
TYPED_BESIDE_CLIPS: list[str] = _SCRIPT["typed"].splitlines()


@dataclass(frozen=True)
class Showcase:
    campus: Campus
    teacher: Staff
    course_id: str
    teacher_link_token: str
    office_link_token: str

    def open_lesson(self) -> LessonRow:
        return teaching.open_lesson(self.campus, self.teacher, self.course_id)

    def open_lesson_awaiting_a_voice(self) -> LessonRow:
        lesson = self.open_lesson()
        _say(self.campus, lesson, _SCRIPT["waiting"])
        return lesson


def build_showcase(campus: Campus) -> Showcase:
    taught = [_teach(campus, number, course) for number, course in enumerate(_SCRIPT["courses"], 1)]
    teacher, course_id = taught[0]
    with campus.database.writing() as session:
        office = users.new_user(session, "office", "示例教务处", Role.ADMINISTRATOR)
        office.password_hash = generate_password_hash(secrets.token_hex())
        teacher_row = session.get_one(UserRow, teacher.user_id)
        links = (
            tokens.issue(session, Purpose.SIGN_IN_LINK, user) for user in (teacher_row, office)
        )
        return Showcase(campus, teacher, course_id, *links)


def _teach(campus: Campus, number: int, course: dict[str, Any]) -> tuple[Staff, str]:
    with campus.database.writing() as session:
        names = f"teacher{number}", f"示例教师{number}"
        teacher = Staff.of(users.new_user(session, *names, Role.TEACHER, course["department"]))
    course_id = teaching.course_named(campus, teacher, course["name"], course["class_size"])
    for index, comments in enumerate(course["lessons"]):
        lesson = teaching.open_lesson(campus, teacher, course_id)
        _say(campus, lesson, comments)
        teaching.close_lesson(campus, teacher, lesson.id)
        with campus.database.writing() as session:
            weeks_ago = len(course["lessons"]) - index
            session.get_one(LessonRow, lesson.id).opened_at -= timedelta(weeks=weeks_ago)
    return teacher, course_id


def _say(campus: Campus, lesson: LessonRow, comments: str) -> None:
    for text in comments.splitlines():
        submit(campus, lesson.id, Submission(text))
