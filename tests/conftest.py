import os

import pytest
from click.testing import CliRunner
from hypothesis import settings as hypothesis_settings

from kesheng.classroom.campus import open_campus
from kesheng.cli.main import kesheng
from kesheng.settings import Settings
from tests.speech import models

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated_settings(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("KESHENG_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("KESHENG_HOME", str(tmp_path / "home"))
    # Real speech models are downloaded once, into the usual model folder.
    monkeypatch.setenv("KESHENG_MODELS", str(models.USUAL_SHELF.root))
    monkeypatch.setenv("KESHENG_MODEL", "whisper-base")


@pytest.fixture
def run_cli():
    """Run a `kesheng` command in this process, and return click's result."""

    def run(*arguments):
        return CliRunner().invoke(kesheng, list(map(str, arguments)), catch_exceptions=False)

    return run


@pytest.fixture
def campus(isolated_settings):
    with open_campus(Settings()) as opened:
        yield opened


@pytest.fixture(scope="session")
def whisper_folder():
    return models.whisper_folder()


@pytest.fixture(scope="session")
def whisper():
    return models.whisper()
