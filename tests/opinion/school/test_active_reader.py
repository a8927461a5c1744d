import subprocess
import sys

import pytest

from kesheng.errors import BadInput
from kesheng.opinion.aspects import BUNDLED_ASPECTS
from kesheng.opinion.reader import bundled_reader
from kesheng.opinion.school.active import active_reader
from kesheng.opinion.school.corrections import learn_corrections
from kesheng.opinion.school.shelf import Shelf


def test_a_new_school_gets_the_bundled_reader_and_no_folder(tmp_path):
    assert active_reader(tmp_path / "new") is bundled_reader()
    assert not (tmp_path / "new").exists()


def test_notices_a_new_model_and_an_undo(tmp_path):
    assert active_reader(tmp_path) is bundled_reader()
    learn_corrections(tmp_path, [("很blick", "negative")])
    assert active_reader(tmp_path).version != bundled_reader().version
    assert active_reader(tmp_path) is active_reader(tmp_path)
    Shelf(tmp_path).undo()
    assert active_reader(tmp_path) is bundled_reader()


def test_notices_an_edited_aspect_list_and_outlives_a_typo(tmp_path, caplog):
    active_reader(tmp_path)
    edited = BUNDLED_ASPECTS.read_text(encoding="utf-8") + '[aspects.tempo]\ntopics = "节拍"'
    (tmp_path / "aspects.toml").write_text(edited, encoding="utf-8")
    assert "tempo" in active_reader(tmp_path).aspects
    (tmp_path / "aspects.toml").write_text("[oops", encoding="utf-8")
    assert "tempo" in active_reader(tmp_path).aspects
    assert "aspects.toml" in caplog.text


def test_a_typo_is_an_error_at_the_start(tmp_path):
    (tmp_path / "aspects.toml").write_text("[oops", encoding="utf-8")
    with pytest.raises(BadInput, match=r"aspects\.toml"):
        active_reader(tmp_path)


def test_a_save_that_is_cut_short_changes_nothing(tmp_path):
    def fill_the_disk(folder):
        (folder / "recipe.json").write_text("{", encoding="utf-8")
        raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"), Shelf(tmp_path).locked():
        Shelf(tmp_path).add(fill_the_disk, source="a", rows=1)
    assert active_reader(tmp_path) is bundled_reader()
    assert learn_corrections(tmp_path, [("很blick", "negative")]).number == 1
    assert active_reader(tmp_path).read("很blick").sentiment == "negative"


def test_reading_with_a_schools_model_does_not_load_scikit_learn(tmp_path):
    learn_corrections(tmp_path, [("很blick", "negative")])
    script = (
        "import sys, pathlib; from kesheng.opinion.school.active import active_reader;"
        "active_reader(pathlib.Path(sys.argv[1])); assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
