"""A synthetic term for the load benchmark: 25 lessons made by the product, and copies of them."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from kesheng.samples import clips
from sqlalchemy import URL, Connection, NullPool, create_engine, func, insert, make_url, select
from sqlalchemy.orm import Session

from benchmarks.load_rig import Lesson, Site
from kesheng.accounts import tasks
from kesheng.accounts.staff import COMMAND_LINE
from kesheng.courses.catalogue import course_named
from kesheng.feedback import imports
from kesheng.feedback.lessons import find_lesson
from kesheng.feedback.standings import keep_standing
from kesheng.store.schema import CommentRow, CourseRow, LessonRow, utc_now
from tests.service_helpers import work_off

LESSON_COUNT = 25
COMMENTS_PER_LESSON = 40
LESSONS_PER_COURSE = 16
DEPARTMENT_COUNT = 20
FIRST_COMMENTS = LESSON_COUNT * COMMENTS_PER_LESSON
ABUSE, ABUSE_SHARE = "老师就是个傻逼，讲得太差了", 0.003

Row = dict[str, Any]


def add_first_lessons(site: Site) -> Lesson:
    """Return the last of them."""
    chance, said = random.Random(0), [clip.text for clip in clips()]
    texts = chance.choices(said, k=FIRST_COMMENTS)
    for index in chance.sample(range(FIRST_COMMENTS), round(ABUSE_SHARE * FIRST_COMMENTS)):
        texts[index] = ABUSE
    for number in range(LESSON_COUNT):
        name = f"课程{number // LESSONS_PER_COURSE}"
        course_id = course_named(site.database, COMMAND_LINE, name, 60)
        file = "\n".join(texts[number::LESSON_COUNT]).encode()
        task_id = imports.start(site.database, COMMAND_LINE, course_id, "comments.txt", file)
        work_off(site.database, settings=site.settings)
    outcome = tasks.follow(site.database, COMMAND_LINE, task_id).outcome
    lesson = find_lesson(site.database, COMMAND_LINE, outcome["lesson_id"])
    return Lesson(lesson.id, lesson.join_code)


def grow_to(site: Site, comment_count: int) -> int:
    """Copy straight into the tables, all in one term, and return the number of courses."""
    copies = comment_count // FIRST_COMMENTS - 1
    course_count = -(-copies * LESSON_COUNT // LESSONS_PER_COURSE)
    with _unguarded(site) as database:
        courses, lessons = (
            [dict(row) for row in database.execute(select(table)).mappings()]
            for table in (CourseRow, LessonRow)
        )
        database.execute(insert(CourseRow), list(_courses(courses[0], course_count)))
        database.execute(insert(LessonRow), list(_lessons(lessons, copies, course_count)))
        _copy_comments(database, copies)
        with Session(database) as session:
            for course in session.scalars(select(CourseRow)).all():
                keep_standing(session, course.id)  # as the closing of its last lesson would have
            session.flush()
    return course_count + len(courses)


def size_bytes(site: Site) -> int:
    if not site.settings.database_url:
        return (site.settings.home / "kesheng.db").stat().st_size
    with site.database.reading() as session:
        return session.scalar(select(func.pg_database_size(func.current_database())))


@contextmanager
def _unguarded(site: Site) -> Iterator[Connection]:
    """Without the journal and the checks of keys, which would take most of the time."""
    site.database.close()  # only a lone connection can turn SQLite's journal off
    if given := site.settings.database_url:
        url = make_url(given.get_secret_value()).set(drivername="postgresql+psycopg")
        before = "SET session_replication_role = replica", "SET synchronous_commit = off"
        after = "VACUUM ANALYZE", "CHECKPOINT"  # or they would run beside the measuring
    else:
        url = URL.create("sqlite", database=str(site.settings.home / "kesheng.db"))
        before = "PRAGMA journal_mode = OFF", "PRAGMA synchronous = OFF"
        after = ("PRAGMA journal_mode = WAL",)
    with create_engine(url, poolclass=NullPool).connect() as database:
        for statement in before:
            database.exec_driver_sql(statement)
        yield database
        database.commit()
        database.execution_options(isolation_level="AUTOCOMMIT")
        for statement in after:
            database.exec_driver_sql(statement)


def _courses(model: Row, count: int) -> Iterator[Row]:
    for number in range(count):
        department = f"学院{number % DEPARTMENT_COUNT}"
        yield model | {"id": f"{number:024}", "name": f"选修{number}", "department": department}


def _lessons(models: list[Row], copies: int, course_count: int) -> Iterator[Row]:
    """Week by week, so that a course's lessons lie far apart, as they really do."""
    chance, began = random.Random(0), utc_now() - timedelta(days=120)
    order = [(copy, model) for copy in range(copies) for model in models]
    chance.shuffle(order)
    for number, (copy, model) in enumerate(order):
        yield model | {
            "id": f"{copy:06}{model['id'][6:]}",
            "course_id": f"{number % course_count:024}",
            "join_code": f"{number:08}",
            "imported": False,
            "opened_at": began + timedelta(seconds=number),
        }


def _copy_comments(database: Connection, copies: int) -> None:
    """By key, which is quick to write. A lesson's comments still lie all over the table."""
    comments = CommentRow.__table__
    key = "substr(receipt_digest, 7)"
    changed = {
        "receipt_digest": f"{key} || copy",
        "lesson_id": "copy || substr(lesson_id, 7)",
    }
    values = ", ".join(changed.get(column.name, column.name) for column in comments.columns)
    names = ", ".join(comments.columns.keys())
    numbers = ", ".join(f"('{copy:06}')" for copy in range(copies))
    for index in comments.indexes:
        index.drop(database)
    for statement in (
        f"CREATE TEMPORARY TABLE models AS SELECT * FROM comments ORDER BY {key}",
        f"WITH copies(copy) AS (VALUES {numbers}) "
        f"INSERT INTO comments ({names}) SELECT {values} FROM models CROSS JOIN copies",
    ):
        database.exec_driver_sql(statement)
    for index in comments.indexes:
        index.create(database)
