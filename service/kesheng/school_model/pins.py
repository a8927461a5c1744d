"""A term is compared under one version of the opinion model: the first to sum up a lesson in it."""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from kesheng.opinion.school.active import Loaded
from kesheng.store.locks import lock_name
from kesheng.store.model_schema import KeptModelRow, TermModelRow
from kesheng.store.schema import CourseRow, LessonRow

SCORED_BY = LessonRow.snapshot["model_version"].as_string()

_LOCK = "term models"


def compared_version(session: Session, term: str) -> str | None:
    """Return the version whose lessons alone enter the term's totals and ranks, if it has any."""
    if pinned := session.scalar(select(TermModelRow.version).filter_by(term=term)):
        return pinned
    # Nothing has closed yet, but open lessons have figures too.
    scored = select(SCORED_BY.label("version")).join_from(LessonRow, CourseRow)
    versions = scored.where(CourseRow.term == term, LessonRow.counts_for_course).subquery().c
    known = select(versions.version).where(versions.version.is_not(None)).group_by(versions.version)
    most: str | None = session.scalar(known.order_by(func.count().desc(), versions.version))
    return most


def models_differ(session: Session, *terms: str) -> bool:
    """Say whether a change between these terms may be the model's, and not the teaching's."""
    return len({compared_version(session, term) for term in terms} - {None}) > 1


def held(session: Session, term: str) -> TermModelRow | None:
    """Return the term's row, which nobody can then change until this transaction ends."""
    return session.get(TermModelRow, term, with_for_update={"read": True}, populate_existing=True)


def may_pin(lesson: LessonRow) -> bool:
    """A lesson that could never count must not choose its term's model."""
    return bool(lesson.snapshot) and not (lesson.is_trial or lesson.self_reported)


def pin(session: Session, term: str, model: Loaded) -> None:
    """Give the term this model, unless it has one."""
    if held(session, term):
        return
    keep(session, model)
    if not held(session, term):  # now that others have to wait
        session.add(TermModelRow(term=term, version=model.reader.version))


def keep(session: Session, model: Loaded) -> None:
    lock_name(session, _LOCK)
    version = model.reader.version
    if not session.scalar(select(KeptModelRow.version).filter_by(version=version)):
        session.add(KeptModelRow(version=version, aspects=model.aspects, archive=model.archive))


def drop_unused(session: Session) -> None:
    lock_name(session, _LOCK)
    version = KeptModelRow.version
    is_needed = (TermModelRow.version == version) | (TermModelRow.next_version == version)
    session.execute(delete(KeptModelRow).where(~select(1).where(is_needed).exists()))
