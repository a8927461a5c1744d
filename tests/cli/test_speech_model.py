import json

import ctranslate2
import pytest
from kesheng.samples import clips

from kesheng.speech.catalogue import TURBO
from kesheng.speech.choice import chosen_model
from kesheng.speech.shelf import SpeechShelf
from tests.speech.models import publish_as, repositories_asked, serve, whisper_folder
from tests.speech.tiny_sensevoice import put_sensevoice

CLIP = clips()[0]


@pytest.fixture(autouse=True)
def hub(isolated_settings, tmp_path, monkeypatch):
    """An empty hub, and an empty shelf."""
    whisper_folder()
    monkeypatch.setenv("KESHENG_MODELS", str(tmp_path / "models"))
    monkeypatch.delenv("KESHENG_MODEL")
    monkeypatch.setenv("KESHENG_READER", "naive-bayes")
    with serve({}) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        yield server


@pytest.fixture
def manifest(tmp_path):
    path = tmp_path / "manifest.tsv"
    path.write_text(f"path\ttext\n{CLIP.path}\t{CLIP.text}\n", encoding="utf-8")
    return path


def pretend_gpus(monkeypatch, count):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: count)


def test_a_first_run_downloads_sensevoice_and_shows_its_licence_once(
    run_cli, hub, tmp_path, monkeypatch
):
    publish_as("sensevoice-small", put_sensevoice(tmp_path / "published"), hub, monkeypatch)
    first = run_cli("analyze", CLIP.path, "--json")
    assert json.loads(first.stdout)["comments"][0]["text"] == CLIP.text
    assert "FunASR model licence" in first.stderr

    hub.requests.clear()
    later = run_cli("analyze", CLIP.path, "--json")
    assert later.stderr == "Speech model: sensevoice-small (chosen earlier).\n"
    assert hub.requests == []


@pytest.mark.parametrize("command", ["analyze", "serve", "demo", "evaluate"])
def test_a_missing_gpu_is_one_line_before_any_download(
    run_cli, hub, manifest, monkeypatch, command
):
    pretend_gpus(monkeypatch, 0)
    arguments = {"analyze": [CLIP.path], "evaluate": ["speech", manifest]}.get(command, [])
    result = run_cli(command, *arguments, "--device", "cuda")
    [line] = result.stderr.splitlines()
    assert (result.exit_code, hub.requests) == (1, [])
    assert "no NVIDIA GPU" in line


def test_the_option_wins_over_the_setting(run_cli, monkeypatch, tmp_path):
    pretend_gpus(monkeypatch, 0)
    monkeypatch.setenv("KESHENG_DEVICE", "CUDA")
    arguments = "analyze", CLIP.path, "--model", put_sensevoice(tmp_path / "mine")
    assert "no NVIDIA GPU" in run_cli(*arguments).stderr
    assert run_cli(*arguments, "--device", "cpu").exit_code == 0


def test_only_whisper_is_downloaded_for_a_gpu(run_cli, hub, monkeypatch):
    pretend_gpus(monkeypatch, 1)
    refusal = run_cli("serve", "--device", "cuda", "--model", "sensevoice-small")
    assert "Only Whisper" in refusal.stderr
    assert hub.requests == []

    run_cli("serve", "--device", "cuda")
    assert repositories_asked(hub) == [TURBO, "whisper-small"]


@pytest.mark.parametrize(
    ("on_disk", "remembered", "expected"),
    [
        (["whisper-small"], "", "whisper-small"),
        (["whisper-small", TURBO], "", TURBO),
        (["whisper-small", TURBO], "whisper-small", "whisper-small"),
        (["whisper-base", f"openai--{TURBO}"], "whisper-base\nfallback", f"openai--{TURBO}"),
    ],
)
def test_a_gpu_takes_a_whisper_on_disk_and_the_list_says_which(
    run_cli, hub, tmp_path, monkeypatch, on_disk, remembered, expected
):
    pretend_gpus(monkeypatch, 1)
    monkeypatch.setattr("kesheng.speech.choice.understands_mandarin", lambda *_: True)
    monkeypatch.setenv("KESHENG_DEVICE", "cuda")
    (root := tmp_path / "models").mkdir()
    for name in on_disk:
        (root / name).symlink_to(whisper_folder())
    (root / "default.txt").write_text(remembered, encoding="utf-8")
    assert chosen_model(SpeechShelf(root), None, "cuda").name == expected
    assert json.loads(run_cli("models", "list", "--json").stdout)["active"] == expected
    assert hub.requests == []


def test_a_gpu_with_no_network_starts_on_its_fallback(tmp_path, monkeypatch, caplog):
    pretend_gpus(monkeypatch, 1)
    monkeypatch.setattr("kesheng.speech.choice.understands_mandarin", lambda *_: True)
    shelf = SpeechShelf(tmp_path)
    (tmp_path / "whisper-base").symlink_to(whisper_folder())
    (tmp_path / "default.txt").write_text("whisper-base\n", encoding="utf-8")
    assert chosen_model(shelf, None, "cuda").name == "whisper-base"
    assert "Passing over whisper-small" in caplog.text
    assert "It is a fallback" in caplog.text


def test_a_gpu_that_runs_the_model_but_hears_nonsense_is_refused(run_cli, manifest, monkeypatch):
    pretend_gpus(monkeypatch, 1)
    monkeypatch.setattr(
        "kesheng.speech.choice.understands_mandarin", lambda _, device="cpu": device == "cpu"
    )
    result = run_cli(
        "evaluate", "speech", manifest, "--device", "cuda", "--model", whisper_folder()
    )
    assert result.exit_code == 1
    assert "self-check on the GPU, and passes it on the CPU" in result.stderr


@pytest.mark.skipif(ctranslate2.get_cuda_device_count() > 0, reason="the GPU here may work")
def test_a_gpu_that_cannot_run_the_model_is_found_out_before_it_is_used(
    run_cli, manifest, monkeypatch
):
    pretend_gpus(monkeypatch, 1)
    result = run_cli(
        "evaluate", "speech", manifest, "--device", "cuda", "--model", whisper_folder()
    )
    [line] = result.stderr.splitlines()
    assert result.exit_code == 1
    assert "CUDA" in line
    assert "The GPU cannot be used" in line
