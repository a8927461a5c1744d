"""Reads the comments of open lessons again when the model's version has changed.

It has a thread of its own, because it may take minutes, which the sweep cannot wait.
"""

import logging
import random
import threading

from kesheng.classroom import snapshots
from kesheng.classroom.campus import Campus
from kesheng.classroom.readings import record_reading, text_to_reread, texts_to_reread
from kesheng.store import lesson_queries
from kesheng.store.database import DatabaseUnavailable
from kesheng.store.schema import CommentRow, LessonRow, LessonState

log = logging.getLogger(__name__)

LOOK_EVERY_S = 1.0
CHARACTERS_AT_ONCE = 4000  # a few seconds' work, which is all that stopping waits for


def keep_rereading(campus: Campus, stopping: threading.Event) -> None:
    while not stopping.wait(LOOK_EVERY_S):
        try:
            reread(campus, stopping)
        except DatabaseUnavailable:
            pass  # the sweep reports it
        except Exception:
            log.exception("Rereading failed, and will run again.")


def reread(campus: Campus, stopping: threading.Event) -> None:
    """Every server and worker runs it, and any number may at once."""
    while not stopping.is_set() and (lesson_id := _next_lesson(campus)):
        while not stopping.is_set() and _reread_some(campus, lesson_id):
            pass


def _next_lesson(campus: Campus) -> str | None:
    """The choice is random, so that processes seldom take the same one."""
    with campus.database.reading() as session:
        lessons = lesson_queries.unclosed_lessons(session)
    if not lessons:
        return None
    version = campus.reader().version
    behind = [lesson for lesson in lessons if lesson.read_by != version]
    closing = [lesson for lesson in behind if lesson.state is LessonState.CLOSING]
    return random.choice(closing or behind).id if behind else None


def _reread_some(campus: Campus, lesson_id: str) -> bool:
    """Return whether the lesson has more."""
    reader = campus.reader()
    with campus.database.reading() as session:
        texts = texts_to_reread(session, lesson_id, reader.version)
    batch = _first_few(texts)
    readings = list(reader.read_many(batch.values()))
    if campus.reader().version != reader.version:
        return True
    with campus.database.writing_in_bulk() as session:
        lesson = session.get(LessonRow, lesson_id)
        if lesson is None or lesson.state is LessonState.CLOSED:
            return False
        for comment_id, reading in zip(batch, readings, strict=True):
            comment = session.get_one(CommentRow, comment_id)
            # Its author may have corrected or withdrawn it, or another process read it.
            if text_to_reread(comment, reader.version) == reading.text:
                record_reading(comment, reading)
        if len(batch) < len(texts):
            return True
        snapshots.advance(reader, session, lesson)
        return False


def _first_few(texts: dict[str, str]) -> dict[str, str]:
    few, characters = {}, 0
    for comment_id, text in texts.items():
        if characters >= CHARACTERS_AT_ONCE:
            break
        few[comment_id] = text
        characters += len(text)
    return few
