"""Choose the speech model: the one asked for, or else the best to be had, which is remembered."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kesheng.errors import BadInput, NotFound, Unavailable
from kesheng.speech.catalogue import (
    AUTOMATIC_ORDER,
    CATALOGUE,
    GPU_DEFAULT,
    RECOMMENDED,
    is_stopgap,
    name_for_repository,
)
from kesheng.speech.engines import Layout, cpu_only, layout_of, require_gpu
from kesheng.speech.self_check import understands_mandarin
from kesheng.speech.shelf import SpeechShelf

_MEMORY_FILE = "default.txt"
_REPOSITORY = re.compile(r"\w[\w-]*/\w(?:[.-]?\w)*", re.ASCII)


def named_model(shelf: SpeechShelf, wanted: str) -> Path:
    """Return the model folder for a path or a name, downloading a catalogue or hub model once."""
    if wanted in shelf.names():
        return shelf.root / wanted
    if wanted in CATALOGUE:
        return shelf.pull(CATALOGUE[wanted])
    folder = Path(wanted).expanduser()
    if folder.is_dir():
        return shelf.find(folder.absolute(), shown_as=folder)
    if folder.is_file():
        raise BadInput(f"{folder} is not a folder. Install it with `kesheng models import`.")
    if (name := name_on_disk(wanted)) != wanted:
        if name in CATALOGUE or name in shelf.names():
            return named_model(shelf, name)
        if not folder.parent.is_dir():  # if it is one, this is a mistyped path
            try:
                return pull_named(shelf, wanted)
            except (NotFound, Unavailable) as error:
                raise type(error)(f"There is no folder {folder}. {error}") from None
    if folder.name != wanted:
        raise NotFound(f"There is no folder {folder.absolute()}.")
    known = ", ".join(dict.fromkeys([*CATALOGUE, *shelf.names()]))
    raise NotFound(f"No speech model or folder is called {wanted}. The models are {known}.")


def name_on_disk(wanted: str) -> str:
    """Return the folder name for a hub name such as openai/whisper-small, and others unchanged."""
    return name_for_repository(wanted) if _REPOSITORY.fullmatch(wanted) else wanted


def pull_named(shelf: SpeechShelf, wanted: str) -> Path:
    """Return the folder for a catalogue or hub name, downloading it only if it is not on disk."""
    name = name_on_disk(wanted)
    if name in CATALOGUE:
        return shelf.pull(CATALOGUE[name])
    if name == wanted:
        raise NotFound(
            f"No model to download is called {wanted}. There are {', '.join(CATALOGUE)}, and "
            "Whisper models by their hub names, such as openai/whisper-medium."
        )
    if name in shelf.names():
        return shelf.root / name
    from kesheng.speech.hub_whisper import find_whisper  # slow to import, and seldom needed

    return shelf.pull(find_whisper(wanted))


def pull_recommended(shelf: SpeechShelf) -> Path:
    """Download the best model that the hub will give, and return its folder."""
    *better_names, last_name = RECOMMENDED
    for name in better_names:
        try:
            return shelf.pull(CATALOGUE[name])
        except (Unavailable, BadInput) as error:
            shelf.observer.say(f"Passing over {name}: {error}")
    return shelf.pull(CATALOGUE[last_name])


def model_for_gpu(shelf: SpeechShelf, wanted: str | None) -> Path:
    """Return the folder of a model that has just run on the GPU.

    Whatever can be refused before a download is refused first.
    """
    require_gpu()
    if not wanted:
        usual = remembered_name(shelf)
        fits = usual and layout_of(shelf.root / usual) is Layout.WHISPER
        wanted = usual if usual and fits else GPU_DEFAULT
    offer = CATALOGUE.get(name_on_disk(wanted))
    if offer and not offer.runs_on_gpu:
        raise cpu_only(wanted)
    folder = named_model(shelf, wanted)
    # CUDA's libraries load at first use, and a missing one would end each worker in turn.
    understands_mandarin(folder, "cuda")
    return folder


def chosen_model(shelf: SpeechShelf, wanted: str | None, device: str) -> Path:
    """Return the folder of the wanted model or else the default, downloading it if need be."""
    if device == "cuda":
        return model_for_gpu(shelf, wanted)
    return named_model(shelf, wanted) if wanted else default_model(shelf)


def default_model(shelf: SpeechShelf) -> Path:
    """Return the folder of the model to use when none is named, and tell the observer why."""
    if name := remembered_name(shelf):
        reason = "chosen earlier"
    else:
        name, reason = _choose(shelf)
        _remember(shelf, name)
    shelf.observer.say(f"Speech model: {name} ({reason}).")
    if name in CATALOGUE and name not in RECOMMENDED:
        shelf.observer.say("For a more accurate one, run `kesheng models pull`.")
    return shelf.root / name


def remembered_name(shelf: SpeechShelf) -> str | None:
    """Return the name of the model that an earlier run chose, if it is still on disk."""
    try:
        name = (shelf.root / _MEMORY_FILE).read_text("utf-8", errors="replace").strip()
    except FileNotFoundError:
        return None
    return name if name in shelf.names() else None


def make_best_default(shelf: SpeechShelf) -> str | None:
    """Make the best model on disk the default, and return its name, or None if none passes."""
    name = _first_that_passes(shelf, sorted(shelf.names(), key=is_stopgap))
    if name:
        _remember(shelf, name)
    return name


def _choose(shelf: SpeechShelf) -> tuple[str, str]:
    installed = shelf.names()
    stopgaps = list(filter(is_stopgap, installed))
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


def _first_that_passes(shelf: SpeechShelf, names: Iterable[str]) -> str | None:
    for name in names:
        try:
            if understands_mandarin(shelf.root / name):
                return name
            shelf.observer.say(f"Passing over {name}: it failed the Mandarin self-check.")
        except BadInput as error:
            shelf.observer.say(f"Passing over {name}: {error}")
    return None


def _remember(shelf: SpeechShelf, name: str) -> None:
    with suppress(OSError):  # on a read-only shelf, the choice is simply made again
        (shelf.root / _MEMORY_FILE).write_text(f"{name}\n", encoding="utf-8")
