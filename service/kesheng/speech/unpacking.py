"""Turn a model as people pass it around, in a folder or an archive, into one that loads."""

import shutil
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from kesheng.errors import BadInput, TooLarge
from kesheng.speech.engines import Layout, layout_of

_MAX_NESTING = 2
# SenseVoice is published with these 938 MB of unquantised weights beside the ones that are used.
_UNUSED_FILE = "model.onnx"
_TAR_SUFFIXES = (".tar", ".bz2", ".gz", ".tgz", ".xz")


def unpack(source: Path, target: Path, scratch: Path) -> str:
    """Make the folder `target` from `source`, and return the name that the model came under."""
    if source.is_dir():
        found = find_model(source, shown_as=source)
        name = found.resolve().name
    else:
        _extract(source, scratch)
        found = find_model(scratch, shown_as=source)
        name = source.stem.removesuffix(".tar") if found == scratch else found.name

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
                f"{shown_as} holds no speech model. SenseVoice has model.int8.onnx and tokens.txt; "
                "Whisper has config.json with model.bin or model.safetensors; Vosk has "
                "am/final.mdl and conf/mfcc.conf."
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
        if child.name != _UNUSED_FILE:
            (_copy if child.is_dir() else shutil.copyfile)(child, target / child.name)


def _extract(path: Path, target: Path) -> None:
    members = _tar_members if path.suffix.lower() in _TAR_SUFFIXES else _zip_members
    target.mkdir()
    try:
        for written_name, size_bytes, content in members(path):
            name = PureWindowsPath(written_name)  # archives made on Windows may use backslashes
            if name.anchor or ".." in name.parts:
                raise BadInput(f"{path} would write outside its folder: {written_name!r}.")
            if name.name == _UNUSED_FILE:
                continue
            if size_bytes > shutil.disk_usage(target).free:
                raise TooLarge(f"{path} needs {size_bytes / 1e6:.0f} MB more of free disk space.")
            file = target.joinpath(*name.parts)
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("wb") as copy:
                shutil.copyfileobj(content, copy)
    except (BadZipFile, tarfile.TarError, zlib.error, EOFError):
        raise BadInput(f"{path} is not a zip or tar file, or is damaged or incomplete.") from None
    except RuntimeError:
        raise BadInput(f"{path} has a password or rare compression. Unzip it first.") from None


def _zip_members(path: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with ZipFile(path) as archive:
        for member in archive.infolist():
            if not member.filename.endswith(("/", "\\")):
                with archive.open(member) as content:
                    yield member.filename, member.file_size, content


def _tar_members(path: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    """Plain files only, in one pass: listing a .tar.bz2 takes as long as unpacking it."""
    with tarfile.open(path, "r|*") as archive:
        for member in archive:
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, member.size, content
