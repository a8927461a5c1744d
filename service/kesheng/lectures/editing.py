"""Correcting a transcript: one passage, or a wording throughout, and taking either back."""

from collections.abc import Sequence

from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session, defer

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.errors import BadInput, Conflict
from kesheng.lectures.library import lecture_for
from kesheng.lectures.wording import (
    MAX_PASSAGE_CHARACTERS,
    corrections_in,
    replaced,
    replacements_of,
    reword,
    worded,
)
from kesheng.store.database import Database
from kesheng.store.speech_schema import LectureRow, PassageRow, ReplacementRow
from kesheng.store.text import storable
from kesheng.text.glossary import MAX_HOTWORD_CHARACTERS

MAX_REPLACEMENTS = 500
_MAX_OFFERS = 5
_ROUNDING_S = 0.001  # of the times that are given out


class Line(BaseModel):
    start: float
    end: float
    text: str | None = Field(description="Null where the recogniser failed.")
    heard: str | None = Field(description="What the recogniser wrote.")

    @classmethod
    def of(cls, row: PassageRow) -> "Line":
        start, end = round(row.start_s, 3), round(row.end_s, 3)
        return cls(start=start, end=end, text=row.text, heard=row.heard)


class Wording(BaseModel):
    wrong: str
    right: str


class Offer(Wording):
    places: int = Field(description="How many it would change, of those heard so far.")


class Replacement(Wording):
    id: str
    places: int = Field(description="How many it has changed.")


class Changes(BaseModel):
    revision: int = Field(description="Send it as `since` to get only later changes.")
    passages: list[Line]
    replacements: list[Replacement]


class Corrected(BaseModel):
    passage: Line
    offers: list[Offer] = Field(description="The edit's corrections, to replace throughout.")


def changes_since(database: Database, staff: Staff, lecture_id: str, since: int = -1) -> Changes:
    """List the passages heard or changed after a revision, or all of them."""
    with database.reading() as session:
        lecture = lecture_for(session, staff, lecture_id)
        rows = _passages(session, lecture, max(-1, min(since, lecture.revision)))
        return Changes(
            revision=lecture.revision,
            passages=list(map(Line.of, rows)),
            replacements=list(map(_described, replacements_of(session, lecture.id))),
        )


def correct_passage(
    database: Database,
    staff: Staff,
    lecture_id: str,
    start_s: float,
    text: str | None,
    was: str | None,
) -> Corrected:
    """Replace the text `was` with `text` or, given None, with what the recogniser heard."""
    typed = text and _one_line(text)
    with database.writing() as session:
        lecture = lecture_for(session, staff, lecture_id)
        if typed and len(typed) > MAX_PASSAGE_CHARACTERS:
            raise BadInput("A line holds up to {limit} characters.", limit=MAX_PASSAGE_CHARACTERS)
        starts_then = PassageRow.start_s.between(start_s - _ROUNDING_S, start_s + _ROUNDING_S)
        row = session.scalar(select(PassageRow).filter_by(lecture_id=lecture.id).where(starts_then))
        if row is None:
            raise BadInput("No passage starts at that time.")
        if (wanted := row.heard if typed is None else typed) != row.text:
            if was != row.text:
                raise Conflict("Someone has changed this line meanwhile. Check it, and save again.")
            lecture.revision += 1
            row.typed_text, row.typed_revision = typed, lecture.revision
            reword(lecture, row, wanted)
            audit.record(session, staff, audit.Action.CORRECT_TRANSCRIPT, lecture)
        line = Line.of(row)
    edits = corrections_in(was[:MAX_PASSAGE_CHARACTERS], typed) if was and typed else ()
    wordings = [
        Wording(wrong=wrong, right=right)
        for wrong, right in dict.fromkeys((wrong.strip(), right.strip()) for wrong, right in edits)
        if _is_term(wrong) and _is_term(right)
    ]
    return Corrected(passage=line, offers=offers(database, staff, lecture_id, wordings))


def offers(
    database: Database, staff: Staff, lecture_id: str, wordings: Sequence[Wording]
) -> list[Offer]:
    """Count the places that each replacement would change, and change nothing."""
    with database.reading() as session:
        rows = _passages(session, lecture_for(session, staff, lecture_id))
    return [
        Offer(wrong=each.wrong, right=each.right, places=sum(_places(row, each) for row in rows))
        for each in map(_checked, wordings[:_MAX_OFFERS])
    ]


def replace_throughout(
    database: Database, staff: Staff, lecture_id: str, wording: Wording
) -> Replacement:
    """Replace it in what has been heard, and in whatever is still to be."""
    with database.writing() as session:
        lecture, wording = lecture_for(session, staff, lecture_id), _checked(wording)
        rows = [row for row in _passages(session, lecture) if _places(row, wording)]
        earlier = replacements_of(session, lecture.id)
        for each in earlier:
            if (each.wrong, each.right) == (wording.wrong, wording.right) and not rows:
                return _described(each)
        if len(earlier) >= MAX_REPLACEMENTS:
            raise Conflict("A lecture holds up to {limit} replacements.", limit=MAX_REPLACEMENTS)
        lecture.revision += 1
        new = ReplacementRow(
            lecture_id=lecture.id, revision=lecture.revision, places=0, **wording.model_dump()
        )
        session.add(new)
        _apply(session, lecture, [*earlier, new])
        audit.record(session, staff, audit.Action.REPLACE_IN_TRANSCRIPT, lecture)
        return _described(new)


def undo_replacement(database: Database, staff: Staff, lecture_id: str, undone_id: str) -> None:
    """Lines that someone has saved since stay as they were saved."""
    with database.writing() as session:
        lecture = lecture_for(session, staff, lecture_id)
        undone = session.get(ReplacementRow, undone_id)
        if undone and undone.lecture_id == lecture.id:
            session.delete(undone)
            lecture.revision += 1
            _apply(session, lecture, replacements_of(session, lecture.id))
            audit.record(session, staff, audit.Action.UNDO_REPLACEMENT, lecture)


def _apply(session: Session, lecture: LectureRow, replacements: Sequence[ReplacementRow]) -> None:
    """Word every passage afresh, since one replacement may build on another."""
    rows = _passages(session, lecture)
    for each in replacements:
        each.places = 0
    texts = [worded(row, replacements) for row in rows]
    changed = [row.start_s for row, text in zip(rows, texts, strict=True) if text != row.text]
    with_times = select(PassageRow).filter_by(lecture_id=lecture.id)
    session.scalars(with_times.where(PassageRow.start_s.in_(changed))).all()  # in one query
    for row, text in zip(rows, texts, strict=True):
        reword(lecture, row, text)
    session.flush()


def _passages(session: Session, lecture: LectureRow, since: int = -1) -> Sequence[PassageRow]:
    query = select(PassageRow).filter_by(lecture_id=lecture.id).where(PassageRow.revision > since)
    # Characters' times load slowly.
    return session.scalars(
        query.options(defer(PassageRow.spans)).order_by(PassageRow.start_s)
    ).all()


def _places(row: PassageRow, wording: Wording) -> int:
    return replaced(row.text or "", wording.wrong, wording.right)[1]


def _described(row: ReplacementRow) -> Replacement:
    return Replacement(id=row.id, wrong=row.wrong, right=row.right, places=row.places)


def _one_line(text: str) -> str:
    return " ".join(storable(text).split())


def _is_term(text: str) -> bool:
    """One character, such as 它 for 他, is wrong in only some of its places."""
    return 1 < len(text) <= MAX_HOTWORD_CHARACTERS and any(map(str.isalnum, text))


def _checked(wording: Wording) -> Wording:
    wrong, right = _one_line(wording.wrong), _one_line(wording.right)
    if wrong == right or not all(
        0 < len(each) <= MAX_HOTWORD_CHARACTERS for each in (wrong, right)
    ):
        raise BadInput(
            "Give two different wordings, each of up to {limit} characters.",
            limit=MAX_HOTWORD_CHARACTERS,
        )
    return Wording(wrong=wrong, right=right)
