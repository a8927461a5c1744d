import asyncio
import threading

from flask import Flask

from kesheng.web.bridge import POLL_THREADS, Bridge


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
