import json

import pytest

from tests.audio.recordings import clip_named, encode, silence


@pytest.fixture
def manifest(tmp_path):
    (tmp_path / "silent.wav").write_bytes(encode(silence(2)))
    clip = clip_named("praise_clear")
    path = tmp_path / "manifest.tsv"
    path.write_text(f"path\ttext\nsilent.wav\t没有声音。\n{clip.path}\t{clip.text}\n", "utf-8")
    return path


def test_errors_are_pooled_and_speech_that_was_not_found_counts_as_wrong(run_cli, manifest):
    report = json.loads(run_cli("evaluate", "speech", manifest, "--json").stdout)
    missed, heard = report["recordings"]
    assert (missed["heard"], missed["errors"]) == ("", 4)
    assert heard["errors"] <= 4
    characters = 4 + sum(map(str.isalnum, heard["text"]))
    assert report["characters"] == characters
    assert report["character_error"] == (4 + heard["errors"]) / characters
    assert report["audio_seconds"] > 6


def test_the_limit_takes_the_first_rows(run_cli, manifest):
    assert "100.0% of 4" in run_cli("evaluate", "speech", manifest, "--limit", 1).stdout
