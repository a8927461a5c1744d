import multiprocessing
import os
import signal
import threading

import pytest

from kesheng.errors import BadInput, Unavailable
from tests.classroom_helpers import silence


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize(("death", "refusal"), [("SIGSEGV", BadInput), ("SIGTERM", Unavailable)])
def test_a_decoder_that_dies_costs_only_its_upload(campus, death, refusal):
    others = set(multiprocessing.active_children())
    campus.audio_checker.check(silence(1))
    (decoder,) = set(multiprocessing.active_children()) - others

    def end_it():
        os.kill(decoder.pid, getattr(signal, death))
        os.kill(decoder.pid, signal.SIGCONT)

    os.kill(decoder.pid, signal.SIGSTOP)  # so that it cannot answer first
    threading.Timer(0.5, end_it).start()
    with pytest.raises(refusal):
        campus.audio_checker.check(silence(30))

    with pytest.raises(BadInput, match=r"(?i)audio"):
        campus.audio_checker.check(b"not a recording")
