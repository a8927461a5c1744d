import signal
import subprocess
import sys

import pytest

SCRIPT = """
import resource
from kesheng.caps import cap_memory, tighter_caps

def fits(megabytes):
    try:
        return bool(bytes(megabytes * 2**20))
    except MemoryError:
        return False

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
with tighter_caps(memory_mb=10, cpu_s=60):
    print(fits(50))
cap_memory(100)
with tighter_caps(memory_mb=10, cpu_s=60):
    print(fits(50))
print(fits(50), fits(200), flush=True)
with tighter_caps(memory_mb=10, cpu_s=0):
    sum(range(10**9))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has these caps.")
def test_a_step_has_tighter_caps_only_while_it_lasts_and_only_in_a_capped_process():
    ended = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, check=False)

    assert ended.stdout.split() == [b"True", b"False", b"True", b"False"]
    assert ended.returncode == -signal.SIGXCPU
