import av
import pytest

from kesheng import samples

FOLDER = samples.lecture().path.parent
RECORDINGS = [*samples.clips(), samples.lecture()]


def decoded_seconds(path):
    with av.open(str(path)) as container:
        return sum(frame.samples / frame.sample_rate for frame in container.decode(audio=0))


def test_the_manifest_lists_every_recording_and_no_other():
    on_disk = {path for path in FOLDER.glob("*.*") if path.suffix not in {".py", ".md", ".tsv"}}
    assert sorted(clip.path for clip in RECORDINGS) == sorted(on_disk)


def test_the_comments_cover_every_sentiment_and_the_common_formats():
    clips = samples.clips()
    assert {clip.sentiment for clip in clips} == {"positive", "negative", "mixed", "neutral"}
    assert {clip.path.suffix for clip in clips} >= {".wav", ".mp3", ".m4a", ".webm", ".ogg"}


@pytest.mark.parametrize("clip", RECORDINGS, ids=lambda clip: clip.path.name)
def test_a_recording_lasts_as_long_as_its_text_takes_to_say(clip):
    characters_per_second = len(clip.text) / decoded_seconds(clip.path)
    assert 3 < characters_per_second < 6.5


def test_the_lecture_lasts_over_a_minute():
    assert decoded_seconds(samples.lecture().path) > 60


def test_the_recordings_stay_small_enough_to_bundle():
    assert sum(clip.path.stat().st_size for clip in RECORDINGS) < 3_000_000
