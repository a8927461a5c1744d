"""The folder of installed models. Each is there whole and tried, or not at all."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from kesheng.errors import BadInput
from kesheng.speech.catalogue import CATALOGUE, Offer, catalogue_name
from kesheng.speech.engines import layout_of
from kesheng.speech.self_check import understands_mandarin
from kesheng.speech.unpacking import unpack


class Observer:
    """Told how a slow job is going. This one ignores it."""

    def say(self, message: str) -> None: ...

    def downloaded(self, offer: Offer, done_bytes: int) -> None: ...


@dataclass(frozen=True, slots=True)
class Installed:
    name: str
    folder: Path
    understands_mandarin: bool


class Shelf:
    def __init__(self, root: Path, observer: Observer | None = None) -> None:
        self.root = root
        self.observer = observer or Observer()

    def names(self) -> list[str]:
        """Installed models, the catalogue's first and in its order."""
        found = {
            folder.name
            for folder in self.root.glob("[!.]*")
            if folder.is_dir() and layout_of(folder)
        }
        return [name for name in CATALOGUE if name in found] + sorted(found - CATALOGUE.keys())

    def pull(self, offer: Offer) -> Path:
        """Return the model's folder, downloading it only if it is not there."""
        if offer.name not in self.names():
            with self._exclusive(offer.name) as work:
                if offer.name not in self.names():  # unless the process we waited for got it
                    self._download(offer, work)
        return self.root / offer.name

    def import_model(self, source: Path, name: str | None = None) -> Installed:
        """Install a folder or archive. It replaces a model only by passing the self-check."""
        if name is not None and name != _plain_name(name):
            raise BadInput(f"{name!r} cannot name a model. Try {_plain_name(name)!r}.")
        with self._exclusive(".import") as work:
            self.observer.say(f"Reading and checking {source}.")
            found_name = unpack(source, work / "model", work / "unzipped")
            name = name or catalogue_name(_plain_name(found_name))
            must_pass = name in CATALOGUE or (self.root / name).exists()
            return self._install(work, name, must_pass=must_pass)

    def _download(self, offer: Offer, work: Path) -> None:
        from kesheng.speech.download import download  # slow to import, and seldom needed

        downloads = self.root / ".downloads" / offer.name
        self.observer.say(f"Downloading {offer.name} ({offer.download_mb} MB) into {self.root}.")
        source = download(
            offer.source, downloads, lambda done_bytes: self.observer.downloaded(offer, done_bytes)
        )
        self.observer.say(f"Preparing and checking {offer.name}.")
        try:
            unpack(source, work / "model", work / "unzipped")
            self._install(work, offer.name, must_pass=True)
        except BadInput:
            shutil.rmtree(downloads)  # or every later try would meet the same bad bytes
            raise
        shutil.rmtree(downloads)

    def _install(self, work: Path, name: str, *, must_pass: bool) -> Installed:
        staged, folder, replaced = work / "model", self.root / name, work / "replaced"
        try:
            passed = understands_mandarin(staged)
        except BadInput as error:
            raise BadInput(str(error).replace(str(staged), name)) from None
        if must_pass and not passed:
            raise BadInput(f"The model failed its Mandarin self-check, so it cannot be {name}.")
        if folder.exists():
            # The root may be a folder that people keep other things in.
            if name not in CATALOGUE and not layout_of(folder):
                raise BadInput(f"{folder} is not a model, and is in the way. Give another --name.")
            folder.rename(replaced)
        try:
            staged.rename(folder)
        finally:
            if replaced.exists() and not folder.exists():
                replaced.rename(folder)
        if name in CATALOGUE and CATALOGUE[name].licence:
            self.observer.say(CATALOGUE[name].licence)
        return Installed(name, folder, passed)

    @contextmanager
    def _exclusive(self, job: str) -> Iterator[Path]:
        """An empty folder to work in, on the models' disk, for one process at a time."""
        work = self.root / ".work" / job
        work.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{work}.lock")
        try:
            held = lock.acquire(timeout=0)
        except Timeout:
            self.observer.say("Waiting for another process that is installing a model.")
            held = lock.acquire()
        with held:
            shutil.rmtree(work, ignore_errors=True)  # what a killed process left
            work.mkdir()
            try:
                yield work
            finally:
                shutil.rmtree(work, ignore_errors=True)


def _plain_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name.lower()).strip(".-") or "model"
