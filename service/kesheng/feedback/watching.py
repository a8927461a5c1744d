"""What a student's open page keeps up with."""

from pydantic import BaseModel

from kesheng.feedback import codes
from kesheng.feedback.lessons import lesson_by_code
from kesheng.feedback.questions import Question, questions_of
from kesheng.store.database import Database


class Watched(BaseModel):
    open: bool
    questions: list[Question]


def watch(database: Database, join_code: str, scan_key: str | None) -> Watched:
    """A wrong key and a lesson that has gone both look closed.

    So no code can be guessed here, and a class whose lesson was deleted is not taken for a guesser.
    """
    with database.reading() as session:
        lesson = lesson_by_code(session, join_code)
        if lesson is None or not codes.matches(scan_key, codes.scan_key(lesson)):
            return Watched(open=False, questions=[])
        asked = map(Question.of, questions_of(session, lesson.id))
        return Watched(open=lesson.takes_comments, questions=list(asked))
