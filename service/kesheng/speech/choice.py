"""Choose the speech model: the one asked for, or else the best to be had."""

import re
from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kesheng.errors import BadInput, NotFound, TooLarge, Unavailable
from kesheng.pretrained.trial import MachineFault
from kesheng.speech.catalogue import (
    CATALOGUE,
    GPU_DEFAULT,
    RECOMMENDED,
    SMALL_FALLBACK,
    is_last_resort,
    is_stopgap,
    name_for_repository,
)
from kesheng.speech.engines import Layout, cpu_only, layout_of, require_gpu
from kesheng.speech.self_check import understands_mandarin
from kesheng.speech.shelf import SpeechShelf

_MEMORY_FILE = "default.txt"
_REPOSITORY = re.compile(r"\w[\w-]*/\w(?:[.-]?\w)*", re.ASCII)
# A last resort must be reached even where the folder is read-only or the disk is full.
_CANNOT_BE_HAD = Unavailable, BadInput, TooLarge, OSError


class Choice(NamedTuple):
    """The model to use when none is named. A fallback lasts only until a better one works."""

    name: str
    is_fallback: bool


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
    name = wanted or _usual_whisper(shelf)
    offer = CATALOGUE.get(name_on_disk(name))
    if offer and not offer.runs_on_gpu:
        raise cpu_only(name)
    folder = named_model(shelf, name)
    # CUDA's libraries load at first use, and a missing one would end each worker in turn.
    if understands_mandarin(folder, "cuda"):
        return folder
    if understands_mandarin(folder):
        raise MachineFault(
            f"{name} fails the Mandarin self-check on the GPU, and passes it on the CPU. Check "
            "the driver and the CUDA libraries, or set the device to cpu."
        )
    if not wanted:
        raise BadInput(f"{folder} fails the Mandarin self-check. Delete it, and try again.")
    shelf.observer.warn(f"{name} fails the Mandarin self-check, and is used because it was named.")
    return folder


def _usual_whisper(shelf: SpeechShelf) -> str:
    usual = remembered_choice(shelf)
    if not usual or layout_of(shelf.root / usual.name) is not Layout.WHISPER:
        return GPU_DEFAULT
    if usual.is_fallback and is_last_resort(usual.name):
        try:
            return shelf.pull(CATALOGUE[GPU_DEFAULT]).name
        except _CANNOT_BE_HAD as error:
            shelf.observer.warn(f"Passing over {GPU_DEFAULT}: {error}")
            shelf.observer.warn(f"Speech model: {usual.name}. {fallback_notice(usual.name)}")
    return usual.name


def chosen_model(shelf: SpeechShelf, wanted: str | None, device: str) -> Path:
    """Return the folder of the wanted model or else the default, downloading it if need be."""
    if device == "cuda":
        return model_for_gpu(shelf, wanted)
    return named_model(shelf, wanted) if wanted else default_model(shelf)


def default_model(shelf: SpeechShelf) -> Path:
    """Return the folder of the model to use when none is named, and tell the observer why."""
    choice, reason = remembered_choice(shelf), "chosen earlier"
    if not choice or choice.is_fallback:
        choice = _first_that_passes(shelf, _candidates(shelf))
        reason = "the best to be had that passes the self-check"
        _remember(shelf, choice)
    if choice.is_fallback:
        shelf.observer.warn(f"Speech model: {choice.name}. {fallback_notice(choice.name)}")
    else:
        shelf.observer.say(f"Speech model: {choice.name} ({reason}).")
        if choice.name in CATALOGUE and choice.name not in RECOMMENDED:
            shelf.observer.say("For a more accurate one, run `kesheng models pull`.")
    return shelf.root / choice.name


def fallback_notice(name: str) -> str:
    return (
        "It is a fallback, so each start tries for a better one, as does `kesheng models pull`. "
        f"To keep it, set KESHENG_MODEL={name}."
    )


def remembered_choice(shelf: SpeechShelf) -> Choice | None:
    """Return what an earlier run chose, if that model is still on disk."""
    try:
        memory = (shelf.root / _MEMORY_FILE).read_text("utf-8", errors="replace")
    except FileNotFoundError:
        return None
    name, _, standing = memory.strip().partition("\n")
    is_fallback = standing == "fallback" if standing else is_last_resort(name)
    return Choice(name, is_fallback) if name in shelf.names() else None


def make_best_default(shelf: SpeechShelf, asked_for: str) -> Choice | None:
    """Make the best model on disk the default, and return it, or None if none passes.

    However weak, the model that the user has just asked for is no fallback, now or later.
    """
    earlier = remembered_choice(shelf)
    accepted = {asked_for, earlier.name} if earlier and not earlier.is_fallback else {asked_for}
    try:
        choice = _first_that_passes(shelf, _on_disk(shelf), accepted)
    except Unavailable:
        return None
    _remember(shelf, choice)
    return choice


def _on_disk(shelf: SpeechShelf) -> list[str]:
    return sorted(shelf.names(), key=lambda name: (is_last_resort(name), is_stopgap(name)))


def _candidates(shelf: SpeechShelf) -> Iterable[str]:
    """List what is on disk or may be downloaded unasked, in the order to try it."""
    installed = _on_disk(shelf)
    at_hand = [name for name in RECOMMENDED if name in installed or shelf.has_download(name)]
    good = [name for name in installed if not is_last_resort(name)]
    return dict.fromkeys([*at_hand, *good, *RECOMMENDED, SMALL_FALLBACK, *installed])


def _first_that_passes(
    shelf: SpeechShelf, names: Iterable[str], accepted: Container[str] = ()
) -> Choice:
    failures: list[Exception] = []
    faults: list[MachineFault] = []  # these may be gone tomorrow
    for name in names:
        try:
            _require_working(shelf, name)
        except _CANNOT_BE_HAD as error:
            shelf.observer.warn(f"Passing over {name}: {error}")
            failures.append(error)
            if isinstance(error, MachineFault):
                faults.append(error)
        else:
            return Choice(name, bool(faults) or (is_last_resort(name) and name not in accepted))
    raise Unavailable(f"There is no speech model. {next(iter(faults + failures), '')}")


def _require_working(shelf: SpeechShelf, name: str) -> None:
    folder = shelf.pull(CATALOGUE[name]) if name in CATALOGUE else shelf.root / name
    if name not in shelf.just_passed and not understands_mandarin(folder):
        raise BadInput(f"{folder} fails the Mandarin self-check. Delete it, and try again.")


def _remember(shelf: SpeechShelf, choice: Choice) -> None:
    standing = "fallback" if choice.is_fallback else "settled"
    with suppress(OSError):  # on a read-only shelf, the choice is simply made again
        (shelf.root / _MEMORY_FILE).write_text(f"{choice.name}\n{standing}\n", encoding="utf-8")
