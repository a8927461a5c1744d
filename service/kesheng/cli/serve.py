import signal
import time
from contextlib import suppress

import click

from kesheng.classroom.campus import open_campus
from kesheng.cli.output import notices
from kesheng.cli.speech_model import model_option, prepare_model
from kesheng.settings import load_settings
from kesheng.web.server import listen, running_service

DEFAULT_PORT = 8000


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 opens it to others.")
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, show_default=True)
@model_option
def command(host: str, port: int, model: str | None) -> None:
    """Serve the API, with its workers: plain HTTP on loopback, HTTPS otherwise."""
    settings = load_settings()
    model_folder = prepare_model(settings, model)
    with (
        listen(host, port) as listener,
        open_campus(settings) as campus,
        running_service(campus, model_folder, listener) as url,
    ):
        notices.print(f"Serving on {url} with data in {settings.home}. Ctrl-C stops it.")
        wait_until_stopped()


def wait_until_stopped() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(60)  # unlike a wait on a lock, Ctrl-C ends this on Windows too
