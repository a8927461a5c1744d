import asyncio
import gc
import io
import random
import socket
import threading
import weakref

import pytest
import uvicorn
from flask import Flask, request
from werkzeug.exceptions import HTTPException

from kesheng.errors import Unavailable
from kesheng.web import bridge as limits
from kesheng.web.bridge import POLL_THREADS, Bridge, ImpatientProtocol

MB = 2**20
LECTURES = "/api/v1/courses/1/lectures"


class Sender:
    """This is one request, whose body arrives only as far as the test says."""

    def __init__(self, bridge, declared_bytes, path="/comments", kind="multipart/form-data"):
        length = f"content-length:{declared_bytes}"
        lines = "transfer-encoding:chunked" if declared_bytes is None else length
        headers = [tuple(line.encode().split(b":")) for line in (lines, f"content-type:{kind}")]
        scope = {"type": "http", "http_version": "1.1", "method": "POST", "path": path}
        self.replies, self._messages, self._is_awaited = [], asyncio.Queue(), asyncio.Event()
        self.task = asyncio.create_task(
            bridge(scope | {"headers": headers, "query_string": b""}, self._receive, self._reply)
        )
        self.task.add_done_callback(lambda _task: self._is_awaited.set())

    async def send(self, size_bytes):
        """Return once the server has taken it all and waits for more, or has answered."""
        for start in range(0, size_bytes, MB):
            piece = bytes(min(MB, size_bytes - start))
            await self.put({"type": "http.request", "body": piece, "more_body": True})
        await self._is_awaited.wait()
        return self

    async def finish(self, last_message="http.request"):
        await self.put({"type": last_message})
        await self.task
        return self.replies[0]["status"]

    async def put(self, message):
        await self._is_awaited.wait()
        if not self.task.done():
            self._is_awaited.clear()
            self._messages.put_nowait(message)

    async def _receive(self):
        self._is_awaited.set()
        return await self._messages.get()

    async def _reply(self, message):
        self.replies.append(message)


@pytest.fixture
def app():
    app = Flask(__name__)
    app.register_error_handler(Unavailable, lambda _error: ("", 503))
    app.register_error_handler(ConnectionResetError, lambda _error: ("", 400))
    app.register_error_handler(HTTPException, lambda error: ("", error.code))

    @app.post("/comments")
    @app.post(LECTURES)
    def read():
        while request.stream.read(MB):
            app.most_held_bytes = max(app.most_held_bytes, app.bridge.budget.held_bytes)
        return ""

    app.most_held_bytes = 0
    return app


@pytest.fixture
def bridge(app):
    app.bridge = Bridge(app)
    yield app.bridge
    assert app.bridge.budget.held_bytes == 0


def run(story):
    async def within_reason():
        async with asyncio.timeout(120):
            await story()

    asyncio.run(within_reason())


async def post(bridge, size_bytes, **options):
    return await (await Sender(bridge, size_bytes, **options).send(size_bytes)).finish()


async def stall(bridge, count, size_bytes, *, chunked=False, **options):
    declared_bytes = None if chunked else size_bytes
    return [
        await Sender(bridge, declared_bytes, **options).send(size_bytes - 1) for _ in range(count)
    ]


async def hang_up(senders):
    return [await sender.finish("http.disconnect") for sender in senders]


@pytest.mark.parametrize("chunked", [False, True])
def test_stalled_large_uploads_stay_within_the_budget_and_lock_out_nothing_else(bridge, chunked):
    async def story():
        phones = await stall(bridge, 30, 19 * MB, chunked=chunked)

        assert 16 * 19 * MB < bridge.budget.held_bytes <= 320 * MB
        assert await post(bridge, 19 * MB) == 503
        assert await post(bridge, MB) == 200
        assert await post(bridge, 600 * MB, path=LECTURES) == 200
        assert await (await phones[0].send(1)).finish() == 200
        assert await hang_up(phones[1:]) == [400] * 15 + [503] * 14
        assert await post(bridge, 19 * MB) == 200

    run(story)


@pytest.mark.parametrize("size_bytes", [2, MB])
def test_small_bodies_are_bounded_too_and_a_request_without_one_is_always_served(
    bridge, size_bytes
):
    bridge.budget.total_bytes = 8 * MB
    fitting = 8 * MB // (limits.REQUEST_BYTES + size_bytes)

    async def story():
        phones = await stall(bridge, 300, size_bytes)

        assert bridge.budget.held_bytes <= 8 * MB
        assert await Sender(bridge, 0).finish() == 200
        assert (await hang_up(phones)).count(400) in (fitting, fitting + 1)

    run(story)


def test_stalled_lectures_are_bounded_and_leave_room_for_comments(bridge):
    bridge.budget.total_bytes = 64 * MB

    async def story():
        teachers = await stall(bridge, 20, 2 * MB, path=LECTURES)

        assert await post(bridge, MB) == 200
        assert await hang_up(teachers) == [400] * 14 + [503] * 6

    run(story)


def test_a_header_reserves_nothing_for_what_it_declares(bridge):
    async def story():
        silent = [await Sender(bridge, 19 * MB).send(0) for _ in range(100)]

        assert await post(bridge, 19 * MB) == 200
        await hang_up(silent)

    run(story)


def test_what_cannot_fit_is_refused_before_it_is_sent(bridge):
    bridge.budget.total_bytes = 16 * MB

    async def story():
        phone = Sender(bridge, 19 * MB)
        await phone.task
        assert phone.replies[0]["status"] == 503

    run(story)


def test_the_copies_that_flask_makes_are_counted_and_must_fit(app, bridge):
    async def story():
        assert await post(bridge, 10 * MB) == 200
        assert app.most_held_bytes == 40 * MB + limits.REQUEST_BYTES

        bridge.budget.total_bytes = 40 * MB
        assert await post(bridge, 10 * MB) == 503

    run(story)


@pytest.mark.parametrize("chunked", [False, True])
def test_an_office_file_is_counted_as_flask_reads_it(bridge, chunked):
    async def story():
        first, second = await stall(bridge, 2, 200 * MB, chunked=chunked)

        assert await second.finish() == 503
        assert 200 * MB < bridge.budget.held_bytes < 300 * MB
        assert await (await first.send(1)).finish() == 200

    run(story)


def test_a_body_that_flask_turns_down_unread_is_never_held(app, bridge):
    app.config["MAX_CONTENT_LENGTH"] = 20 * MB

    async def story():
        for declared_bytes in (21 * MB, 2**40):
            phone = Sender(bridge, declared_bytes)
            await phone.task
            assert phone.replies[0]["status"] == 413

    run(story)


def test_only_a_multipart_body_passes_for_a_lecture(bridge):
    bridge.budget.total_bytes = 16 * MB

    async def story():
        form = Sender(bridge, None, LECTURES, "application/x-www-form-urlencoded")
        assert await (await form.send(30 * MB)).finish() == 503

    run(story)


def test_what_was_read_of_a_failed_upload_is_freed_at_once(app, bridge):
    files = []

    @app.post("/files")
    def keep():
        file = io.BytesIO()
        files.append(weakref.ref(file))
        while file.write(request.stream.read(MB)):
            pass

    async def story():
        assert await hang_up(await stall(bridge, 1, 30 * MB, path="/files")) == [400]

    gc.disable()
    try:
        run(story)
        assert [file() for file in files] == [None]
    finally:
        gc.enable()


@pytest.mark.parametrize("size_bytes", [1, 3 * MB + 1, 21 * MB])
def test_a_body_reaches_flask_unchanged(app, bridge, size_bytes):
    content = random.Random(0).randbytes(size_bytes)
    app.post("/compare")(lambda: ("", 200 if request.get_data() == content else 422))

    async def story():
        phone = Sender(bridge, None, "/compare")
        for start in range(0, size_bytes, 300_000):
            piece = content[start : start + 300_000]
            await phone.put({"type": "http.request", "body": piece, "more_body": True})
        assert await phone.finish() == 200

    run(story)


def test_uvicorns_internals_are_still_as_the_impatient_protocol_needs_them():
    """If this fails with a newer uvicorn, adapt the protocol before raising the bound."""
    made, lost, cycles = asyncio.Queue(), asyncio.Queue(), []

    class Watched(ImpatientProtocol):
        def connection_made(self, transport):
            super().connection_made(transport)
            self.given_transport = transport
            made.put_nowait(self)

        def connection_lost(self, exc):
            super().connection_lost(exc)
            lost.put_nowait(self)

    async def story():
        async def app(_scope, _receive, send):
            cycles.append((protocol.cycle, protocol.cycle.response_complete))
            await send({"type": "http.response.start", "status": 204})
            await send({"type": "http.response.body"})

        config = uvicorn.Config(
            app, http=Watched, lifespan="off", ws="none", log_config=None, timeout_keep_alive=120
        )
        server, listener = uvicorn.Server(config), socket.create_server(("127.0.0.1", 0))
        serving = asyncio.create_task(server.serve([listener]))
        reader, writer = await asyncio.open_connection(*listener.getsockname())
        protocol = await made.get()
        assert protocol.loop is asyncio.get_running_loop()
        assert protocol.transport is protocol.given_transport
        assert protocol.cycle is None

        for _ in range(2):
            writer.write(b"GET / HTTP/1.1\r\nHost: x\r\n\r\n")
            await reader.readuntil(b"\r\n\r\n")
            assert protocol.cycle.response_complete is True
        (first, was_first_complete), (second, was_second_complete) = cycles
        assert (was_first_complete, was_second_complete) == (False, False)
        assert first is not second
        assert protocol.cycle is second

        writer.close()
        assert await lost.get() is protocol
        server.should_exit = True
        await serving

    run(story)


def test_any_number_of_polls_share_a_few_threads_and_hold_up_no_other_request():
    app, polling, other_was_served = Flask(__name__), set(), threading.Event()

    @app.get("/lessons/1/live")
    def poll():
        polling.add(threading.current_thread())
        return str(other_was_served.wait(60))

    @app.get("/other")
    def other():
        other_was_served.set()
        return "served"

    bridge = Bridge(app)

    async def get(path):
        sent, received = asyncio.Queue(), asyncio.Queue()
        received.put_nowait({"type": "http.request"})
        scope = {"type": "http", "http_version": "1.1", "method": "GET", "path": path}
        await bridge(scope | {"headers": [], "query_string": b""}, received.get, sent.put)
        return b"".join(sent.get_nowait().get("body", b"") for _ in range(sent.qsize()))

    async def ask():
        return await asyncio.gather(*map(get, [*["/lessons/1/live"] * 10, "/other"]))

    assert asyncio.run(ask()) == [*[b"True"] * 10, b"served"]
    assert len(polling) <= POLL_THREADS
