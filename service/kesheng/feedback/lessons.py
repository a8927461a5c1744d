"""Opening a lesson, finding it, and reading its score."""

import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from pydantic import Field
from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.names import checked_name
from kesheng.accounts.staff import Staff
from kesheng.accounts.tokens import digest
from kesheng.courses.catalogue import require_access
from kesheng.courses.parts import part_to_teach
from kesheng.courses.schedule import schedule_of
from kesheng.errors import BadInput, NotFound
from kesheng.feedback import ballots, codes, questions, replies, stuffing
from kesheng.feedback.documents import Score
from kesheng.feedback.readings import IS_PENDING
from kesheng.feedback.snapshots import awaits_rereading
from kesheng.opinion.grade import Summary, summarize
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.store.model_schema import TermModelRow
from kesheng.store.schedule_schema import LastingCodeRow
from kesheng.store.schema import CommentRow, CourseRow, LessonRow, LessonState, Ruling, utc_now

SECOND_CLICK = timedelta(minutes=5)  # or Back, and the button again

_NO_FIGURES = summarize([])
_PENDING = select(func.count()).where(CommentRow.lesson_id == LessonRow.id, IS_PENDING)
# A poll of a score is the commonest request, so it takes one statement and loads no object.
_SCORE = (
    select(LessonRow.state, LessonRow.min_group, LessonRow.snapshot, LessonRow.received)
    .add_columns(LessonRow.suspicion, LessonRow.ruling, LessonRow.ruling_reason)
    .add_columns(LessonRow.is_trial, LessonRow.imported)
    .add_columns(LessonRow.counts_for_course.label("counts_for_course"))
    .add_columns(LessonRow.second_snapshot, LessonRow.reread_by, TermModelRow.version)
    .add_columns(_PENDING.scalar_subquery().label("pending"))
    .add_columns(CourseRow.teacher_id, CourseRow.colleague_id, CourseRow.department)
    .join_from(LessonRow, CourseRow)
    .outerjoin(TermModelRow, TermModelRow.term == CourseRow.term)
    .where(LessonRow.id == bindparam("lesson_id"), ~LessonRow.is_gone)
)


class LessonScore(Score):
    state: LessonState = Field(description="`closing` until every comment is settled and read.")
    trial: bool = Field(description="It was opened to try Kesheng out, and is in no total.")
    imported: bool = Field(description="Its comments came from a file.")
    counted: bool = Field(description="It enters its course's score, and so totals and ranks.")
    awaits_rereading: bool = Field(description="Another model read it than its term's.")
    voided: str | None = Field(description="Why the quality office took it out of every total.")


def open_lesson(
    database: Database,
    settings: Settings,
    staff: Staff,
    course_id: str,
    title: str = "",
    *,
    with_tickets: bool = False,
    is_trial: bool = False,
    is_projected: bool = False,
    idempotency_key: str | None = None,
) -> LessonRow:
    """Without a title, the lesson is named by its number in the course.

    A request that is sent again gets the same lesson: one with the same key or, for the
    projector, one that comes while the first has only just opened. A lesson that opened by
    itself becomes the teacher's, or ends if they ask for another kind.
    """
    title = checked_name(title, required=False)
    asked = staff.username, idempotency_key, title, with_tickets, is_trial
    request_digest = digest(repr(asked)) if idempotency_key or is_projected else None
    with database.writing() as session:
        course = part_to_teach(session, staff, course_id)
        if with_tickets and not course.class_size:
            raise BadInput("Tickets need the class size. Enter it on the course's page.")
        earlier = lessons_of(session, course.id)
        for same in (each for each in earlier if each.request_digest == request_digest):
            if idempotency_key or (is_projected and _has_just_opened(same)):
                return same
        by_itself = next((it for it in earlier if it.is_scheduled and it.takes_comments), None)
        if by_itself and is_projected and not (title or with_tickets or is_trial):
            lesson = by_itself
        else:
            options = {"with_tickets": with_tickets, "is_trial": is_trial}
            lesson = start_lesson(session, settings, course, earlier, title, **options)
            lesson.rotates &= is_projected
            lesson.request_digest = request_digest
            audit.record(session, staff, audit.Action.OPEN_LESSON, lesson)
    if by_itself and not is_trial:
        # Left open, it would be a way round the tickets.
        _move_closing(
            database, by_itself, closing_time(settings) if lesson is by_itself else utc_now()
        )
    return lesson


def start_lesson(
    session: Session,
    settings: Settings,
    course: CourseRow,
    earlier: Sequence[LessonRow],
    title: str = "",
    *,
    with_tickets: bool = False,
    is_trial: bool = False,
) -> LessonRow:
    """Open the next lesson of a locked course, whether a person or the timetable asks."""
    number = 1 + sum(not each.is_trial for each in earlier)
    title = title or ("试用" if is_trial else f"第{number}次课")
    lesson = add_lesson(session, settings, course, title)
    lesson.is_trial, lesson.awaits_official_size = is_trial, not course.size_is_official
    lesson.ticket_count = (with_tickets and course.class_size) or 0
    lesson.usual_voters = stuffing.usual_voters(earlier)
    lesson.rotates = bool(earlier) and earlier[-1].rotates and not with_tickets
    if sitting := schedule_of(session, course).current(utc_now()):
        lesson.room = sitting.room
    questions.repeat(session, lesson)
    replies.ask_if_better(session, lesson)
    if settings.has_school_sign_in:
        ballots.open_box(session, lesson)
    return lesson


def _move_closing(database: Database, seen: LessonRow, closes_at: datetime) -> None:
    """It has a transaction of its own, since a lesson is locked before its course."""
    with database.writing() as session:
        if (lesson := get_row(session, LessonRow, seen.id)) and lesson.takes_comments:
            lesson.closes_at = closes_at


def _has_just_opened(lesson: LessonRow) -> bool:
    return lesson.takes_comments and utc_now() < lesson.opened_at + SECOND_CLICK


def rotate_code(database: Database, staff: Staff, lesson_id: str, *, rotates: bool) -> None:
    """Phones that are in stay in. The course's next projected lesson starts the same way."""
    with database.writing() as session:
        lesson = lesson_for(session, staff, lesson_id)
        lesson.rotates = rotates and not lesson.ticket_count


def add_lesson(session: Session, settings: Settings, course: CourseRow, title: str) -> LessonRow:
    lesson = LessonRow(
        join_code=unused_code(session),
        course=course,
        title=title,
        class_size=course.class_size,
        secret_key=secrets.token_bytes(32),
        min_group=settings.min_group,
        closes_at=closing_time(settings),
    )
    session.add(lesson)
    session.flush()
    return lesson


def unused_code(session: Session) -> str:
    """A lesson's code and a class's lasting one are typed into the same box."""
    while True:
        code = codes.random_code()
        lasting = select(LastingCodeRow.code).filter_by(code=code)
        if not session.scalar(lasting.union(select(LessonRow.join_code).filter_by(join_code=code))):
            return code


def closing_time(settings: Settings) -> datetime:
    return utc_now() + timedelta(minutes=settings.lesson_open_minutes)


def lesson_for(session: Session, staff: Staff, lesson_id: str) -> LessonRow:
    """Return a lesson that the asker may see or, locked in a write transaction, may change."""
    lesson = get_row(session, LessonRow, lesson_id)
    if lesson is None or lesson.is_gone:
        raise NotFound("No lesson has this id.")
    require_access(session, staff, lesson.course)
    return lesson


def find_lesson(database: Database, staff: Staff, lesson_id: str) -> LessonRow:
    with database.reading() as session:
        return lesson_for(session, staff, lesson_id)


def lesson_to_run(database: Database, staff: Staff, lesson_id: str) -> LessonRow:
    """Its code, tickets and kiosk link let their holder vote, so a reader gets none."""
    lesson = find_lesson(database, staff, lesson_id)
    staff.require_charge_of(lesson.course)
    return lesson


def lesson_by_code(session: Session, join_code: str) -> LessonRow | None:
    return session.scalar(select(LessonRow).filter_by(join_code=join_code))


def lessons_of(session: Session, course_id: str) -> Sequence[LessonRow]:
    """List a course's lessons, the earliest first."""
    query = select(LessonRow).filter_by(course_id=course_id, is_hidden=False)
    return session.scalars(query.order_by(LessonRow.opened_at)).all()


def figures(lesson: LessonRow) -> Summary:
    """Return the lesson's snapshot, which is all that the release rule lets staff see."""
    return Summary.model_validate(lesson.snapshot) if lesson.snapshot else _NO_FIGURES


def read_score(database: Database, staff: Staff, lesson_id: str) -> LessonScore:
    with database.reading() as session:
        return score(session, staff, lesson_id)


def score(session: Session, staff: Staff, lesson_id: str) -> LessonScore:
    lesson: Any = session.connection().execute(_SCORE, {"lesson_id": lesson_id}).first()
    if lesson is None:
        raise NotFound("No lesson has this id.")
    staff.require_sight_of(lesson)
    is_suspect = lesson.suspicion and lesson.ruling is not Ruling.CLEARED
    is_waiting = bool(lesson.version) and awaits_rereading(lesson, lesson.version)
    return LessonScore(
        **(lesson.snapshot or dict(_NO_FIGURES)),
        received=lesson.received,
        pending=lesson.pending,
        withheld=None if lesson.snapshot else _why_withheld(lesson.state, lesson.min_group),
        suspect=str(stuffing.REASONS[lesson.suspicion]) if is_suspect else None,
        state=lesson.state,
        trial=lesson.is_trial,
        imported=lesson.imported,
        counted=bool(lesson.counts_for_course) and not is_waiting,
        awaits_rereading=is_waiting,
        voided=lesson.ruling_reason if lesson.ruling is Ruling.VOIDED else None,
    )


def _why_withheld(state: LessonState, min_group: int) -> str:
    match state:
        case LessonState.OPEN:
            return (
                f"So that no student can be singled out, figures appear once "
                f"{2 * min_group} have given an opinion, or {min_group} at closing."
            )
        case LessonState.CLOSING:
            return "The last comments are still being transcribed or confirmed."
        case LessonState.CLOSED:
            return f"Fewer than {min_group} students gave an opinion of the teaching."
