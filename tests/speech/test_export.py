from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from kesheng.speech.export import FORMATS, output_names, write_transcript
from kesheng.speech.transcript import Transcript, TranscriptSegment


def test_names_grow_only_as_far_as_they_must():
    paths = ["一.mp3", "a.mp3", "A.wav", "周一/课.m4a", "周二/课.m4a"]
    names = output_names([Path(path) for path in paths])
    assert names == ["一", "a.mp3", "A.wav", "周一-课.m4a", "周二-课.m4a"]


@given(st.lists(st.from_regex(r"([xy]/){0,2}[aA](\.(wav|txt|json)){0,2}", fullmatch=True)))
def test_no_transcript_takes_the_name_of_another_or_of_a_recording(paths):
    recordings = [Path(path) for path in paths]
    files = [f"{name}.{kind}".lower() for name in output_names(recordings) for kind in FORMATS]
    assert len(set(files)) == len(paths) * len(FORMATS)
    assert not set(files) & {path.name.lower() for path in recordings}


def test_a_different_file_in_the_way_is_kept_once(tmp_path):
    (tmp_path / "课.txt").write_bytes(b"my notes")
    for _ in range(2):
        write_transcript(Transcript((TranscriptSegment(0, 1, "你好"),)), tmp_path, "课", "txt")
    contents = {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()}
    assert contents == {"课.txt": "你好\n", "课.txt.1.bak": "my notes"}
