"""Keep the models that a school has trained, and note which of them is in use."""

import os
import shutil
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from filelock import BaseFileLock, FileLock
from pydantic import BaseModel, ValidationError

from kesheng.errors import BadInput, Conflict, NotFound


class Version(BaseModel):
    number: int
    previous: int  # in use when this one was trained; 0 is the bundled model
    trained: datetime
    source: str
    rows: int


class History(BaseModel):
    active: int = 0
    versions: list[Version] = []


class Shelf:
    """Keeps a folder for each version, never changed, and an index that is swapped whole."""

    def __init__(self, home: Path) -> None:
        self._root = home / "opinion"
        self.index = self._root / "versions.json"

    def history(self) -> History:
        try:
            return History.model_validate_json(self.index.read_bytes())
        except FileNotFoundError:
            return History()
        except ValidationError:
            raise BadInput(
                "{index} is damaged. Restore it, or move {folder} away "
                "to go back to the bundled model.",
                index=self.index,
                folder=self._root,
            ) from None

    def active_folder(self) -> Path | None:
        """Return the folder of the model in use, or None while that is the bundled one."""
        number = self.history().active
        return self._root / str(number) if number else None

    def locked(self) -> BaseFileLock:
        """Return the lock to hold from reading a model to adding the next, lest one be lost."""
        self._root.mkdir(parents=True, exist_ok=True)
        return FileLock(self._root / "lock")

    def add(self, save: Callable[[Path], None], *, source: str, rows: int) -> Version:
        """Put a new model in use. The caller holds the lock."""
        history = self.history()
        version = Version(
            number=len(history.versions) + 1,
            previous=history.active,
            trained=datetime.now(UTC).replace(microsecond=0),
            source=source,
            rows=rows,
        )
        folder = self._root / str(version.number)
        shutil.rmtree(folder, ignore_errors=True)  # left by a training that was cut short
        folder.mkdir()
        save(folder)
        for path in folder.iterdir():
            _flush(path)
        self._write(History(active=version.number, versions=[*history.versions, version]))
        return version

    def undo(self) -> int:
        """Go back to the model that the active one replaced, and return its number."""
        with self.locked():
            history = self.history()
            if not history.active:
                raise Conflict("There is no training to undo: the bundled model is in use.")
            history.active = history.versions[history.active - 1].previous
            self._write(history)
        return history.active

    def use(self, number: int) -> None:
        with self.locked():
            history = self.history()
            if not 0 <= number <= len(history.versions):
                raise NotFound(
                    "There is no model {number}: see `kesheng train --list`.", number=number
                )
            history.active = number
            self._write(history)

    def _write(self, history: History) -> None:
        draft = self.index.with_suffix(".new")
        draft.write_text(history.model_dump_json(indent=2), encoding="utf-8")
        _flush(draft)
        draft.replace(self.index)


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
