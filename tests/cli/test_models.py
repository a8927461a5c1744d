import json

import pytest

from kesheng.speech.catalogue import TURBO
from tests.speech.models import check_in_this_process, pretend_machine, repositories_asked, serve
from tests.speech.tiny_sensevoice import put_sensevoice


@pytest.fixture(autouse=True)
def empty_shelf(isolated_settings, tmp_path, monkeypatch):
    monkeypatch.setenv("KESHENG_MODELS", str(tmp_path / "models"))
    monkeypatch.delenv("KESHENG_MODEL")
    check_in_this_process(monkeypatch)


def test_the_list_shows_sizes_before_anything_is_downloaded(run_cli):
    listing = run_cli("models", "list").stdout
    assert all(text in listing for text in ("whisper-small", "970 MB", "vosk-small-cn", "none yet"))


def test_an_imported_model_comes_into_use_only_if_it_knows_mandarin(run_cli, tmp_path):
    korean = put_sensevoice(tmp_path / "toy", "안녕하세요")
    assert "self-check" in run_cli("models", "import", korean, "--name", "korean").stderr
    assert json.loads(run_cli("models", "list", "--json").stdout)["active"] is None

    assert run_cli("models", "import", put_sensevoice(tmp_path / "sensevoice-small")).exit_code == 0
    listing = json.loads(run_cli("models", "list", "--json").stdout)
    assert listing["active"] == "sensevoice-small"
    installed = [model["name"] for model in listing["models"] if model["installed"]]
    assert installed == ["sensevoice-small", "korean"]


def test_a_failed_pull_says_what_to_set(run_cli, monkeypatch):
    with serve({}) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        result = run_cli("models", "pull")
    assert result.exit_code == 1
    assert "set HF_ENDPOINT" in result.stderr.splitlines()[-1]


def test_a_hub_name_in_the_settings_is_shown_as_the_one_in_use(run_cli, tmp_path, monkeypatch):
    put_sensevoice(tmp_path / "models" / "openai--whisper-medium")
    monkeypatch.setenv("KESHENG_MODEL", "openai/whisper-medium")
    assert "is now in use" in run_cli("models", "pull", "openai/whisper-medium").stderr
    listing = json.loads(run_cli("models", "list", "--json").stdout)
    assert [row["name"] for row in listing["models"] if row["active"]] == ["openai--whisper-medium"]


def test_a_pull_for_a_gpu_asks_only_for_whispers(run_cli, monkeypatch):
    monkeypatch.setenv("KESHENG_DEVICE", "cuda")
    with serve({}) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        run_cli("models", "pull")
    assert repositories_asked(server) == [TURBO, "whisper-small"]


@pytest.mark.parametrize(("cores", "in_use"), [(2, "whisper-small is in"), (64, "is now in")])
def test_turbo_replaces_whisper_small_only_where_it_keeps_up(
    run_cli, tmp_path, monkeypatch, cores, in_use
):
    pretend_machine(monkeypatch, cores)
    put_sensevoice(tmp_path / "models" / "whisper-small")
    said = run_cli("models", "import", put_sensevoice(tmp_path / TURBO)).stderr
    assert f"{in_use} use" in said


def test_turbo_under_its_hub_name_is_listed_once(run_cli, tmp_path, monkeypatch):
    put_sensevoice(tmp_path / "models" / f"openai--{TURBO}")
    monkeypatch.setenv("KESHENG_MODEL", f"openai/{TURBO}")
    rows = json.loads(run_cli("models", "list", "--json").stdout)["models"]
    [row] = [row for row in rows if TURBO in row["name"]]
    assert (row["installed"], row["active"]) == (True, True)


def test_an_unknown_name_is_one_line(run_cli):
    result = run_cli("models", "pull", "whisper-huge")
    assert result.exit_code == 1
    [line] = result.stderr.splitlines()
    assert "whisper-small" in line


def test_a_folder_with_no_model_says_what_one_looks_like(run_cli, tmp_path):
    result = run_cli("models", "import", tmp_path)
    assert result.exit_code == 1
    assert "holds no speech model" in result.stderr
