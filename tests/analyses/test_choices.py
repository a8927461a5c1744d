import pytest

from kesheng.analyses.choices import Choices, Question
from kesheng.errors import BadInput
from kesheng.tables.account import Use


def test_a_form_is_read_as_people_type_it():
    typed = {"features": " 视频 时长，讨论数, ", "hidden": "32,16", "progress": "8/16", "k": " "}

    assert Choices().revised(typed) == Choices(
        features=("视频 时长", "讨论数"), hidden=(32, 16), progress=0.5
    )


def test_only_what_was_changed_in_a_form_is_a_change():
    made = Choices(
        items=("清楚, 易懂",), reverse=(), best="1", k=2, uses={1: Use.TERM, 2: Use.TERM}
    )
    found = {1: Use.TERM, 2: Use.TERM, 3: Use.ITEM, 4: Use.ITEM}
    uses = {"use-1": "term", "use-2": "", "use-3": "item", "use-4": "left out", "use-9": "item"}
    form = made.as_typed() | uses | {"reverse": "", "best": "", "k": "3"}

    assert made.revised(form, found) == Choices(
        items=made.items, reverse=(), k=3, uses={1: Use.TERM, 4: Use.LEFT_OUT}
    )
    assert made.revised(form | {"sheet": "乙"}, found).uses == {}
    with pytest.raises(BadInput):
        made.revised({"use-3": "anything"}, found)


def test_stray_answers_add_up_and_no_reversed_item_is_an_answer():
    blank, reverse = (
        Question(text="", option=each, choices=("缺",)) for each in ("blank", "reverse")
    )

    choices = Choices(blank=("55",)).answered(blank, ["缺"]).answered(reverse, [])

    assert (choices.blank, choices.reverse) == (("55", "缺"), ())
    with pytest.raises(BadInput):
        choices.answered(blank, [])


def test_a_columns_use_can_be_the_answer():
    question = Question(text="", option="use", choices=("2=question", "2=open answers"))
    choices = Choices(uses={1: Use.TERM}).answered(question, ["2=open answers"])
    assert choices.uses == {1: Use.TERM, 2: Use.OPEN_ANSWERS}
