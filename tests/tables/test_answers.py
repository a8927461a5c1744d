import pytest

from kesheng.errors import BadInput
from kesheng.tables import read_table
from kesheng.tables.answers import read_answers


@pytest.fixture
def survey(tmp_path):
    content = "班级,Q1,Q2,Q3\n1,5,4.0,5\n2,(跳过),４,3\n1,2,2,\n"
    (tmp_path / "a.csv").write_text(content, encoding="utf-8")
    return read_table(tmp_path / "a.csv")


def test_items_are_those_numbered_like_the_target(survey):
    assert read_answers(survey, "q3") == (["Q1", "Q2"], [("5", "4"), ("", "4")], ["5", "3"])


def test_an_item_cannot_predict_itself(survey):
    with pytest.raises(BadInput, match="from itself"):
        read_answers(survey, "Q3", ["Q1", "Q3"])
