"""Reads the comments of unclosed lessons again when their term's model has changed."""

from collections.abc import Sequence

from sqlalchemy import Select, case, func, select

from kesheng import jobs
from kesheng.feedback.changes import changing
from kesheng.feedback.readings import TEXT, record_reading
from kesheng.school_model import readers
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, CourseRow, LessonRow, LessonState

REREAD = jobs.Kind("reread_lesson", step=1)

# One job is a few seconds' work, which is all that stopping waits for, and one short transaction.
COMMENTS_AT_ONCE = 50
CHARACTERS_AT_ONCE = 4000
_TURNS = {LessonState.CLOSING: 0, LessonState.OPEN: 1}  # a teacher is waiting for the first


def terms_with_unclosed_lessons(database: Database) -> Sequence[str]:
    terms = select(CourseRow.term).distinct().join(LessonRow)
    with database.reading() as session:
        return session.scalars(terms.where(LessonRow.state.in_(_TURNS))).all()


def queue_outdated(database: Database, term: str, model_version: str) -> None:
    is_unclosed = LessonRow.state.in_(_TURNS) & LessonRow.course.has(term=term)
    is_outdated = LessonRow.read_by.is_(None) | LessonRow.read_by.not_in(("", model_version))
    turn = case(*((LessonRow.state == state, turn) for state, turn in _TURNS.items()))
    jobs.defer_missing(database, REREAD, select(LessonRow.id, turn).where(is_unclosed, is_outdated))


def reread(database: Database, settings: Settings, lesson_id: str) -> None:
    """Reread some of the lesson's comments, and defer the rest."""
    if (choice := readers.choose_for_lesson(database, settings, lesson_id)) is None:
        return
    reader = choice.model.reader
    outdated = _outdated(lesson_id, reader.version)
    with database.reading() as session:
        rows = session.scalars(outdated.limit(COMMENTS_AT_ONCE))
        texts = _first_few({row.receipt_digest: row.reading["text"] for row in rows if row.reading})
    readings = dict(zip(texts, reader.read_many(texts.values()), strict=True))
    with database.writing_in_bulk() as session:
        lesson = get_row(session, LessonRow, lesson_id)
        if lesson is None or lesson.state is LessonState.CLOSED:
            return
        # Its author may have corrected or withdrawn a comment, or another process read it.
        candidates = outdated.add_columns(TEXT).where(CommentRow.receipt_digest.in_(texts))
        same = [
            row for row, text in session.execute(candidates) if text == texts[row.receipt_digest]
        ]
        with changing(session, lesson, *same):
            for comment in same:
                record_reading(comment, readings[comment.receipt_digest])
            if session.scalar(select(func.count()).select_from(outdated.limit(1).subquery())):
                lesson.read_by = None
                jobs.defer(session, REREAD, lesson_id, turn=_TURNS[lesson.state])
            else:
                lesson.read_by = reader.version


def _outdated(lesson_id: str, version: str) -> Select[CommentRow]:
    is_by_another = CommentRow.reading["model_version"].as_string() != version
    return select(CommentRow).filter_by(lesson_id=lesson_id).where(is_by_another)


def _first_few(texts: dict[str, str]) -> dict[str, str]:
    few, characters = {}, 0
    for comment_id, text in texts.items():
        if characters >= CHARACTERS_AT_ONCE:
            break
        few[comment_id] = text
        characters += len(text)
    return few
