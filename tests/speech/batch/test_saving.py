from pathlib import Path

import pytest

from kesheng.errors import Conflict
from kesheng.speech.batch.ledger import open_ledger
from kesheng.speech.batch.saving import save


def write(folder, text):
    with open_ledger(folder) as ledger:
        return save(ledger, folder, Path("课"), "txt", text)


def contents(folder):
    return {path.name: path.read_text("utf-8") for path in folder.iterdir() if path.is_file()}


def test_an_untouched_transcript_is_replaced_only_by_a_different_one(tmp_path):
    assert [write(tmp_path, text).written for text in "旧旧新"] == [True, False, True]
    assert contents(tmp_path) == {"课.txt": "新"}


def test_edits_are_kept_and_only_a_new_text_goes_beside_them(tmp_path):
    path = write(tmp_path, "旧").path
    path.write_text("改", "utf-8")
    assert write(tmp_path, "旧").spared == path
    assert contents(tmp_path) == {"课.txt": "改"}
    write(tmp_path, "新").path.write_text("又改", "utf-8")
    write(tmp_path, "更新")
    assert contents(tmp_path) == {"课.txt": "改", "课.new.txt": "又改", "课.new2.txt": "更新"}


def test_a_file_from_elsewhere_is_never_replaced(tmp_path):
    (tmp_path / "课.txt").write_text("笔记", "utf-8")
    for text in "旧新":
        write(tmp_path, text)
    assert contents(tmp_path) == {"课.txt": "笔记", "课.new.txt": "新"}


def test_two_runs_cannot_share_a_folder(tmp_path):
    with open_ledger(tmp_path), pytest.raises(Conflict, match="Another run"):
        write(tmp_path, "课")
