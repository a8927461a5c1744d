"""Keep a command running until Ctrl-C or SIGTERM stops it."""

import signal
import time


def stop_on_sigterm() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def wait_for_ever() -> None:
    while True:
        time.sleep(60)  # unlike a wait on a lock, Ctrl-C ends this on Windows too
