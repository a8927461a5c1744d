from datetime import UTC, datetime, timedelta

import pytest

from kesheng.errors import BadInput
from kesheng.settings import Settings, load_settings


@pytest.fixture
def settings_file():
    home = Settings().home
    home.mkdir()
    return home / "kesheng.toml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_the_file_is_read_as_notepad_saves_it(settings_file, encoding):
    settings_file.write_bytes("# 最少人数\r\nmin_group = 5\r\n".encode(encoding))

    assert load_settings().min_group == 5


@pytest.mark.parametrize("password", ["hunter@2", "hunter/2", "12/hunter", "hunter#2", "[hunter"])
def test_an_address_that_would_be_misread_is_refused_without_its_password(password):
    with pytest.raises(BadInput, match="percent-encoded") as error:
        load_settings(database_url=f"postgresql://kesheng:{password}@db/0")

    assert "hunter" not in str(error.value)


def test_a_variable_wins_over_the_file(settings_file, monkeypatch):
    settings_file.write_text("min_group = 5\nworkers = 2", encoding="utf-8")
    monkeypatch.setenv("KESHENG_MIN_GROUP", "4")

    settings = load_settings()

    assert (settings.min_group, settings.workers) == (4, 2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("min_group = 1", "min_group"), ("min_grop = 5", "min_grop"), ("min_group 5", "line 1")],
)
def test_a_mistake_is_named(settings_file, content, cause):
    settings_file.write_text(content, encoding="utf-8")

    with pytest.raises(BadInput, match=cause):
        load_settings()


def test_a_windows_path_in_double_quotes_is_explained(settings_file):
    settings_file.write_text(r'models = "C:\kesheng\models"', encoding="utf-8")

    with pytest.raises(BadInput, match="path in single"):
        load_settings()


@pytest.mark.parametrize("for_ever", ["999999999999", "inf"])
@pytest.mark.parametrize(
    "name", ["retention_days", "lesson_open_minutes", "hold_seconds", "lease_seconds"]
)
def test_a_time_that_means_for_ever_stays_within_the_calendar(name, for_ever):
    unit = name.rpartition("_")[2]
    span = timedelta(**{unit: getattr(load_settings(**{name: for_ever}), name)})

    assert (datetime(2027, 7, 1, tzinfo=UTC) - span).year == 1927
