"""An observation's timed notes, and the clock that times them in class."""

import re
import unicodedata
from datetime import timedelta

from kesheng.accounts.staff import Staff
from kesheng.accounts.tokens import digest
from kesheng.errors import BadInput, NotFound
from kesheng.lectures.limits import MAX_LECTURE_HOURS
from kesheng.observations.form import checked_text
from kesheng.observations.writing import editing
from kesheng.store.database import Database
from kesheng.store.observation_schema import NoteRow, ObservationRow
from kesheng.store.schema import utc_now

MAX_NOTES = 500
LONGEST_S = MAX_LECTURE_HOURS * 3600


def elapsed_s(row: ObservationRow) -> int | None:
    """Return what the clock shows. It stops when no class could still be going on."""
    if row.clock_started_at is None:
        return None
    seconds = int((utc_now() - row.clock_started_at).total_seconds())
    return max(0, seconds) if seconds <= LONGEST_S else None


def set_clock(database: Database, staff: Staff, observation_id: str, time: str) -> None:
    """Notes that are already taken keep their times."""
    gone = timedelta(seconds=parse_time(time.strip() or "0"))
    with editing(database, staff, observation_id, False) as (_session, observation):
        observation.row.clock_started_at = utc_now() - gone


def add(
    database: Database,
    staff: Staff,
    observation_id: str,
    time: str,
    text: str,
    form_key: str,
    *,
    is_correction: bool = False,
) -> None:
    """With no time, it gets the clock's. A first note starts the clock if need be."""
    if not (text := checked_text(text)):
        raise BadInput("Write the note first.")
    note_id = digest(repr((observation_id, form_key, text)))[:24]
    with editing(database, staff, observation_id, is_correction) as (_session, observation):
        row = observation.row
        if any(note.id == note_id for note in row.notes):
            return
        if len(row.notes) >= MAX_NOTES:
            raise BadInput("An observation may have {limit} notes.", limit=MAX_NOTES)
        if not (time.strip() or row.notes) and elapsed_s(row) is None:
            row.clock_started_at = utc_now()
        at_s = parse_time(time) if time.strip() else elapsed_s(row)
        if at_s is None:
            raise BadInput("The clock is not running. Start it, or give the note's time.")
        row.notes.append(NoteRow(id=note_id, at_s=at_s, text=text))


def change(
    database: Database,
    staff: Staff,
    observation_id: str,
    note_id: str,
    time: str,
    text: str,
    *,
    moves_all: bool = False,
    is_correction: bool = False,
) -> None:
    """With no text, the note is removed. Moving all with it fits them to a recording."""
    text = checked_text(text)
    with editing(database, staff, observation_id, is_correction) as (_session, observation):
        note = next((each for each in observation.row.notes if each.id == note_id), None)
        if note and text:
            note.text, later_s = text, parse_time(time) - note.at_s
            for moved in observation.row.notes if moves_all else [note]:
                moved.at_s = min(max(0, moved.at_s + later_s), LONGEST_S)
        elif note:
            observation.row.notes.remove(note)
        elif text:
            raise NotFound("This note has been removed.")


def parse_time(typed: str) -> int:
    """Return the seconds in 1:02:30 or 12:30, or in 12, which means minutes."""
    plain = unicodedata.normalize("NFKC", typed).strip()
    if match := re.fullmatch(r"(?:(\d\d?):(?=\d\d?:))?(\d{1,3})(?::([0-5]?\d))?", plain):
        hours, minutes, seconds = (int(part or 0) for part in match.groups())
        if (at_s := 3600 * hours + 60 * minutes + seconds) <= LONGEST_S:
            return at_s
    raise BadInput(
        "Give the time since the class began, up to {hours} hours: 12 for minutes, or 12:30.",
        hours=MAX_LECTURE_HOURS,
    )
