"""Ways to change the model under a term's lessons."""

from sqlalchemy import delete, select, update

from kesheng.school_model import files
from kesheng.settings import Settings
from kesheng.store.model_schema import KeptModelRow, TermModelRow
from kesheng.store.schema import CommentRow, CourseRow, LessonRow
from tests.service_helpers import close_lesson, open_lesson, say

NOISE = "老师的嗓门太大了，很难受"


def hold(database, course, *texts):
    """Return a closed lesson, and its receipts."""
    lesson = open_lesson(database, course)
    receipts = say(database, lesson, *texts)
    close_lesson(database, lesson.id)
    return lesson, receipts


def excuse_noise(database):
    """Put a model in use under which NOISE is not scored."""
    with files.changing(database, Settings()) as folder:
        aspects = '[aspects.noise]\ntopics = "嗓门 难受"\nscored = false'
        (folder / "aspects.toml").write_text(aspects, encoding="utf-8")


def as_after_an_upgrade(database):
    """All that is stored was read by a version which can no longer be loaded."""
    old = {"model_version": "old"}
    with database.writing() as session:
        for comment in session.scalars(select(CommentRow)):
            comment.reading = comment.reading and comment.reading | old
        for lesson in session.scalars(select(LessonRow)):
            lesson.snapshot = lesson.snapshot and lesson.snapshot | old
            lesson.read_by = lesson.tally = None
        session.execute(update(TermModelRow).values(version="old"))
        session.execute(update(CourseRow).values(standing=None))
        session.execute(delete(KeptModelRow))
