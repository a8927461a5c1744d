"""Load the reader that a school has in use, and keep it fresh while a server runs."""

import logging
from pathlib import Path
from threading import Lock

from kesheng.errors import KeshengError
from kesheng.opinion.aspects import Aspects
from kesheng.opinion.reader import OpinionReader, bundled_reader
from kesheng.opinion.school.saved import SchoolModel
from kesheng.opinion.school.shelf import Shelf
from kesheng.settings import Settings

ASPECTS_FILE = "aspects.toml"

Stamp = tuple[int, int, int] | None

_loading = Lock()
# One entry: a process serves one school, and a reader takes tens of megabytes.
_loaded: dict[tuple[Path, Settings | None], tuple[tuple[Stamp, Stamp], OpinionReader]] = {}


def active_reader(home: Path, settings: Settings | None = None) -> OpinionReader:
    """Return a reader with the model and any aspects.toml in `home`, or else the bundled ones.

    A call costs two stats unless one of those has changed.
    """
    shelf, aspects_file = Shelf(home), home / ASPECTS_FILE
    with _loading:
        stamps = _stamp(shelf.index), _stamp(aspects_file)
        last_stamps, reader = _loaded.get((home, settings), (None, None))
        if reader and stamps == last_stamps:
            return reader
        try:
            aspects = Aspects.load(aspects_file) if stamps[1] else None
            folder = shelf.active_folder()
            if folder is None and aspects is None:
                reader = bundled_reader(settings)
            else:
                reader = SchoolModel.load(folder).reader(settings, aspects)
        except (KeshengError, OSError) as error:
            if reader is None:
                raise
            # A typo in the list must not make a running server fail its students' comments.
            logging.getLogger(__name__).warning("%s Model %s stays in use.", error, reader.version)
        _loaded.clear()
        _loaded[home, settings] = stamps, reader
        return reader


def school_files_in(home: Path) -> list[Path]:
    """List every file in a data folder that `active_reader` may need."""
    index = Shelf(home).index
    files = home / ASPECTS_FILE, index, *index.parent.glob("*/*")
    return [file for file in files if file.is_file()]


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
