from itertools import pairwise

import numpy as np
import pytest

from kesheng.speech.transcript import join_texts, transcribe_file
from tests.audio.recordings import encode, silence, speech
from tests.speech.models import whisper


@pytest.mark.parametrize(
    ("texts", "joined"),
    [
        (["没有", "听懂了"], "没有，听懂了"),
        (["很好。", "", " 谢谢"], "很好。谢谢"),
        (["他说“不考。”", "真的"], "他说“不考。”真的"),
        (["Good.", "Thanks"], "Good. Thanks"),
        (["", " "], ""),
    ],
)
def test_a_pause_between_segments_ends_a_clause(texts, joined):
    assert join_texts(texts) == joined


def test_a_file_becomes_timed_segments(tmp_path):
    path = tmp_path / "two.wav"
    parts = [silence(2), speech("praise_clear"), silence(3), speech("complaint_pace")]
    path.write_bytes(encode(np.concatenate(parts)))
    transcript = transcribe_file(path, whisper())
    [(praise, complaint)] = pairwise(transcript.segments)
    assert "清楚" in praise.text
    assert "太快" in complaint.text
    assert praise.start_s == pytest.approx(2, abs=0.5)
    assert complaint.start_s - praise.end_s == pytest.approx(3, abs=1.1)
    assert transcript.text == join_texts([praise.text, complaint.text])
