"""Load the reader that a school has in use, and keep it fresh while a server runs."""

import logging
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import NamedTuple
from zipfile import ZipFile

from kesheng.errors import KeshengError, Message
from kesheng.opinion.aspects import Aspects
from kesheng.opinion.reader import OpinionReader, bundled_reader
from kesheng.opinion.school.saved import LEARNED_FILE, SchoolModel
from kesheng.opinion.school.shelf import Shelf
from kesheng.settings import Settings

ASPECTS_FILE = "aspects.toml"
WHEN_A_MODEL_STARTS = Message.of(
    "A term in which a lesson has closed keeps its model. For its courses the change starts with "
    "the next term, unless the office has the term reread from its overview."
)

Stamp = tuple[int, int, int] | None


class Loaded(NamedTuple):
    """This is a reader, with what `restored` needs to load it again. None is what is bundled."""

    reader: OpinionReader
    aspects: str | None
    archive: bytes | None


_loading = Lock()
# One entry: a process serves one school, and a reader takes tens of megabytes.
_loaded: dict[tuple[Path, Settings | None], tuple[tuple[Stamp, Stamp], Loaded]] = {}


def active_reader(home: Path, settings: Settings | None = None) -> OpinionReader:
    """Return a reader with the model and any aspects.toml in `home`, or else the bundled ones."""
    return active_model(home, settings).reader


def active_model(home: Path, settings: Settings | None = None) -> Loaded:
    """A call costs two stats, unless the model or the aspects have changed."""
    shelf, aspects_file = Shelf(home), home / ASPECTS_FILE
    with _loading:
        stamps = _stamp(shelf.index), _stamp(aspects_file)
        last_stamps, model = _loaded.get((home, settings), (None, None))
        if model and stamps == last_stamps:
            return model
        try:
            aspects = Aspects.load(aspects_file) if stamps[1] else None
            folder = shelf.active_folder()
            model = Loaded(
                _reader(folder, aspects, settings),
                aspects.listed_json if aspects else None,
                _archive(folder) if folder else None,
            )
        except (KeshengError, OSError) as error:
            if model is None:
                raise
            # A typo in the list must not make a running server fail its students' comments.
            version = model.reader.version
            logging.getLogger(__name__).warning("%s Model %s stays in use.", error, version)
        _loaded.clear()
        _loaded[home, settings] = stamps, model
        return model


def restored(aspects: str | None, archive: bytes | None, settings: Settings) -> Loaded:
    listed = Aspects.parse(aspects) if aspects else None
    if archive is None:
        return Loaded(_reader(None, listed, settings), aspects, None)
    with TemporaryDirectory(dir=settings.home) as folder, ZipFile(BytesIO(archive)) as files:
        files.extractall(folder)
        return Loaded(_reader(Path(folder), listed, settings), aspects, archive)


def school_files_in(home: Path) -> list[Path]:
    """List every file in a data folder that `active_reader` may need."""
    index = Shelf(home).index
    files = home / ASPECTS_FILE, index, *index.parent.glob("*/*")
    return [file for file in files if file.is_file()]


def _reader(
    folder: Path | None, aspects: Aspects | None, settings: Settings | None
) -> OpinionReader:
    if folder is None and aspects is None:
        return bundled_reader(settings)
    return SchoolModel.load(folder).reader(settings, aspects)


def _archive(folder: Path) -> bytes:
    """Leave out the hashes of the comments that it learned from, which reading does not need."""
    packed = BytesIO()
    with ZipFile(packed, "w") as files:
        for file in folder.iterdir():
            if file.is_file() and file.name != LEARNED_FILE:
                files.writestr(file.name, file.read_bytes())
    return packed.getvalue()


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
