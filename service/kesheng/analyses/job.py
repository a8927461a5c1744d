"""The job that analyses an uploaded file, and stores its reports or its question."""

import io
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from sqlalchemy import func, literal, select
from sqlalchemy.orm import Session

from kesheng import jobs
from kesheng.analyses import collected, retention
from kesheng.analyses.batches import Packed
from kesheng.analyses.choices import Choices
from kesheng.analyses.groups import GROUPS, Group
from kesheng.analyses.outcome import Outcome
from kesheng.analyses.rows import (
    ANSWERS,
    CLEARED,
    WRITTEN,
    analyses_where,
    erase_parts,
    erase_released,
)
from kesheng.analyses.screening import SCREEN
from kesheng.analyses.work import Part, Product, Request, work
from kesheng.courses.directory import directory_of, is_called
from kesheng.courses.rules import rules_of
from kesheng.errors import KeshengError, Message
from kesheng.processes import at_low_priority
from kesheng.ratings import GroupResult
from kesheng.settings import Settings
from kesheng.store.analysis_schema import SCREENED, UPLOAD, AnalysisRow, Kind, PartRow, Stage
from kesheng.store.database import Database
from kesheng.store.locks import get_row, lock_name
from kesheng.store.schema import CourseRow, utc_now
from kesheng.store.survey_schema import SurveyRow
from kesheng.tables.table import fold

ANALYZE = jobs.Kind("analyze_file")

_UNFINISHED = (Stage.WAITING, Stage.RUNNING)


def analyze(database: Database, analysis_id: str, settings: Settings) -> None:
    with database.writing() as session:
        if (row := _unfinished(session, analysis_id)) is None:
            return
        if row.file_due_at is None and not row.survey_id:  # it is in no backup
            gone = Message.of("The file is no longer kept. Upload it again.")
            _store(session, settings, row, Product(Outcome(failure=gone)))
            return
        row.stage = Stage.RUNNING
        choices, is_teachers = Choices.model_validate(row.options), row.course_id is not None
        screened = select(PartRow.data).filter_by(analysis_id=analysis_id, name=SCREENED)
        request = Request(
            row.kind,
            row.file_name,
            choices,
            settings.min_group,
            is_teachers,
            row.model,
            wants_open_answers=row.kind is Kind.RATINGS and not row.is_example,
            screened=session.scalar(screened) or b"",
        )
    with database.reading() as session:
        to_do = _work_on(session, row, request)
    product = at_low_priority(to_do)
    product = _with_own_group(product, row.course) if row.course else product
    with database.writing() as session:
        lock_name(session, f"analyses by {row.owner_id}")  # one may replace another
        current = _unfinished(session, analysis_id)
        if current and current.revision == row.revision:
            _store(session, settings, current, product)


def fail(database: Database, analysis_id: str, error: KeshengError, settings: Settings) -> None:
    with database.writing() as session:
        if row := _unfinished(session, analysis_id):
            _store(session, settings, row, Product(Outcome(failure=error.message)))


def is_wanted(database: Database, analysis_id: str) -> bool:
    with database.reading() as session:
        return _unfinished(session, analysis_id) is not None


def requeue(database: Database) -> None:
    """Give each unfinished analysis a job, if it has none."""
    unfinished = select(AnalysisRow.id, literal(0)).where(AnalysisRow.stage.in_(_UNFINISHED))
    jobs.defer_missing(database, ANALYZE, unfinished)


def _work_on(session: Session, row: AnalysisRow, request: Request) -> Callable[[], Product]:
    if row.survey_id:
        return partial(collected.analyze, collected.load(session, row.survey_id))
    file = io.BytesIO()  # on disk, it could outlive a process that is killed
    chunks = select(PartRow.data).filter_by(analysis_id=row.id, name=UPLOAD)
    in_order = chunks.order_by(PartRow.position).execution_options(yield_per=1)
    file.writelines(session.scalars(in_order))
    if row.kind is Kind.RATINGS and not (request.is_teachers or row.is_example):
        request = replace(
            request,
            directory=directory_of(session),
            departments=row.departments,
            rules=rules_of(session),
        )
    return partial(work, request, file)


def _unfinished(session: Session, analysis_id: str) -> AnalysisRow | None:
    row = get_row(session, AnalysisRow, analysis_id)
    return row if row and row.stage in _UNFINISHED else None


def _with_own_group(product: Product, course: CourseRow) -> Product:
    """A teacher's questionnaire is never published, so only their own course's results stay."""
    parts = dict(product.parts)
    if packed := parts.pop(Part.GROUPS, None):
        own = _own_group(GROUPS.validate_json(zlib.decompress(packed)), course)
        return replace(
            product, outcome=product.outcome.model_copy(update={"own": own}), parts=parts
        )
    return product


def _own_group(groups: Sequence[Group], course: CourseRow) -> GroupResult | None:
    """Return the only group, or the one that fits."""
    teacher = fold(course.teacher.name) if course.teacher else None
    fitting = [
        group
        for group in groups
        if group.result.term in (None, course.term)
        and (group.result.course is None or is_called(course, group.result.course))
        and (group.identity is None or fold(group.identity.name) == teacher)
    ]
    found = groups if len(groups) == 1 else fitting
    return found[0].result if len(found) == 1 else None


def _store(session: Session, settings: Settings, row: AnalysisRow, product: Product) -> None:
    outcome = product.outcome.after(Outcome.model_validate(row.outcome or {}))
    row.outcome = outcome.model_dump(mode="json")
    row.stage = outcome.stage
    row.due_at = utc_now() + retention.kept_for(settings, row)
    if row.survey_id and (survey := session.get(SurveyRow, row.survey_id)):
        # Analysing it again must not keep students' words for longer than they were told.
        row.due_at = min(row.due_at, survey.closes_at + timedelta(days=settings.retention_days))
    if row.file_due_at and outcome.may_read_otherwise:
        row.file_due_at = row.due_at if outcome.question else utc_now() + retention.FILE_KEPT_FOR
    else:
        retention.give_up_file(row)
    if product.model:
        row.model = product.model
    erase_parts(session, row.id, product.parts)
    for name, data in product.parts.items():
        session.add(PartRow(analysis_id=row.id, name=name.value, position=0, data=data))
    if product.parts:  # another reading has other groups
        erase_parts(session, row.id, [WRITTEN])
        erase_released(session, row.id)
    if product.authors:
        session.add(PartRow(analysis_id=row.id, name=WRITTEN, position=0, data=product.authors))
    if product.cleared:
        session.add(PartRow(analysis_id=row.id, name=CLEARED, position=0, data=product.cleared))
    if product.open_answers.batches or product.authors:
        _set_aside(session, row, product.open_answers)
    if row.stage is Stage.DONE and (row.course_id or row.is_example):
        _keep_the_newest(session, row)


def _set_aside(session: Session, row: AnalysisRow, answers: Packed) -> None:
    """Those of an earlier reading may still be waiting."""
    last = select(func.max(PartRow.position)).filter_by(analysis_id=row.id)
    last = last.where(PartRow.name.in_((ANSWERS, CLEARED)))
    for position, data in enumerate(answers.batches, (session.scalar(last) or 0) + 1):
        session.add(PartRow(analysis_id=row.id, name=ANSWERS, position=position, data=data))
    session.merge(PartRow(analysis_id=row.id, name=SCREENED, position=0, data=answers.digests))
    jobs.defer(session, SCREEN, row.id)


def _keep_the_newest(session: Session, row: AnalysisRow) -> None:
    """A course has one analysis of each kind. An example replaces only an example."""
    alike = analyses_where(
        session,
        owner_id=row.owner_id,
        course_id=row.course_id,
        kind=row.kind,
        is_example=row.is_example,
        stage=Stage.DONE,
    )
    for older in alike[1:]:
        retention.discard(session, older)
