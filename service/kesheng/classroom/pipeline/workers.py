"""The service's background work: supervised recognition workers, the sweep and rereading."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from kesheng.classroom.campus import Campus
from kesheng.classroom.pipeline import worker_process
from kesheng.classroom.pipeline.processes import in_background, keep_alive
from kesheng.classroom.rereading import keep_rereading
from kesheng.classroom.sweep import keep_sweeping


@contextmanager
def background_work(campus: Campus, model_folder: Path | None) -> Iterator[None]:
    """Without a model, no speech is recognised."""
    with ExitStack() as running:
        running.enter_context(in_background(partial(keep_sweeping, campus)))
        running.enter_context(in_background(partial(keep_rereading, campus)))
        if model_folder:
            work = partial(worker_process.work, campus.settings, model_folder)
            for _ in range(campus.settings.workers):
                running.enter_context(in_background(partial(keep_alive, work)))
        yield
