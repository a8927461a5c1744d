"""Turn a model as people pass it around, in a folder or a zip, into one that loads."""

import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from zipfile import BadZipFile, ZipFile

from kesheng.errors import BadInput, TooLarge
from kesheng.speech.engines import Layout, layout_of

_MAX_NESTING = 2


def unpack(source: Path, target: Path, scratch: Path) -> str:
    """Make the folder `target` from `source`, and return the name that the model came under."""
    if source.is_dir():
        found = find_model(source, shown_as=source)
        name = found.resolve().name
    else:
        _extract(source, scratch)
        found = find_model(scratch, shown_as=source)
        name = source.stem if found == scratch else found.name

    if layout_of(found) is Layout.UNCONVERTED_WHISPER:
        from kesheng.speech.whisper_conversion import convert_whisper

        convert_whisper(found, target)
    elif source.is_dir():
        _copy(found, target)
    else:
        found.rename(target)
    return name


def find_model(folder: Path, *, shown_as: Path) -> Path:
    """The one model in `folder`. Zipping and unzipping each tend to add a level."""
    match list(_models_in(folder, _MAX_NESTING)):
        case [found]:
            return found
        case []:
            raise BadInput(
                f"{shown_as} holds no speech model. Whisper has config.json with model.bin or "
                "model.safetensors; Vosk has am/final.mdl and conf/mfcc.conf."
            )
        case several:
            names = ", ".join(found.name for found in several)
            raise BadInput(f"{shown_as} holds several models ({names}). Give one at a time.")


def _models_in(folder: Path, nesting: int) -> Iterator[Path]:
    if layout_of(folder):
        yield folder
    elif nesting:
        for child in _children(folder):
            if child.is_dir():
                yield from _models_in(child, nesting - 1)


def _children(folder: Path) -> list[Path]:
    """Without what macOS, Windows and git leave lying around."""
    litter = (".", "__MACOSX", "$RECYCLE.BIN", "System Volume Information")
    return sorted(child for child in folder.iterdir() if not child.name.startswith(litter))


def _copy(folder: Path, target: Path) -> None:
    """Unlike copytree, this does not carry over the permissions of a read-only stick."""
    target.mkdir()
    for child in _children(folder):
        (_copy if child.is_dir() else shutil.copyfile)(child, target / child.name)


def _extract(path: Path, target: Path) -> None:
    try:
        with ZipFile(path) as archive:
            for member in archive.infolist():
                # Zips made on Windows may part their names with backslashes.
                name = PureWindowsPath(member.filename)
                if name.anchor or ".." in name.parts:
                    raise BadInput(f"{path} would write outside its folder: {member.filename!r}.")
                member.filename = member.filename.replace("\\", "/")
            target.mkdir()
            needed_bytes = sum(member.file_size for member in archive.infolist())
            if needed_bytes > shutil.disk_usage(target).free:
                raise TooLarge(f"{path} needs {needed_bytes / 1e6:.0f} MB of free disk space.")
            archive.extractall(target)
    except (BadZipFile, zlib.error, EOFError):
        raise BadInput(f"{path} is not a zip file, or is damaged or incomplete.") from None
    except RuntimeError:
        raise BadInput(f"{path} has a password or rare compression. Unzip it first.") from None
