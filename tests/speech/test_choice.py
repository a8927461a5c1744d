from dataclasses import replace

import pytest

from kesheng.errors import NotFound, Unavailable
from kesheng.speech.catalogue import CATALOGUE, Archive
from kesheng.speech.choice import default_model, named_model, reconsider, remembered_name
from kesheng.speech.shelf import Observer, Shelf
from tests.speech.models import put_whisper, serve, whisper_folder, zip_folder


class Notes(Observer):
    text = ""

    def say(self, message):
        self.text += f"{message}\n"


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "models", Notes())


@pytest.fixture
def host(monkeypatch):
    """Stands in for both the hub and Vosk's site, and at first has nothing."""
    whisper_folder()
    with serve({}) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        offer = replace(CATALOGUE["vosk-small-cn"], source=Archive(f"{server.url}/second.zip"))
        monkeypatch.setitem(CATALOGUE, offer.name, offer)
        yield server


def test_a_working_model_on_disk_is_preferred_to_a_download(shelf, host):
    (put_whisper(shelf.root / "whisper-small") / "model.bin").write_bytes(b"")
    folder = put_whisper(shelf.root / "imported")
    assert default_model(shelf) == folder
    assert "Passing over whisper-small" in shelf.observer.text
    assert remembered_name(shelf) == "imported"
    assert host.requests == []


def test_a_second_choice_is_remembered_but_never_in_silence(shelf, host, tmp_path):
    host.files["/second.zip"] = zip_folder(whisper_folder(), tmp_path / "a.zip").read_bytes()
    assert default_model(shelf).name == "vosk-small-cn"
    assert "HF_ENDPOINT" in shelf.observer.text

    host.requests.clear()
    shelf.observer.text = ""
    assert default_model(shelf).name == "vosk-small-cn"
    assert "kesheng models pull whisper-small" in shelf.observer.text
    assert host.requests == []

    put_whisper(shelf.root / "whisper-small")
    reconsider(shelf)
    assert default_model(shelf).name == "whisper-small"


def test_a_stopgap_left_by_the_tests_is_used_only_after_the_downloads_fail(shelf, host):
    folder = put_whisper(shelf.root / "whisper-base")
    assert default_model(shelf) == folder
    assert len(host.requests) == 2


def test_with_nothing_to_be_had_the_error_says_what_to_set(shelf, host):
    with pytest.raises(Unavailable, match="HF_ENDPOINT"):
        default_model(shelf)
    assert remembered_name(shelf) is None


def test_a_folder_names_the_model_inside_it(shelf, tmp_path):
    folder = put_whisper(tmp_path / "unzipped" / "inner")
    assert named_model(shelf, str(tmp_path / "unzipped")) == folder


def test_an_unknown_name_lists_the_known_ones(shelf):
    with pytest.raises(NotFound, match=r"wisper.*whisper-small"):
        named_model(shelf, "wisper")
