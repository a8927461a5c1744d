"""A synthetic term for the load benchmark: 25 lessons made by the product, and copies of them."""

import random
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import timedelta
from itertools import chain
from typing import Any

from kesheng.samples import clips

from benchmarks.load_rig import Lesson
from kesheng.classroom.campus import Campus
from kesheng.classroom.staff import teaching
from kesheng.classroom.staff.access import COMMAND_LINE
from kesheng.store.schema import utc_now

LESSON_COUNT = 25
COMMENTS_PER_LESSON = 40
LESSONS_PER_COURSE = 16
DEPARTMENT_COUNT = 20
FIRST_COMMENTS = LESSON_COUNT * COMMENTS_PER_LESSON
ABUSE, ABUSE_SHARE = "老师就是个傻逼，讲得太差了", 0.003

Row = dict[str, Any]


def add_first_lessons(campus: Campus) -> Lesson:
    """Returns the last of them."""
    chance, said = random.Random(0), [clip.text for clip in clips()]
    texts = chance.choices(said, k=FIRST_COMMENTS)
    for index in chance.sample(range(FIRST_COMMENTS), round(ABUSE_SHARE * FIRST_COMMENTS)):
        texts[index] = ABUSE
    file = campus.settings.home / "comments.txt"
    for number in range(LESSON_COUNT):
        name = f"课程{number // LESSONS_PER_COURSE}"
        course_id = teaching.course_named(campus, COMMAND_LINE, name, 60)
        file.write_text("\n".join(texts[number::LESSON_COUNT]), encoding="utf-8")
        lesson = teaching.import_comments(campus, COMMAND_LINE, course_id, "", file)
    return Lesson(lesson.id, lesson.join_code)


def grow_to(campus: Campus, comment_count: int) -> int:
    """Straight into SQLite, all in one term and never reviewed. Returns the number of courses."""
    copies = comment_count // FIRST_COMMENTS - 1
    campus.database.close()  # only a lone connection can turn the journal off
    with closing(sqlite3.connect(campus.settings.home / "kesheng.db")) as database:
        database.row_factory = sqlite3.Row
        for pragma in ("journal_mode = OFF", "synchronous = OFF", "cache_size = -1000000"):
            database.execute(f"PRAGMA {pragma}")
        courses, lessons, comments = (
            list(map(dict, database.execute(f"SELECT * FROM {table}")))
            for table in ("courses", "lessons", "comments")
        )
        course_count = -(-copies * LESSON_COUNT // LESSONS_PER_COURSE)
        _insert(database, "courses", _courses(courses[0], course_count))
        _insert(database, "lessons", _lessons(lessons, copies, course_count))
        _insert(database, "comments", _comments(comments, copies))
        database.commit()
        database.execute("PRAGMA journal_mode = WAL")
    return course_count + len(courses)


def _courses(model: Row, count: int) -> Iterator[Row]:
    for number in range(count):
        department = f"学院{number % DEPARTMENT_COUNT}"
        yield model | {"id": f"{number:024}", "name": f"选修{number}", "department": department}


def _lessons(models: list[Row], copies: int, course_count: int) -> Iterator[Row]:
    """Week by week, so that a course's lessons lie far apart, as they really do."""
    chance, began = random.Random(0), utc_now().replace(tzinfo=None) - timedelta(days=120)
    order = [(copy, model) for copy in range(copies) for model in models]
    chance.shuffle(order)
    for number, (copy, model) in enumerate(order):
        yield model | {
            "id": _copied_id(model["id"], copy),
            "course_id": f"{number % course_count:024}",
            "join_code": f"{number:08}",
            "opened_at": (began + timedelta(seconds=number)).isoformat(" ", "microseconds"),
        }


def _comments(models: list[Row], copies: int) -> Iterator[Row]:
    """By key, which is quick to write. A lesson's comments still lie all over the table."""
    for model in models:
        for copy in range(copies):
            key = f"{model['receipt_digest'][:-6]}{copy:06}"
            yield model | {"receipt_digest": key, "lesson_id": _copied_id(model["lesson_id"], copy)}


def _copied_id(lesson_id: str, copy: int) -> str:
    return f"{copy:06}{lesson_id[6:]}"


def _insert(database: sqlite3.Connection, table: str, rows: Iterable[Row]) -> None:
    rest = iter(rows)
    first = next(rest)
    statement = f"INSERT INTO {table} VALUES ({', '.join('?' * len(first))})"
    database.executemany(statement, (tuple(row.values()) for row in chain([first], rest)))
