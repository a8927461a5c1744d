from contextlib import suppress

import click

from kesheng.classroom.campus import open_campus
from kesheng.classroom.logs import configure_logging
from kesheng.classroom.pipeline.workers import background_work
from kesheng.cli.output import notices
from kesheng.cli.school_model import prepare_encoder
from kesheng.cli.speech_model import device_option, model_option, prepare_model
from kesheng.cli.waiting import stop_on_sigterm, wait_for_ever
from kesheng.settings import load_settings


@click.command()
@model_option
@device_option
def command(model: str | None, device: str | None) -> None:
    """Transcribe comments and lectures for the servers that share this database."""
    settings = load_settings(device=device)
    model_folder = prepare_model(settings, model)
    prepare_encoder(settings)
    configure_logging()
    with (
        open_campus(settings) as campus,
        background_work(campus, model_folder),
        suppress(KeyboardInterrupt),
    ):
        stop_on_sigterm()
        notices.print(f"Taking jobs from {campus.database.name}. Ctrl-C stops it.")
        wait_for_ever()
