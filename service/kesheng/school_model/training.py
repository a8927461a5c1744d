"""Teaches the model the corrections that officers have accepted.

It runs on request, and not at each mark, because each training makes a model of its own.
"""

from functools import partial

from sqlalchemy import func, select, update

from kesheng import jobs
from kesheng.accounts import audit, tasks
from kesheng.accounts.staff import Staff
from kesheng.errors import Conflict
from kesheng.processes import at_low_priority
from kesheng.school_model import files
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.schema import CommentRow, Mark, Role

TRAIN = jobs.Kind("train")

_IS_ACCEPTED = CommentRow.mark == Mark.ACCEPTED


def count_corrections(database: Database) -> int:
    with database.reading() as session:
        return session.scalars(select(func.count()).where(_IS_ACCEPTED)).one()


def start(database: Database, staff: Staff) -> str:
    """Return the task's id. Its outcome has `still_misread`, as one mark may be outweighed."""
    staff.require(Role.ADMINISTRATOR)
    if not count_corrections(database):
        raise _nothing_to_learn()
    return tasks.start(database, staff, TRAIN)


def train(task: tasks.Task, settings: Settings) -> None:
    from kesheng.opinion.school.corrections import learn_corrections  # slow to import

    text = CommentRow.reading["text"].as_string()
    accepted = select(CommentRow.receipt_digest, text, CommentRow.marked_sentiment)
    with task.database.reading() as session:
        rows = session.execute(accepted.where(_IS_ACCEPTED)).all()
    if not rows:
        raise _nothing_to_learn()
    ids, texts, sentiments = zip(*rows, strict=True)
    marked = zip(texts, sentiments, strict=True)
    with files.changing(task.database, settings) as folder:
        outcome = at_low_priority(partial(learn_corrections, folder, marked, settings))
    with task.finishing(still_misread=len(outcome.still_misread)) as session:
        learned = update(CommentRow).where(_IS_ACCEPTED, CommentRow.receipt_digest.in_(ids))
        session.execute(learned.values(mark=Mark.LEARNED))
        audit.record(session, task.staff, audit.Action.TRAIN)


def _nothing_to_learn() -> Conflict:
    return Conflict("There are no accepted corrections to learn from.")
