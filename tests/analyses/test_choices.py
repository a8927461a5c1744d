import pytest

from kesheng.analyses.choices import Choices, Question
from kesheng.errors import BadInput


def test_a_form_is_read_as_people_type_it():
    typed = {"features": " 视频 时长，讨论数, ", "hidden": "32,16", "progress": "8/16", "k": " "}

    assert Choices.typed(typed) == Choices(
        features=("视频 时长", "讨论数"), hidden=(32, 16), progress=0.5
    )


def test_stray_answers_add_up_and_no_reversed_item_is_an_answer():
    blank, reverse = (
        Question(text="", option=each, choices=("缺",)) for each in ("blank", "reverse")
    )

    choices = Choices(blank=("55",)).answered(blank, ["缺"]).answered(reverse, [])

    assert (choices.blank, choices.reverse) == (("55", "缺"), ())
    with pytest.raises(BadInput):
        choices.answered(blank, [])
