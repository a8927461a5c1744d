from pathlib import Path

import pytest

from kesheng.speech.batch.recordings import find_recordings


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names(*paths):
    return [each.name.as_posix() for each in find_recordings([Path(path) for path in paths])]


def test_names_grow_only_as_far_as_they_must():
    found = names("x/一.mp3", "a.mp3", "A.wav", "春/周一/课.m4a", "春/周二/课.m4a", "b.txt")
    assert found == ["一", "a.mp3", "A.wav", "周一/课", "周二/课", "b.txt"]


def test_folders_are_mirrored_and_only_their_recordings_taken():
    others = ["春/课.txt", "春/课.srt", "春/课件.pptx", "春/._课.mp3", "春/.回收/旧.mp3"]
    for path in map(Path, ["春/课.MP4", "春/周一/第1.2讲.mp3", "秋/课.m4a", *others]):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert names("春") == ["课", "周一/第1.2讲"]
    assert names("春", "秋") == ["春/课", "春/周一/第1.2讲", "秋/课"]
    assert len(names(".", "春", "秋/课.m4a")) == 3
