from dataclasses import replace

import pytest

from kesheng.errors import BadInput, NotFound, Unavailable
from kesheng.pretrained.offers import Archive, HubFiles
from kesheng.pretrained.workspace import Observer
from kesheng.speech.catalogue import CATALOGUE
from kesheng.speech.choice import (
    default_model,
    make_best_default,
    named_model,
    pull_recommended,
    remembered_name,
)
from kesheng.speech.shelf import SpeechShelf
from tests.speech.models import (
    hub_files,
    import_into,
    put_whisper,
    serve,
    whisper_folder,
    zip_folder,
)
from tests.speech.tiny_sensevoice import PUBLISHED_NAME, put_sensevoice


class Notes(Observer):
    text = ""

    def say(self, message):
        self.text += f"{message}\n"


@pytest.fixture
def shelf(tmp_path):
    return SpeechShelf(tmp_path / "models", Notes())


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
    folder = put_sensevoice(shelf.root / "imported")
    assert default_model(shelf) == folder
    assert "Passing over whisper-small" in shelf.observer.text
    assert remembered_name(shelf) == "imported"
    assert host.requests == []


def test_a_second_choice_is_remembered_but_never_in_silence(shelf, host, tmp_path):
    host.files["/second.zip"] = zip_folder(
        put_sensevoice(tmp_path / "toy"), tmp_path / "a.zip"
    ).read_bytes()
    assert default_model(shelf).name == "vosk-small-cn"
    assert "HF_ENDPOINT" in shelf.observer.text

    host.requests.clear()
    shelf.observer.text = ""
    assert default_model(shelf).name == "vosk-small-cn"
    assert "`kesheng models pull`" in shelf.observer.text
    assert host.requests == []

    put_sensevoice(shelf.root / "whisper-small")
    make_best_default(shelf)
    assert default_model(shelf).name == "whisper-small"


@pytest.fixture
def whisper_small(host, monkeypatch, tmp_path):
    """On the hub under its own name. A toy stands in for it, being quicker to check."""
    source = HubFiles("openai/whisper-small", ("model.int8.onnx", "tokens.txt"))
    monkeypatch.setitem(
        CATALOGUE, "whisper-small", replace(CATALOGUE["whisper-small"], source=source)
    )
    host.files |= hub_files(source.repository, put_sensevoice(tmp_path / "stand-in"))


@pytest.mark.usefixtures("whisper_small")
def test_where_sensevoice_is_refused_it_is_asked_for_once_and_not_spoken_of_again(shelf, host):
    assert default_model(shelf).name == "whisper-small"
    assert sum(PUBLISHED_NAME in path for _, path, _ in host.requests) == 1

    host.requests.clear()
    shelf.observer.text = ""
    default_model(shelf)
    assert shelf.observer.text == "Speech model: whisper-small (chosen earlier).\n"
    assert host.requests == []


@pytest.mark.usefixtures("whisper_small")
def test_a_download_that_fails_its_self_check_is_passed_over(shelf, host, tmp_path):
    deaf = put_sensevoice(tmp_path / "deaf", "明天可能下雨。")
    host.files |= hub_files(f"csukuangfj/{PUBLISHED_NAME}", deaf)
    assert pull_recommended(shelf).name == "whisper-small"
    assert "Passing over sensevoice-small: The model failed" in shelf.observer.text
    assert shelf.names() == ["whisper-small"]


@pytest.mark.parametrize("name", ["whisper-base", "systran--faster-whisper-tiny"])
def test_a_stopgap_is_used_only_after_the_downloads_fail(shelf, host, name):
    folder = put_sensevoice(shelf.root / name)
    assert default_model(shelf) == folder
    assert len(host.requests) == 3


def test_with_nothing_to_be_had_the_error_says_what_to_set(shelf, host):
    with pytest.raises(Unavailable, match="HF_ENDPOINT"):
        default_model(shelf)
    assert remembered_name(shelf) is None


def test_a_folder_names_the_model_inside_it(shelf, tmp_path):
    folder = put_whisper(tmp_path / "unzipped" / "inner")
    assert named_model(shelf, str(tmp_path / "unzipped")) == folder


def test_a_hub_name_is_downloaded_once_however_it_is_capitalised(shelf, host):
    host.files |= hub_files("Systran/faster-whisper-large-v3", whisper_folder())
    folder = named_model(shelf, "Systran/faster-whisper-large-v3")
    assert (folder / "model.bin").read_bytes() == (whisper_folder() / "model.bin").read_bytes()

    host.requests.clear()
    assert named_model(shelf, "systran/Faster-Whisper-large-v3") == folder
    assert host.requests == []


def test_a_hub_model_carried_to_an_offline_machine_keeps_its_hub_name(shelf, host, tmp_path):
    import_into(shelf, put_sensevoice(tmp_path / "openai--whisper-medium"))
    assert named_model(shelf, "openai/whisper-medium").parent == shelf.root
    assert host.requests == []


def test_the_hub_name_of_a_catalogue_model_is_that_model(shelf, host):
    folder = put_sensevoice(shelf.root / "whisper-small")
    assert named_model(shelf, "openai/whisper-small") == folder


def test_unconverted_weights_on_the_hub_go_to_the_converter(shelf, host):
    for name in CATALOGUE["whisper-small"].source.names:
        host.files[f"/a/b/resolve/main/{name}"] = b'{"model_type": "whisper"}'
    with pytest.raises(BadInput, match="Whisper model's files are damaged"):
        named_model(shelf, "a/b")


def test_a_hub_model_that_lacks_a_file_is_refused_before_its_weights_are_fetched(shelf, host):
    for name in ("model.bin", "config.json", "vocabulary.txt"):
        host.files[f"/a/b/resolve/main/{name}"] = b"{}"
    with pytest.raises(BadInput, match=r"lacks tokenizer\.json,"):
        named_model(shelf, "a/b")
    assert {method for method, _, _ in host.requests} == {"HEAD"}


@pytest.mark.parametrize(
    "path", ["kept/wisper", "./wisper", "../a", "a/b/c", "模型/a", "/a/b", "a/"]
)
def test_a_mistyped_folder_is_not_looked_for_on_the_hub(shelf, host, tmp_path, monkeypatch, path):
    (tmp_path / "kept").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(NotFound, match="There is no folder"):
        named_model(shelf, path)
    assert host.requests == []


def test_what_could_be_a_folder_or_a_hub_name_is_denied_as_both(shelf, host):
    with pytest.raises(NotFound, match=r"no folder.*no public Whisper model called modles/a"):
        named_model(shelf, "modles/a")


def test_an_unknown_name_lists_the_known_ones(shelf):
    with pytest.raises(NotFound, match=r"wisper.*whisper-small"):
        named_model(shelf, "wisper")
