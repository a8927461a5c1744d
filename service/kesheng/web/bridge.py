"""From uvicorn's event loop to Flask's threads, so that a slow client holds up nobody else."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from a2wsgi import WSGIMiddleware
from flask import Flask
from uvicorn.protocols.http.h11_impl import H11Protocol

from kesheng.web.bodies import MAX_FORM_BYTES

REQUEST_THREADS = 256
# Python's threads take turns. Among dozens that draw dashboards, one that is storing a comment
# would wait at every statement, with the write lock in its hands.
POLL_THREADS = 2
SILENT_SENDER_S = 120
SILENT_CONNECTION_S = 30
# Bodies are gathered in memory up to this much in all. Small ones, as most comments are, always.
MAX_GATHERED_BYTES = 512 * 2**20
SMALL_BODY_BYTES = 2**20

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]


class Bridge:
    """A request gets a thread once its whole body is here. One that is too large to wait for,
    such as a lecture, is read as it comes, by threads that are kept for those alone."""

    def __init__(self, app: Flask) -> None:
        def wsgi_app(environ: Any, start_response: Any) -> Iterable[bytes]:
            # uvicorn does end each body. Unless told so, Werkzeug reads a chunked one as empty.
            if "HTTP_TRANSFER_ENCODING" in environ:
                environ["wsgi.input_terminated"] = True
            return app(environ, start_response)

        self._for_whole: Any = WSGIMiddleware(wsgi_app, workers=REQUEST_THREADS)
        self._for_streams: Any = WSGIMiddleware(wsgi_app, workers=REQUEST_THREADS)
        self._for_polls: Any = WSGIMiddleware(wsgi_app, workers=POLL_THREADS)
        self._gathered_bytes = 0

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        body = _Body(receive)
        is_too_large = int(dict(scope["headers"]).get(b"content-length", 0)) > MAX_FORM_BYTES
        try:
            while body.has_more and not is_too_large:
                added_bytes = await body.gather()
                self._gathered_bytes += added_bytes
                has_room = self._gathered_bytes <= MAX_GATHERED_BYTES
                is_too_large = body.size_bytes > (MAX_FORM_BYTES if has_room else SMALL_BODY_BYTES)
            whole = self._for_polls if scope["path"].endswith("/live") else self._for_whole
            threads = self._for_streams if body.has_more else whole
            await threads(scope, body.receive, send)
        finally:
            self._gathered_bytes -= body.size_bytes


class _Body:
    def __init__(self, receive: Receive) -> None:
        self.size_bytes, self.has_more = 0, True
        self._receive = receive
        self._gathered = bytearray()
        self._is_cut_short = False

    async def gather(self) -> int:
        piece = await self._next_piece()
        self._gathered += piece
        self.size_bytes += len(piece)
        return len(piece)

    async def receive(self) -> Message:
        piece = self._gathered or (await self._next_piece() if self.has_more else b"")
        self._gathered = bytearray()
        if self._is_cut_short:  # a2wsgi would take a lost connection for the body's end
            raise ConnectionResetError
        return {"type": "http.request", "body": piece, "more_body": self.has_more}

    async def _next_piece(self) -> bytes:
        try:
            async with asyncio.timeout(SILENT_SENDER_S):
                message = await self._receive()
        except TimeoutError:
            message = {"type": "http.disconnect"}
        self._is_cut_short = message["type"] == "http.disconnect"
        self.has_more = message.get("more_body", False)
        piece: bytes = message.get("body", b"")
        return piece


class ImpatientProtocol(H11Protocol):
    """uvicorn would keep for ever a connection whose headers never come, or never end."""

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
