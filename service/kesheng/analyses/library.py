"""Uploading a file, having it read again, and reading or deleting its analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import IO

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from kesheng import jobs, ratings
from kesheng.accounts import audit
from kesheng.accounts.staff import OFFICE, Staff
from kesheng.analyses import retention
from kesheng.analyses.choices import Choices
from kesheng.analyses.job import ANALYZE
from kesheng.analyses.outcome import Outcome
from kesheng.analyses.rows import (
    HAS_UNREAD_ANSWERS,
    analyses_where,
    analysis_for,
    may_read,
    stored_part,
)
from kesheng.analyses.work import USES, Part
from kesheng.courses.catalogue import taught_course
from kesheng.errors import BadInput, Conflict, Forbidden, Unavailable
from kesheng.learning import examples
from kesheng.store.analysis_schema import UPLOAD, AnalysisRow, Kind, PartRow, RatingRow, Stage
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow, utc_now
from kesheng.tables.account import Use
from kesheng.transcription.recordings import CHUNK_BYTES, SPARE_DISK_BYTES

MAX_OFFICE_FILE_BYTES = 200 * 2**20
MAX_UNFINISHED_EACH = 5
OFFICE_KINDS = (Kind.RATINGS, Kind.TRAINING)  # the others name a class's students
EXAMPLES = {
    Kind.RATINGS: (ratings.EXAMPLE, "示例问卷.csv"),
    Kind.TRAINING: (examples.LAST_TERM, "示例：上学期.csv"),
    Kind.PREDICTION: (examples.THIS_TERM, "示例：本学期.csv"),
    Kind.GROUPING: (examples.THIS_TERM, "示例：本学期.csv"),
}


@dataclass(frozen=True)
class Order:
    kind: Kind
    course_id: str | None  # None for the office
    choices: Choices
    model_id: str = ""  # the training to predict with


@dataclass(frozen=True)
class Entry:
    row: AnalysisRow
    course_count: int = 0  # that show its results
    has_unread_answers: bool = False

    @property
    def outcome(self) -> Outcome:
        return Outcome.model_validate(self.row.outcome or {})

    @property
    def choices(self) -> Choices:
        return Choices.model_validate(self.row.options)

    @property
    def uses(self) -> Sequence[Use]:
        """List what a column may be read as."""
        return USES[self.row.kind]

    @property
    def has_report(self) -> bool:
        return self.row.stage is Stage.DONE and self.row.due_at is not None


def check_uploader(database: Database, staff: Staff, course_id: str | None) -> None:
    with database.reading() as session:
        _place(session, staff, course_id)


def upload(
    database: Database,
    staff: Staff,
    order: Order,
    name: str,
    file: IO[bytes],
    is_example: bool = False,
) -> str:
    """Store the file, queue its analysis, and return that analysis's id."""
    if database.room_bytes() < MAX_OFFICE_FILE_BYTES + SPARE_DISK_BYTES:
        raise Unavailable("The server's disk has no room for this file. Tell your IT office.")
    with database.writing() as session:
        course = _place(session, staff, order.course_id)
        if course is None and order.kind not in OFFICE_KINDS:
            raise Forbidden("Only the course's own teacher may see this.")
        _check_turn(session, staff)
        due_at = utc_now() + retention.UNFINISHED_KEPT_FOR
        row = AnalysisRow(
            kind=order.kind,
            owner_id=staff.user_id,
            course=course,
            departments=staff.departments,
            file_name=name,
            is_example=is_example,
            stage=Stage.RECEIVING,
            due_at=due_at,
            file_due_at=due_at,
            options=order.choices.model_dump(mode="json"),
        )
        if course and order.kind is Kind.PREDICTION and not is_example:
            row.model = _chosen_model(session, staff, course, order.model_id)
        session.add(row)
    for position, data in enumerate(iter(partial(file.read, CHUNK_BYTES), b"")):
        with database.writing_in_bulk() as session:
            session.add(PartRow(analysis_id=row.id, name=UPLOAD, position=position, data=data))
    with database.writing() as session:
        row = session.get_one(AnalysisRow, row.id)
        row.stage = Stage.WAITING
        jobs.defer(session, ANALYZE, row.id)
        audit.record(session, staff, audit.Action.UPLOAD_FILE, row, _scoring(row))
    return row.id


def try_example(database: Database, staff: Staff, kind: Kind, course_id: str | None) -> str:
    path, name = EXAMPLES[kind]
    order = Order(kind, course_id, Choices(target=examples.TARGET))
    with path.open("rb") as file:
        return upload(database, staff, order, name, file, is_example=True)


def answer(database: Database, staff: Staff, analysis_id: str, given: Sequence[str]) -> None:
    with database.writing() as session:
        row = analysis_for(session, staff, analysis_id)
        question = Entry(row).outcome.question
        if row.stage is not Stage.ASKING or question is None:
            raise Conflict("This question has been answered.")
        _queue_again(session, row, Entry(row).choices.answered(question, given))


def read_again(
    database: Database,
    staff: Staff,
    analysis_id: str,
    revision: int | None,
    fields: Mapping[str, str],
) -> None:
    """Take the form that the page of this `revision` showed."""
    with database.writing() as session:
        row = analysis_for(session, staff, analysis_id)
        if row.file_due_at is None:
            raise Conflict("The file is no longer kept. Upload it again.")
        if row.revision != revision or row.stage in (Stage.WAITING, Stage.RUNNING):
            raise Conflict("The file has just been read again. Check its result first.")
        found = {column.number: column.use for column in Entry(row).outcome.columns}
        _queue_again(session, row, Entry(row).choices.revised(fields, found))
        audit.record(session, staff, audit.Action.READ_FILE_AGAIN, row, _scoring(row))


def entries(database: Database, staff: Staff, course_id: str | None) -> list[Entry]:
    """List a course's, or else the office's. The newest comes first."""
    with database.reading() as session:
        _place(session, staff, course_id)
        counts = _course_counts(session)
        rows = analyses_where(session, course_id=course_id)
    return [Entry(row, counts.get(row.id, 0)) for row in rows if may_read(staff, row)]


def entry(database: Database, staff: Staff, analysis_id: str) -> Entry:
    with database.reading() as session:
        row = analysis_for(session, staff, analysis_id)
        counts = _course_counts(session) if row.is_shared else {}
        is_unread = session.scalar(
            select(AnalysisRow.id).where(HAS_UNREAD_ANSWERS).filter_by(id=row.id)
        )
    return Entry(row, counts.get(row.id, 0), bool(is_unread))


def models_for(database: Database, staff: Staff, course_id: str) -> list[Entry]:
    with database.reading() as session:
        return list(map(Entry, _models(session, staff, taught_course(session, staff, course_id))))


def read_part(database: Database, staff: Staff, analysis_id: str, part: Part) -> bytes:
    with database.reading() as session:
        return stored_part(session, analysis_for(session, staff, analysis_id), part)


def export_part(database: Database, staff: Staff, analysis_id: str, part: Part) -> bytes:
    content = read_part(database, staff, analysis_id, part)
    with database.writing() as session:
        row = analysis_for(session, staff, analysis_id)
        audit.record(session, staff, audit.Action.EXPORT_REPORT, row)
    return content


def delete(database: Database, staff: Staff, analysis_id: str) -> str | None:
    """Delete it with whatever it shows on courses' pages, and return its own course's id."""
    with database.writing() as session:
        row = analysis_for(session, staff, analysis_id)
        audit.record(session, staff, audit.Action.DELETE, row)
        retention.discard(session, row)
    return row.course_id


def _queue_again(session: Session, row: AnalysisRow, choices: Choices) -> None:
    row.options = choices.model_dump(mode="json")
    row.revision += 1
    row.stage, row.due_at = Stage.WAITING, utc_now() + retention.UNFINISHED_KEPT_FOR
    jobs.defer(session, ANALYZE, row.id)


def _scoring(row: AnalysisRow) -> str:
    return "" if row.course else Entry(row).choices.scoring


def _course_counts(session: Session) -> dict[str, int]:
    counts = select(RatingRow.analysis_id, func.count()).group_by(RatingRow.analysis_id)
    return dict(session.execute(counts).all())


def _place(session: Session, staff: Staff, course_id: str | None) -> CourseRow | None:
    if course_id is None:
        staff.require(*OFFICE)
        return None
    return taught_course(session, staff, course_id)


def _check_turn(session: Session, staff: Staff) -> None:
    holds_a_file = AnalysisRow.stage.in_((Stage.WAITING, Stage.RUNNING, Stage.ASKING))
    unfinished = select(func.count()).where(holds_a_file, AnalysisRow.owner_id == staff.user_id)
    if session.scalars(unfinished).one() >= MAX_UNFINISHED_EACH:
        raise Conflict(
            "You have {count} unfinished analyses. Finish or delete one first.",
            count=MAX_UNFINISHED_EACH,
        )


def _models(session: Session, staff: Staff, course: CourseRow) -> list[AnalysisRow]:
    """List those trained in the teacher's courses, and those that the office offers this one."""
    trained = analyses_where(session, kind=Kind.TRAINING, stage=Stage.DONE, is_example=False)
    return [
        row
        for row in trained
        if (row.course and staff.owns(row.course))
        or (row.is_shared and row.covers(course.department))
    ]


def _chosen_model(session: Session, staff: Staff, course: CourseRow, model_id: str) -> str | None:
    for row in _models(session, staff, course):
        if row.id == model_id:
            return row.model
    raise BadInput("Choose a model, or train one first.")
