"""Takes waiting analyses in turn. Any server may run any of them, and take over a dead one's."""

import threading
import zlib
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import partial
from itertools import count
from typing import NamedTuple

from sqlalchemy.orm import Session

from kesheng.classroom.campus import Campus
from kesheng.classroom.evidence import retention
from kesheng.classroom.evidence.child import work_apart
from kesheng.classroom.evidence.choices import Choices
from kesheng.classroom.evidence.matching import own_group
from kesheng.classroom.evidence.work import GROUPS, Part, Product, Task, failure
from kesheng.errors import Unavailable
from kesheng.store import analysis_queries
from kesheng.store.analysis_queries import UPLOAD
from kesheng.store.analysis_schema import AnalysisRow, PartRow, Stage
from kesheng.store.schema import utc_now

MAX_RUNNING = 2  # so that a class's file need not wait for a whole school's
MAX_ATTEMPTS = 3
LEASE = timedelta(seconds=60)


class Claim(NamedTuple):
    analysis_id: str
    attempt: int
    task: Task


def tend(campus: Campus, now: datetime) -> None:
    """The sweep's part: erase what is due, and start what is waiting."""
    retention.erase_due(campus, now)
    if claim := claim_next(campus, now):
        threading.Thread(target=run, args=(campus, claim), daemon=True).start()


def claim_next(campus: Campus, now: datetime) -> Claim | None:
    with campus.database.reading() as session:
        if _next(session, now) is None:
            return None  # as on most sweeps, with no turn taken from a writer
    with campus.database.writing() as session:
        row = _next(session, now)
        if row is None:
            return None
        if row.stage is Stage.RUNNING and row.attempts >= MAX_ATTEMPTS:
            stopped = Unavailable("The server stopped each time that it analysed this file.")
            _settle(campus, session, row, failure(stopped))
            return None
        row.stage, row.attempts, row.due_at = Stage.RUNNING, row.attempts + 1, now + LEASE
        task = Task(
            row.kind,
            row.file_name,
            Choices.model_validate(row.options),
            campus.settings.min_group,
            is_teachers=row.course_id is not None,
            model=row.model,
        )
        return Claim(row.id, row.attempts, task)


def run(campus: Campus, claim: Claim) -> None:
    chunks = uploaded_chunks(campus, claim.analysis_id)
    if product := work_apart(claim.task, chunks, partial(_renew, campus, claim)):
        finish(campus, claim, product)


def uploaded_chunks(campus: Campus, analysis_id: str) -> Iterator[bytes]:
    for position in count():
        with campus.database.reading() as session:
            chunk = analysis_queries.part(session, analysis_id, UPLOAD, position)
        if chunk is None:
            return
        yield chunk


def finish(campus: Campus, claim: Claim, product: Product) -> None:
    with campus.database.writing() as session:
        if row := _held(session, claim):
            _settle(campus, session, row, product)


def _next(session: Session, now: datetime) -> AnalysisRow | None:
    unfinished = analysis_queries.at_stages(session, (Stage.WAITING, Stage.RUNNING))
    free = [each for each in unfinished if _is_free(each, now)]
    return free[0] if free and len(unfinished) - len(free) < MAX_RUNNING else None


def _is_free(row: AnalysisRow, now: datetime) -> bool:
    has_lapsed = row.stage is Stage.RUNNING and row.due_at is not None and row.due_at <= now
    return row.stage is Stage.WAITING or has_lapsed


def _held(session: Session, claim: Claim) -> AnalysisRow | None:
    row = session.get(AnalysisRow, claim.analysis_id)
    return row if row and (row.stage, row.attempts) == (Stage.RUNNING, claim.attempt) else None


def _renew(campus: Campus, claim: Claim) -> bool:
    with campus.database.writing() as session:
        if row := _held(session, claim):
            row.due_at = utc_now() + LEASE
        return row is not None


def _settle(campus: Campus, session: Session, row: AnalysisRow, product: Product) -> None:
    outcome, parts = product.outcome.model_copy(), dict(product.parts)
    if row.course and Part.GROUPS in parts:
        groups = GROUPS.validate_json(zlib.decompress(parts.pop(Part.GROUPS)))
        outcome.own = own_group(groups, row.course)
    row.stage = (
        Stage.ASKING if outcome.question else Stage.FAILED if outcome.failure else Stage.DONE
    )
    row.outcome = outcome.model_dump(mode="json")
    row.due_at = utc_now() + retention.kept_for(campus, row)
    if row.stage is not Stage.ASKING:
        row.model = product.model
    for name, data in parts.items():
        session.add(PartRow(analysis_id=row.id, name=name.value, position=0, data=data))
    if row.stage is Stage.DONE and (row.course_id or row.is_example):
        _keep_the_newest(session, row)


def _keep_the_newest(session: Session, row: AnalysisRow) -> None:
    """A course has one analysis of each kind. An example replaces only an example."""
    alike = analysis_queries.analyses_where(
        session,
        owner_id=row.owner_id,
        course_id=row.course_id,
        kind=row.kind,
        is_example=row.is_example,
    )
    for older in [each for each in alike if each.stage is Stage.DONE][1:]:
        retention.condemn(session, older)
