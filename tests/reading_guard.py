"""Notices a reader that is asked for, loaded or run in a write transaction or on an event loop."""

import asyncio
import threading
import traceback
from contextlib import contextmanager
from functools import wraps

from kesheng.opinion.encoder import Encoder
from kesheng.opinion.reader import OpinionReader
from kesheng.school_model import files
from kesheng.store.database import Database

# Asking counts even when the reader is loaded, since it would load if the model had just changed.
SLOW = (
    (files, "active_model"),
    (OpinionReader, "__init__"),
    (OpinionReader, "_judge"),
    (Encoder, "score"),
    (Encoder, "embed"),
)


def watch(monkeypatch):
    """Return a list that gains each offender's stack. Workers would swallow an exception."""
    found, writers = [], set()
    writing = Database.writing

    @contextmanager
    def noted_writing(database):
        with writing(database) as session:
            writers.add(thread := threading.get_ident())
            try:
                yield session
            finally:
                writers.discard(thread)

    def watched(method):
        @wraps(method)
        def call(*arguments, **options):
            if threading.get_ident() in writers or _is_on_a_servers_loop():
                found.append(
                    "Reading holds up others here:\n" + "".join(traceback.format_stack(limit=8))
                )
            return method(*arguments, **options)

        return call

    monkeypatch.setattr(Database, "writing", noted_writing)
    for owner, name in SLOW:
        monkeypatch.setattr(owner, name, watched(getattr(owner, name)))
    return found


def _is_on_a_servers_loop():
    """A loop in the main thread is the browser driver's."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return threading.current_thread() is not threading.main_thread()
