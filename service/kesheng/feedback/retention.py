"""How long students' words are kept. A lesson keeps its figures, and a case its history."""

from datetime import datetime

from sqlalchemy import exists, select, update

from kesheng.accounts import erasures
from kesheng.accounts.audit import Action
from kesheng.feedback import answers
from kesheng.feedback.comments import EMPTIED
from kesheng.feedback.imports import COMMENTS_AT_A_TIME
from kesheng.store.case_schema import CaseEntryRow, CaseRow
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.schema import CommentRow, LessonRow, LessonState

ROWS_PER_SWEEP = 200


def erase_due(database: Database, closed_by: datetime) -> None:
    lessons = select(LessonRow.id).filter_by(comments_kept=True, state=LessonState.CLOSED)
    # A case goes after its lesson, whose figures and quotes may rest on its comments till then.
    is_in_use = exists().where(
        CommentRow.case_id == CaseRow.id, CommentRow.lesson.has(comments_kept=True)
    )
    for erase, due in (
        (_erase_lesson, lessons.where(LessonRow.closes_at <= closed_by)),
        (_erase_case, select(CaseRow.id).where(CaseRow.closed_at <= closed_by, ~is_in_use)),
    ):
        with database.reading() as session:
            row_ids = session.scalars(due.limit(ROWS_PER_SWEEP)).all()
        for row_id in row_ids:
            erase(database, row_id, closed_by)


def _erase_lesson(database: Database, lesson_id: str, closed_by: datetime) -> None:
    """Erase a few comments at a time. One that is in a case lasts as long as the case's text."""
    kept = select(CommentRow.receipt_digest).filter_by(
        lesson_id=lesson_id, withdrawn=False, case_id=None
    )
    while True:
        with database.writing_in_bulk() as session:
            lesson = get_row(session, LessonRow, lesson_id)
            if not (lesson and lesson.comments_kept and lesson.closes_at <= closed_by):
                return
            ids = session.scalars(kept.limit(COMMENTS_AT_A_TIME)).all()
            some = update(CommentRow).where(CommentRow.receipt_digest.in_(ids))
            session.execute(some.values(EMPTIED))
            lesson.digest, lesson.tally, lesson.shows_comments = None, None, False
            answers.take_off_show(session, lesson)
            answers.erase_tallies(session, lesson)
            lesson.comments_kept = len(ids) == COMMENTS_AT_A_TIME
            if not lesson.comments_kept:
                erasures.count_one(session, Action.EXPIRE_LESSONS)
                return


def _erase_case(database: Database, case_id: str, closed_by: datetime) -> None:
    lessons = select(CommentRow.lesson_id).filter_by(case_id=case_id).distinct()
    with database.writing_in_bulk() as session:
        for lesson_id in sorted(session.scalars(lessons)):
            get_row(session, LessonRow, lesson_id)
        case = get_row(session, CaseRow, case_id)
        if case and case.closed_at and case.closed_at <= closed_by:
            session.execute(update(CommentRow).filter_by(case_id=case_id).values(EMPTIED))
            session.execute(update(CaseEntryRow).filter_by(case_id=case_id).values(text=""))
            case.closed_at = None
            erasures.count_one(session, Action.EXPIRE_CASES)
