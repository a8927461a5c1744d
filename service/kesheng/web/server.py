"""The running service: uvicorn in front of the Flask application, with the workers behind."""

import asyncio
import socket
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ipaddress import ip_address
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import uvicorn
from a2wsgi import WSGIMiddleware
from flask import Flask

from kesheng.classroom.campus import Campus
from kesheng.classroom.logs import configure_logging
from kesheng.classroom.pipeline.workers import background_work
from kesheng.errors import Unavailable
from kesheng.web.addresses import reachable_host, url_of
from kesheng.web.app import create_app
from kesheng.web.certificate import certificate_and_key

# An upload holds a thread while it arrives, and a whole class uploads at once.
REQUEST_THREADS = 256
SHUTDOWN_GRACE_S = 5
SILENT_SENDER_S = 120


class Addresses(NamedTuple):
    here: str
    for_phones: str | None


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise Unavailable(f"Cannot listen on {host}, port {port}: {cause}.") from None
    # Connections inherit this. Without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def running_service(
    campus: Campus, model_folder: Path | None, listener: socket.socket
) -> Iterator[Addresses]:
    """Serve for the length of the block. Without a model, recognition is left to others."""
    configure_logging()
    settings = campus.settings
    host, port = listener.getsockname()[:2]
    network_host = reachable_host(host)
    certificate = key = None
    if settings.tls_certificate or not ip_address(host).is_loopback:
        hosts = {network_host, urlsplit(settings.public_url or "").hostname}
        certificate, key = certificate_and_key(settings, list(filter(None, hosts)))
    scheme = "https" if certificate else "http"
    network_url = network_host and url_of(scheme, network_host, port)
    with background_work(campus, model_folder):
        config = uvicorn.Config(
            _asgi_app(create_app(campus, network_url)),
            ssl_certfile=certificate,
            ssl_keyfile=key,
            access_log=False,  # it would hold students' addresses and receipts
            log_config=None,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=SHUTDOWN_GRACE_S,
        )
        with _serving(uvicorn.Server(config), listener):
            own_host = "127.0.0.1" if ip_address(host).is_unspecified else host
            yield Addresses(url_of(scheme, own_host, port), settings.public_url or network_url)


def _asgi_app(app: Flask) -> Any:
    def wsgi_app(environ: Any, start_response: Any) -> Iterable[bytes]:
        # uvicorn does end each body. Unless told so, Werkzeug reads a chunked one as empty.
        if "HTTP_TRANSFER_ENCODING" in environ:
            environ["wsgi.input_terminated"] = True
        return app(environ, start_response)

    bridge: Any = WSGIMiddleware(wsgi_app, workers=REQUEST_THREADS)

    async def asgi_app(scope: Any, receive: Any, send: Any) -> None:
        async def receive_or_fail() -> Any:
            # a2wsgi takes a lost connection for the body's end, and would wait for ever.
            message = await asyncio.wait_for(receive(), SILENT_SENDER_S)
            if message["type"] == "http.disconnect":
                raise ConnectionResetError
            return message

        await bridge(scope, receive_or_fail if scope["type"] == "http" else receive, send)

    return asgi_app


@contextmanager
def _serving(server: uvicorn.Server, listener: socket.socket) -> Iterator[None]:
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        while not server.started:
            if not thread.is_alive():
                raise Unavailable("The web server did not start. The log above has the cause.")
            time.sleep(0.01)
        yield
    finally:
        server.should_exit = True
        thread.join()
