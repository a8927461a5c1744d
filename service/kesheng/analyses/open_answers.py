"""A questionnaire's open answers on their way to the teacher, under the release rule.

A reading stores who wrote what as digests alone. Screening stores the words that it has cleared,
masked. Only when it has ended are the two put together, so no report's words are ever among them.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.analyses.batches import AUTHORS, digest_of
from kesheng.analyses.rows import ANSWERS, CLEARED, RELEASED, WRITTEN, erase_released, rating_for
from kesheng.courses.catalogue import course_for
from kesheng.ratings import OwnResults
from kesheng.ratings.open_answers import Written
from kesheng.store.analysis_schema import AnalysisRow, PartRow, Stage
from kesheng.store.database import Database
from kesheng.store.locks import get_row
from kesheng.text.masking import mask


class Answer(NamedTuple):
    text: str
    students: int  # who wrote these very words


_TEXTS = TypeAdapter(dict[str, str])  # by digest
_BY_QUESTION = TypeAdapter(dict[str, list[Answer]])


def read_open_answers(database: Database, staff: Staff, course_id: str) -> dict[str, list[Answer]]:
    """List by question those of the questionnaire that is published to a course."""
    with database.reading() as session:
        course = course_for(session, staff, course_id)
        if (rating := rating_for(session, staff, course)) is None:
            return {}
        group = OwnResults.model_validate(rating.results).terms[0].name
        packed = _part(session, rating.analysis_id, _released_name(group))
    if packed is None:
        return {}
    with database.writing() as session:
        audit.record(session, staff, audit.Action.READ_COMMENTS, course)
    return _BY_QUESTION.validate_json(zlib.decompress(packed))


def cleared(texts: Iterable[str]) -> bytes:
    return zlib.compress(_TEXTS.dump_json({digest_of(text): mask(text) for text in texts}))


def is_for_teachers(row: AnalysisRow) -> bool:
    """A teacher's own file is not given back to them, and an expired one is given to nobody."""
    return row.course_id is None and row.stage is not Stage.ERASING and row.due_at is not None


def release(database: Database, analysis_id: str, min_group: int) -> None:
    """Give each group its answers, if all of the file's have been screened."""
    with database.reading() as session:
        written = _part(session, analysis_id, WRITTEN)
        if written is None or _part(session, analysis_id, ANSWERS):
            return
        texts: dict[str, str] = {}
        for data in session.scalars(
            select(PartRow.data).filter_by(analysis_id=analysis_id, name=CLEARED)
        ):
            texts |= _TEXTS.validate_json(zlib.decompress(data))
    parts = {
        _released_name(group): zlib.compress(_BY_QUESTION.dump_json(answers))
        for group, students in AUTHORS.validate_json(zlib.decompress(written)).items()
        if (answers := _of_a_group(students, texts, min_group))
    }
    with database.writing_in_bulk() as session:
        row = get_row(session, AnalysisRow, analysis_id)
        waiting = session.get(PartRow, (analysis_id, WRITTEN, 0))
        if row is None or waiting is None or waiting.data != written:  # it has been read again
            return
        session.delete(waiting)
        erase_released(session, analysis_id)
        for name, data in parts.items() if is_for_teachers(row) else ():
            session.add(PartRow(analysis_id=analysis_id, name=name, position=0, data=data))


def _of_a_group(
    students: Sequence[Written], texts: Mapping[str, str], min_group: int
) -> dict[str, list[Answer]]:
    """Whatever else the author of a report wrote could name them, so it stays back too."""
    shown = [own for own in students if all(digest in texts for _, digest in own)]
    if len(shown) < min_group:
        return {}
    said: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for own in shown:
        for question, digest in set(own):
            said[question][texts[digest]] += 1
    # A digest's order is a random one, which neither the rows nor a second look can change.
    return {
        question: [
            Answer(text, said[question][text]) for text in sorted(said[question], key=digest_of)
        ]
        for question in sorted(said)
    }


def _part(session: Session, analysis_id: str, name: str) -> bytes | None:
    parts = select(PartRow.data).filter_by(analysis_id=analysis_id, name=name)
    return session.scalar(parts.limit(1))


def _released_name(group: str) -> str:
    return RELEASED + digest_of(group)
