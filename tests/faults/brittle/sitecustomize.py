"""Gives `kesheng` and its children an engine and a decoder that a test can stall or crash.

Its levers are files in the folder that LEVERS names.
"""

import gc
import os
import signal
import time
from pathlib import Path

from kesheng.audio import decode as decoding
from kesheng.speech import engines

LEVERS = Path(os.environ["LEVERS"])
real_decode, real_load_recognizer = decoding.decode, engines.load_recognizer


def crash():
    with (LEVERS / "crashes").open("ab") as tally:
        tally.write(b".")
    signal.raise_signal(signal.SIGSEGV)


def decode(file, **limits):
    if hasattr(file, "getvalue") and file.getvalue().endswith(b"crash the decoder"):
        crash()
    while not hasattr(file, "getvalue") and (LEVERS / "stall lectures").exists():
        (LEVERS / f"cutting-{os.getpid()}").touch()
        time.sleep(0.05)
    return real_decode(file, **limits)


class Engine:
    def __init__(self, *model, **options):
        self.real = real_load_recognizer(*model, **options)

    def transcribe(self, samples):
        while (LEVERS / "stall").exists():
            (LEVERS / f"stalled-{os.getpid()}").touch()
            time.sleep(0.05)
        if abs(samples).max() > 0.999 and (LEVERS / "crash on clipped sound").exists():
            crash()
        return self.real.transcribe(samples)


decoding.decode, engines.load_recognizer = decode, Engine
# As in equal_priority, which this file hides.
os.setpriority = lambda *_: None
gc.set_threshold(50_000)
