"""stored_school.zip is a data folder as the first release wrote it.

Model 1 learned `slang_rows`, model 2 is a correction of it, and model 3 was made to a recipe.
"""

import shutil
from pathlib import Path

import pytest

from kesheng.opinion.school.active import active_reader
from kesheng.opinion.school.corrections import learn_corrections
from kesheng.opinion.school.shelf import Shelf
from kesheng.settings import load_settings

TEXTS = ["这门课很zorp", "实验很blick", "这门课很quux"]


@pytest.fixture
def home(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("stored_school.zip"), tmp_path / "school")
    return tmp_path / "school"


@pytest.mark.parametrize(
    ("number", "last", "weight"),
    [(1, "neutral", 14.705), (2, "negative", 14.665), (3, "neutral", 7.144)],
)
def test_naive_bayes_reads_as_it_did_when_the_model_was_stored(home, number, last, weight):
    Shelf(home).use(number)
    comments = list(active_reader(home, load_settings(reader="naive-bayes")).read_many(TEXTS))
    assert [each.sentiment for each in comments] == ["positive", "negative", last]
    assert comments[0].evidence[0].weight == pytest.approx(weight, abs=0.001)


def test_a_stored_model_and_aspect_list_work_with_the_encoder_and_go_on_learning(home):
    Shelf(home).use(2)
    reader = active_reader(home)
    assert [aspect.label for aspect in reader.aspects.values()] == ["快慢", "实验"]
    assert [each.aspect for each in reader.read("实验太无聊，语速太快").aspects] == ["lab", "pace"]
    assert [each.sentiment for each in reader.read_many(TEXTS)] == ["positive", *["negative"] * 2]
    assert learn_corrections(home, [("这门课很frob", "negative")]).number == 4
    assert active_reader(home).read("这门课很frob").sentiment == "negative"
