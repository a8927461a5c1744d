"""Lists short enough for a note."""

from collections.abc import Iterable, Mapping
from itertools import groupby

from kesheng.errors import Message

_MAX_LISTED = 8


def spans(numbers: Iterable[int]) -> str:
    """List numbers as 2, 5-8, 11."""
    runs = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    ends = ([number for _, number in run] for _, run in runs)
    return _listed(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in ends)


def _listed(names: Iterable[str]) -> str:
    every = list(names)
    return ", ".join(every[:_MAX_LISTED]) + (", …" if len(every) > _MAX_LISTED else "")


def quoted(names: Iterable[str]) -> str:
    return _listed(map(repr, names))


def on_sheets(notes: Mapping[str, Iterable[Message]]) -> list[Message]:
    """Give each different note once, with the sheets that it is true of."""
    found: dict[str, tuple[Message, list[str]]] = {}
    for sheet, own in notes.items():
        for note in own:
            found.setdefault(str(note), (note, []))[1].append(sheet)
    return [
        Message.of("On {sheets}: {note}", sheets=quoted(names), note=note) if any(names) else note
        for note, names in found.values()
    ]
