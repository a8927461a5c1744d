from zipfile import is_zipfile

import pytest


@pytest.mark.parametrize("name", ["backups", "backups/", "2026.12/"])
def test_a_missing_folder_is_not_taken_for_a_file(run_cli, database, tmp_path, name):
    result = run_cli("backup", f"{tmp_path}/{name}")

    assert result.exit_code == 1
    assert f"There is no folder {tmp_path / name}." in result.stderr
    assert not (tmp_path / name).exists()


def test_a_named_file_is_written_and_printed(run_cli, database, tmp_path):
    path = tmp_path / "升级前.zip"

    assert run_cli("backup", path).stdout == f"{path}\n"
    assert is_zipfile(path)
