"""This leads from uvicorn's event loop to Flask's threads, so that a slow client holds up nobody.

All request bodies share one memory budget, and one that does not fit is answered 503.
"""

import asyncio
import mmap
import re
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any

from a2wsgi import WSGIMiddleware
from flask import Flask
from uvicorn.protocols.http.h11_impl import H11Protocol

from kesheng.errors import Unavailable
from kesheng.web.bodies import MAX_FORM_BYTES

REQUEST_THREADS = 256
# Python's threads take turns. Among dozens that draw dashboards, one that is storing a comment
# would wait at every statement, with the write lock in its hands.
POLL_THREADS = 2
SILENT_SENDER_S = 120
SILENT_CONNECTION_S = 30

BUDGET_BYTES = 512 * 2**20
# How full each kind of body may make the budget. Each leaves an eighth to the kinds below it, so
# stalled large uploads lock out neither one that has arrived, nor lectures, nor small comments.
LARGE_ARRIVING_SHARE = 5 / 8
LARGE_IN_FLASK_SHARE = 6 / 8
LECTURE_SHARE = 7 / 8
SMALL_SHARE = 1
SMALL_BODY_BYTES = 2**20  # a minute of speech at 128 kbit/s, and any typed comment
# The connection, its headers and its task. Counting them bounds the number of tiny bodies too.
REQUEST_BYTES = 32 * 2**10
# A body that is read as it comes has a chunk in the parser, in the row and in the driver.
STREAM_BYTES = 4 * 2**20
# Besides the parsed form, a comment's audio is read out, cut into rows and copied by the driver.
EXTRA_COPIES = 3
BLOCK_BYTES = 2**20  # Flask gets this much at a time, and the block is then freed
LECTURES_PATH = re.compile(r"/api/v1/courses/[^/]+/lectures")

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]


@dataclass
class Budget:
    """This counts the memory that bodies hold. Only the event loop uses it, so it has no lock."""

    total_bytes: int
    held_bytes: int = 0

    def has_room(self, added_bytes: int, share: float) -> bool:
        return self.held_bytes + added_bytes <= self.total_bytes * share


class Bridge:
    """A request gets a thread once its whole body is here.

    A lecture, or a body too large for a comment, is read as it comes, by threads that are kept for
    those alone. Flask thus checks who sent it, and how much they may send, before it is held.
    """

    def __init__(self, app: Flask) -> None:
        def wsgi_app(environ: Any, start_response: Any) -> Iterable[bytes]:
            # uvicorn does end each body. Unless told so, Werkzeug reads a chunked one as empty.
            if "HTTP_TRANSFER_ENCODING" in environ:
                environ["wsgi.input_terminated"] = True
            return app(environ, start_response)

        self.budget = Budget(BUDGET_BYTES)
        self._for_whole: Any = WSGIMiddleware(wsgi_app, workers=REQUEST_THREADS)
        self._for_streams: Any = WSGIMiddleware(wsgi_app, workers=REQUEST_THREADS)
        self._for_polls: Any = WSGIMiddleware(wsgi_app, workers=POLL_THREADS)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        body = _Body(scope, receive, self.budget)
        try:
            await body.gather()
            whole = self._for_polls if scope["path"].endswith("/live") else self._for_whole
            threads = self._for_streams if body.is_streamed else whole
            await threads(scope, body.hand_over, send)
        finally:
            body.close()


class _Body:
    """This is one request's body, counted by what has arrived: a header alone reserves nothing.

    A refusal is raised when Flask reads the body, so it is answered like any other error.
    """

    def __init__(self, scope: Any, receive: Receive, budget: Budget) -> None:
        headers = dict(reversed(scope["headers"]))  # of two, Werkzeug goes by the first
        self._declared_bytes = int(headers.get(b"content-length", 0))
        # Werkzeug would read any other kind of form whole, even at this address.
        is_multipart = headers.get(b"content-type", b"").startswith(b"multipart/form-data")
        self._is_lecture = is_multipart and bool(LECTURES_PATH.fullmatch(scope["path"]))
        self._has_more = bool(self._declared_bytes) or b"transfer-encoding" in headers
        self._receive, self._budget = receive, budget
        self._blocks = deque[bytearray | mmap.mmap]()
        self._arrived_bytes = self._held_bytes = 0
        self._is_in_flask = self._is_partly_read = False
        self._failure: Exception | None = None
        self._discarding: asyncio.Task[None] | None = None

    @property
    def is_streamed(self) -> bool:
        return self._is_lecture or self._known_bytes > MAX_FORM_BYTES

    @property
    def _known_bytes(self) -> int:
        return max(self._declared_bytes, self._arrived_bytes)

    async def gather(self) -> None:
        if not self._has_more:  # so pages and polls are never refused
            return
        # What cannot fit is refused now, before the sender has spent minutes on it.
        if self._budget.has_room(self._cost(self._declared_bytes), self._share()):
            self._count()
        else:
            self._refuse()
        while self._has_more and not (self._failure or self.is_streamed):
            await self._take_piece()

    async def hand_over(self) -> Message:
        """Give Flask the next block, or raise the reason why there is none."""
        self._is_in_flask = True
        if self._blocks:
            self._count()
        elif self._has_more and not self._failure:
            await self._take_piece()
        if self._failure:
            raise self._failure
        self._is_partly_read = True
        block = self._blocks.popleft() if self._blocks else b""
        has_more = self._has_more or bool(self._blocks)
        return {"type": "http.request", "body": block, "more_body": has_more}

    def close(self) -> None:
        self._release()
        if self._discarding:
            self._discarding.cancel()
        if self._failure:  # its frames would keep a half-parsed file until garbage is collected
            self._failure.__traceback__ = None

    async def _take_piece(self) -> None:
        try:
            async with asyncio.timeout(SILENT_SENDER_S):
                message = await self._receive()
        except TimeoutError:
            message = {"type": "http.disconnect"}
        if message["type"] == "http.disconnect":  # a2wsgi would take that for the body's end
            self._fail(ConnectionResetError())
            return
        piece, self._has_more = message.get("body", b""), message.get("more_body", False)
        self._keep(piece)
        self._arrived_bytes += len(piece)
        self._count()

    def _keep(self, piece: bytes) -> None:
        # Pieces are joined, since one of a single byte would take dozens to keep.
        if not (self._blocks and isinstance(last := self._blocks[-1], bytearray)):
            self._blocks.append(last := bytearray())
        last += piece
        if len(last) >= BLOCK_BYTES:
            # Freed, a mapping goes back to the system. The heap would keep it for this thread,
            # and Flask's threads would take as much again.
            self._blocks[-1] = mapping = mmap.mmap(-1, len(last))
            mapping.write(last)

    def _count(self) -> None:
        added_bytes = self._cost(self._arrived_bytes) - self._held_bytes
        if added_bytes and not self._budget.has_room(added_bytes, self._share()):
            self._refuse()
        else:
            self._held_bytes += added_bytes
            self._budget.held_bytes += added_bytes

    def _cost(self, size_bytes: int) -> int:
        if self._is_lecture:  # it goes to the database as it comes
            return STREAM_BYTES
        # Only the office's files are larger than a form, and they are saved a chunk at a time.
        copied_bytes = EXTRA_COPIES * min(size_bytes, MAX_FORM_BYTES) if self._is_in_flask else 0
        return (STREAM_BYTES if self.is_streamed else REQUEST_BYTES) + size_bytes + copied_bytes

    def _share(self) -> float:
        if self._is_lecture:
            return LECTURE_SHARE
        if self._known_bytes <= SMALL_BODY_BYTES:
            return SMALL_SHARE
        return LARGE_IN_FLASK_SHARE if self._is_in_flask else LARGE_ARRIVING_SHARE

    def _refuse(self) -> None:
        self._fail(Unavailable("The server is receiving too many uploads. Try again shortly."))
        if self._has_more:  # or the rest would lie uncounted in uvicorn's buffer
            self._discarding = asyncio.create_task(self._discard_the_rest())

    async def _discard_the_rest(self) -> None:
        while (await self._receive()).get("more_body"):
            pass

    def _fail(self, failure: Exception) -> None:
        self._failure = failure
        self._blocks.clear()
        if not self._is_partly_read:  # otherwise Flask holds its part until it has answered
            self._release()

    def _release(self) -> None:
        self._blocks.clear()
        self._budget.held_bytes -= self._held_bytes
        self._held_bytes = 0


class ImpatientProtocol(H11Protocol):
    """This closes a connection whose headers never come, or never end.

    uvicorn would keep it for ever, and has no setting for that. H11Protocol is internal to it, so
    pyproject.toml bounds its version, and a test checks the attributes that are used here.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        self._alarm.cancel()
        super().connection_lost(exc)

    def _watch(self) -> None:
        self._alarm = self.loop.call_later(
            SILENT_CONNECTION_S, self._close_if_still_idle, self.cycle, self._is_idle()
        )

    def _is_idle(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def _close_if_still_idle(self, last_request: object, was_idle: bool) -> None:
        if was_idle and self.cycle is last_request:
            self.transport.close()
        else:
            self._watch()
