"""Which model to use: the one asked for, or else the best that can be had, remembered."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kesheng.errors import BadInput, NotFound, Unavailable
from kesheng.speech.catalogue import AUTOMATIC_ORDER, CATALOGUE
from kesheng.speech.self_check import understands_mandarin
from kesheng.speech.shelf import Shelf
from kesheng.speech.unpacking import find_model

_MEMORY_FILE = "default.txt"


def named_model(shelf: Shelf, wanted: str) -> Path:
    """The folder of an installed model, of a catalogue name (downloaded if need be) or a path."""
    if wanted in shelf.names():
        return shelf.root / wanted
    folder = Path(wanted).expanduser()
    if wanted in CATALOGUE:
        return shelf.pull(CATALOGUE[wanted])
    if folder.is_dir():
        return find_model(folder.absolute(), shown_as=folder)
    if folder.is_file():
        raise BadInput(f"{folder} is not a folder. Install a zip with `kesheng models import`.")
    known = ", ".join(dict.fromkeys([*CATALOGUE, *shelf.names()]))
    raise NotFound(f"No speech model or folder is called {wanted}. The models are {known}.")


def default_model(shelf: Shelf) -> Path:
    """The model for when none is named. Says which, why, and whether a better one exists."""
    if name := remembered_name(shelf):
        reason = "chosen earlier"
    else:
        name, reason = _choose(shelf)
        _remember(shelf, name)
    shelf.observer.say(f"Speech model: {name} ({reason}).")
    best = AUTOMATIC_ORDER[0]
    if name != best and name in CATALOGUE:
        shelf.observer.say(f"{best} is recommended instead: run `kesheng models pull {best}`.")
    return shelf.root / name


def remembered_name(shelf: Shelf) -> str | None:
    try:
        name = (shelf.root / _MEMORY_FILE).read_text("utf-8", errors="replace").strip()
    except FileNotFoundError:
        return None
    return name if name in shelf.names() else None


def reconsider(shelf: Shelf) -> str | None:
    """After someone installs a model, make the best one on disk the default."""
    name = _first_that_passes(shelf, shelf.names())
    if name:
        _remember(shelf, name)
    return name


def _choose(shelf: Shelf) -> tuple[str, str]:
    installed = shelf.names()
    stopgaps = [name for name in installed if name in CATALOGUE and CATALOGUE[name].stopgap]
    if name := _first_that_passes(shelf, (name for name in installed if name not in stopgaps)):
        return name, "the best on disk that passes the self-check"

    failures: list[str] = []
    for name in AUTOMATIC_ORDER:
        if name in installed:
            failures.append(f"{shelf.root / name} failed its self-check: delete it and try again.")
            continue
        try:
            shelf.pull(CATALOGUE[name])
        except (Unavailable, BadInput) as error:
            failures.append(str(error))
            shelf.observer.say(f"Passing over {name}: {error}")
        else:
            return name, "the first that downloaded and passed the self-check"

    if name := _first_that_passes(shelf, stopgaps):
        return name, "on disk, and nothing better could be downloaded"
    raise Unavailable(f"There is no speech model. {failures[0]}")


def _first_that_passes(shelf: Shelf, names: Iterable[str]) -> str | None:
    for name in names:
        try:
            if understands_mandarin(shelf.root / name):
                return name
            shelf.observer.say(f"Passing over {name}: it failed the Mandarin self-check.")
        except BadInput as error:
            shelf.observer.say(f"Passing over {name}: {error}")
    return None


def _remember(shelf: Shelf, name: str) -> None:
    with suppress(OSError):  # on a read-only shelf, the choice is simply made again
        (shelf.root / _MEMORY_FILE).write_text(f"{name}\n", encoding="utf-8")
