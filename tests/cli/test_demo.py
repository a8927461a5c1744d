import re
import subprocess
import sys

from kesheng.samples import clips

from kesheng.opinion.topics import FAULTS
from kesheng.settings import Settings


def test_without_a_terminal_the_demo_scores_the_clips_and_exits(tmp_path, whisper_folder):
    demo = subprocess.run(
        [sys.executable, "-m", "kesheng", "demo"],
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        check=False,
    )

    assert demo.returncode == 0, demo.stderr
    sentiments = re.findall(r"^(\w+) +[+-]\d\.\d\d ", demo.stdout, re.MULTILINE)
    assert sentiments[: len(clips())] == [clip.sentiment for clip in clips()]
    assert FAULTS["too_fast"].advice_en in demo.stdout.partition("Next time")[2]
    assert "has got better" in demo.stdout
    assert re.search(r"Score 7\d\.\d .* grade 中等", demo.stdout)
    assert not Settings().home.exists()
