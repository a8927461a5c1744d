"""Comments to send, and ways to look at what the service did with them."""

import io
import subprocess
import sys
import wave

from kesheng.samples import clips

from kesheng.classroom.jobs import run_job
from kesheng.store import queries
from kesheng.store.schema import utc_now

PRAISE = "老师讲得很好，我很喜欢"
COMPLAINT = "讲得太差了，完全听不懂"
QUESTION = "请问下次课是几点？"


def clip(stem):
    return next(clip for clip in clips() if clip.path.stem == stem)


def silence(seconds, rate_hz=8000):
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, rate_hz, 0, "NONE", ""))
        wav.writeframes(bytes(2 * int(seconds * rate_hz)))
    return file.getvalue()


def free_job_ids(campus):
    with campus.database.reading() as session:
        return [job.id for job in queries.free_jobs(session, utc_now())]


def work_off(campus, recognizer):
    """Do in this process what a worker would."""
    while job_ids := free_job_ids(campus):
        run_job(campus, recognizer, job_ids[0])


def bytes_on_disk(home):
    """Copied by another process: closing a file here would drop SQLite's locks on it."""
    script = "import sys\nfor f in sys.argv[1:]: sys.stdout.buffer.write(open(f, 'rb').read())"
    return subprocess.check_output([sys.executable, "-c", script, *home.iterdir()])


def traces(data, haystack):
    """How many scattered pieces of `data` are in `haystack`. Pages split it, so not all will be."""
    pieces = (data[start : start + 48] for start in range(1000, len(data) - 48, 997))
    return sum(piece in haystack for piece in pieces if len(set(piece)) > 16)
