import json
import os
import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import pytest
from huggingface_hub import constants

from kesheng.errors import BadInput, Unavailable
from kesheng.pretrained.offers import Archive, HubFiles, Offer
from kesheng.pretrained.workspace import Observer
from kesheng.speech.catalogue import CATALOGUE
from kesheng.speech.shelf import SpeechShelf
from tests.speech.models import (
    check_in_this_process,
    hub_files,
    import_into,
    put_whisper,
    serve,
    sha256,
    whisper_folder,
    zip_folder,
)
from tests.speech.tiny_sensevoice import PUBLISHED_NAME, put_sensevoice


@pytest.fixture
def shelf(tmp_path, monkeypatch):
    check_in_this_process(monkeypatch)
    return SpeechShelf(tmp_path / "模型 models")


@pytest.fixture(scope="module")
def model_zip(tmp_path_factory):
    folder = put_sensevoice(tmp_path_factory.mktemp("zip") / "model")
    (folder / "padding").write_bytes(bytes(2 << 20))
    return zip_folder(folder, folder.with_suffix(".zip"), "inner/").read_bytes()


def offer_from(server, published=None):
    checksum = sha256(published or server.files["/model.zip"])
    return Offer("test-model", Archive(f"{server.url}/model.zip", checksum), 1, "")


def leftovers(shelf):
    return [path for path in shelf.root.glob(".*/**/*") if path.is_file() and path.stat().st_size]


def test_a_broken_archive_download_installs_nothing_and_then_resumes(shelf, model_zip):
    with serve({"/model.zip": model_zip}) as server:
        server.hang_up_after_bytes = 1 << 20
        with pytest.raises(Unavailable, match="models import"):
            shelf.pull(offer_from(server))
        assert shelf.names() == []
        server.hang_up_after_bytes = None
        folder = shelf.pull(offer_from(server))
    assert server.requests[-1][2]["Range"] == f"bytes={1 << 20}-"
    assert shelf.names() == [folder.name]
    assert leftovers(shelf) == []


def test_ctrl_c_during_a_download_installs_nothing(shelf, model_zip):
    class Impatient(Observer):
        def downloaded(self, offer, done_bytes):
            raise KeyboardInterrupt

    with serve({"/model.zip": model_zip[:200_000]}) as server, pytest.raises(KeyboardInterrupt):
        SpeechShelf(shelf.root, Impatient()).pull(offer_from(server))
    assert shelf.names() == []


def test_two_pulls_at_once_download_once_over_what_a_killed_one_left(shelf, model_zip):
    (shelf.root / ".work/test-model/model").mkdir(parents=True)
    (shelf.root / ".work/test-model/model/model.bin").write_bytes(b"half")
    with serve({"/model.zip": model_zip}) as server, ThreadPoolExecutor(2) as pool:
        folders = set(pool.map(shelf.pull, [offer_from(server)] * 2))
    assert folders == {shelf.root / "test-model"}
    assert len(server.requests) == 1
    assert leftovers(shelf) == []


def test_a_login_page_in_place_of_the_model_is_not_kept(shelf, model_zip):
    with (
        serve({"/model.zip": b"<html>Campus network</html>"}) as server,
        pytest.raises(Unavailable, match="wrong checksum"),
    ):
        shelf.pull(offer_from(server, model_zip))
    assert leftovers(shelf) == []


@pytest.fixture
def mirror(monkeypatch):
    """An empty mirror, and the hub's client as it is with none of its variables set."""
    for name in [name for name in os.environ if name.startswith("HF_HUB_")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)  # it was read on import
    with serve({}) as server:
        monkeypatch.setenv("HF_ENDPOINT", f"{server.url}/")
        yield server


def test_every_byte_comes_from_the_mirror_which_never_sees_a_token(
    shelf, mirror, tmp_path, monkeypatch
):
    class Watcher(Observer):
        def downloaded(self, offer, done_bytes):
            progress.append(done_bytes)

    progress, folder = [], put_sensevoice(tmp_path / "toy")
    (folder / "padding").write_bytes(bytes(2 * constants.DOWNLOAD_CHUNK_SIZE))
    names = tuple(path.name for path in folder.iterdir())
    mirror.files |= hub_files("a/b", folder)
    monkeypatch.setenv("HF_TOKEN", "made-up")

    SpeechShelf(shelf.root, Watcher()).pull(Offer("b", HubFiles("a/b", names), 1, ""))

    assert shelf.names() == ["b"]
    assert {path for _, path, _ in mirror.requests} == set(mirror.files)
    assert not any("Authorization" in headers for _, _, headers in mirror.requests)
    assert progress == sorted(progress)
    assert len(set(progress)) > len(names)
    assert progress[-1] == sum(map(len, mirror.files.values()))
    assert leftovers(shelf) == []


@pytest.mark.parametrize("name", ["model.int8.onnx", "tokens.txt"], ids=["large", "small"])
def test_zeros_of_the_right_size_fail_the_checksum_that_the_hub_states(
    shelf, mirror, tmp_path, name
):
    mirror.files |= hub_files("a/b", put_sensevoice(tmp_path / "toy"))
    mirror.sends_zeros = True
    with pytest.raises(Unavailable, match=f"{name}.*wrong checksum"):
        shelf.pull(Offer("b", HubFiles("a/b", (name,)), 1, ""))
    assert not (shelf.root / ".downloads/b" / name).exists()


@pytest.mark.parametrize("offer", CATALOGUE.values(), ids=CATALOGUE)
def test_no_host_can_vouch_for_other_bytes_than_the_catalogue_pins(shelf, mirror, offer):
    if isinstance(source := offer.source, Archive):
        mirror.files["/model.zip"] = b"other"
        offer = replace(offer, source=replace(source, url=f"{mirror.url}/model.zip"))
    else:
        assert (len(source.revision), set(source.checksums)) == (40, set(source.names))
        mirror.files[f"/{source.repository}/resolve/{source.revision}/{source.names[0]}"] = b"other"
    with pytest.raises(Unavailable, match="wrong checksum"):
        shelf.pull(offer)


def test_a_blocked_hub_is_asked_once_and_the_error_says_what_to_set(shelf, monkeypatch):
    with serve({}) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        with pytest.raises(Unavailable, match=r"HTTP 404.*set HF_ENDPOINT.*models import"):
            shelf.pull(CATALOGUE["whisper-small"])
    assert len(server.requests) == 1


def test_a_zip_made_on_a_mac_imports_under_its_catalogue_name(shelf, tmp_path):
    path = zip_folder(
        put_sensevoice(tmp_path / "toy"), tmp_path / "U盘.zip", "备份/faster-whisper-base/"
    )
    with ZipFile(path, "a") as archive:
        archive.writestr("__MACOSX/faster-whisper-base/model.bin", "")
        archive.writestr("__MACOSX/faster-whisper-base/config.json", "")
    installed = import_into(shelf, path)
    assert (installed.name, installed.passed) == ("whisper-base", True)
    assert shelf.names() == ["whisper-base"]


@pytest.fixture
def published_sensevoice(tmp_path):
    folder = put_sensevoice(tmp_path / PUBLISHED_NAME)
    shutil.copyfile(folder / "model.int8.onnx", folder / "model.onnx")
    (folder / "LICENSE").write_text("terms", encoding="utf-8")
    return folder


def pack(folder, kind):
    return Path(shutil.make_archive(folder, kind, folder.parent, folder.name))


@pytest.mark.parametrize("packing", [None, "bztar"])
def test_sensevoice_imports_as_published_less_its_unused_weights(
    shelf, published_sensevoice, packing
):
    installed = import_into(
        shelf, pack(published_sensevoice, packing) if packing else published_sensevoice
    )
    assert (installed.name, installed.passed) == ("sensevoice-small", True)
    kept = {path.name for path in installed.folder.iterdir()}
    assert kept == {"model.int8.onnx", "tokens.txt", "LICENSE"}


@pytest.mark.parametrize("kind", ["bztar", "gztar", "zip"])
@pytest.mark.parametrize("damage", ["cut short", "overwritten"])
def test_a_damaged_archive_is_called_that(shelf, published_sensevoice, kind, damage):
    path = pack(published_sensevoice, kind)
    whole = path.read_bytes()
    path.write_bytes(
        whole[:300] if damage == "cut short" else whole[:200] + bytes(2000) + whole[2200:]
    )
    with pytest.raises(BadInput, match="damaged or incomplete"):
        import_into(shelf, path)


def test_a_tar_cannot_write_outside_its_folder_by_name_or_by_link(shelf, tmp_path):
    link = tarfile.TarInfo("out")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    with tarfile.open(tmp_path / "a.tar.bz2", "w:bz2") as archive:
        for member in (link, tarfile.TarInfo("out/escaped"), tarfile.TarInfo("../escaped")):
            archive.addfile(member)
    with pytest.raises(BadInput, match="outside"):
        import_into(shelf, tmp_path / "a.tar.bz2")
    assert list(tmp_path.rglob("*escaped")) == []


@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "..\\escaped"])
def test_a_zip_cannot_write_outside_its_folder(shelf, tmp_path, name):
    with ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(name, "x")
    with pytest.raises(BadInput, match="outside"):
        import_into(shelf, tmp_path / "a.zip")
    assert list(tmp_path.rglob("*escaped")) == []


def test_a_bad_model_never_replaces_a_good_one(shelf, tmp_path):
    good = put_whisper(shelf.root / "mine") / "model.bin"
    good_bytes = good.read_bytes()
    half_copied = put_whisper(tmp_path / "mine")
    (half_copied / "model.bin").write_bytes(good_bytes[: len(good_bytes) // 2])
    with pytest.raises(BadInput, match="cannot be loaded"):
        import_into(shelf, half_copied)
    with pytest.raises(BadInput, match="Mandarin self-check"):
        import_into(shelf, put_sensevoice(tmp_path / "deaf", "明天下雨"), "mine")
    assert good.read_bytes() == good_bytes
    assert leftovers(shelf) == []


def test_a_model_can_be_imported_over_itself(shelf):
    folder = put_sensevoice(shelf.root / "mine")
    assert import_into(shelf, folder).passed
    assert shelf.names() == ["mine"]


def test_a_name_cannot_lead_out_of_the_shelf(shelf):
    with pytest.raises(BadInput, match="cannot name a model"):
        import_into(shelf, whisper_folder(), "../elsewhere")


@pytest.mark.parametrize(
    ("config", "cause"),
    [({"model_type": "bert"}, "holds no speech model"), ({"model_type": "whisper"}, "damaged")],
)
def test_weights_that_cannot_be_converted_name_the_cause(shelf, tmp_path, config, cause):
    (tmp_path / "config.json").write_text(json.dumps(config), encoding="utf-8")
    (tmp_path / "model.safetensors").write_bytes(b"version https://git-lfs")
    with pytest.raises(BadInput, match=cause):
        import_into(shelf, tmp_path)
