import os
import signal
import threading
from contextlib import closing

import psutil
import pytest

from kesheng.errors import BadInput, Unavailable
from kesheng.feedback.audio_check import AudioChecker
from tests.service_helpers import silence


@pytest.fixture
def checker():
    with closing(AudioChecker()) as own:
        yield own


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize(("death", "refusal"), [("SIGSEGV", BadInput), ("SIGTERM", Unavailable)])
def test_a_decoder_that_dies_costs_only_its_upload(checker, death, refusal):
    others = set(psutil.Process().children())
    checker.check(silence(1))
    (decoder,) = set(psutil.Process().children()) - others

    def end_it():
        os.kill(decoder.pid, getattr(signal, death))
        os.kill(decoder.pid, signal.SIGCONT)

    os.kill(decoder.pid, signal.SIGSTOP)  # so that it cannot answer first
    threading.Timer(0.5, end_it).start()
    with pytest.raises(refusal):
        checker.check(silence(30))

    with pytest.raises(BadInput, match=r"(?i)audio"):
        checker.check(b"not a recording")
