"""Logging. Nothing below a warning is written: a timed line for each comment would date it."""

import logging


def configure_logging() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
