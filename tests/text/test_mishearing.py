from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.text.mishearing import Alphabet, keeps_facts, slip


def test_a_slip_grows_with_the_difference_in_sound():
    slips = [slip("音", each) for each in "音因印英宾课a"]
    assert slips == sorted(set(slips))
    assert (slips[0], slips[-1]) == (0, inf)


def test_a_character_is_heard_in_any_of_its_readings():
    assert slip("常", "长") < slip("常", "想")


@given(st.sampled_from("音长行绿a，"), st.text("因常航女鱼b。", min_size=1))
def test_many_slips_at_once_are_the_slips_one_by_one(heard, text):
    characters = sorted(set(text))
    assert list(Alphabet(characters).slips(heard)) == [slip(heard, each) for each in characters]


@pytest.mark.parametrize(
    ("heard", "meant", "is_kept"),
    [
        ("听布懂", "听不懂", False),
        ("没有用", "每有用", False),
        ("不好", "无好", False),
        ("憋讲了", "别讲了", False),
        ("诽长好", "非常好", True),
        ("特憋好", "特别好", True),
        ("非常好", "非长好", False),
        ("他未来上课", "他为来上课", False),
        ("莫迟到", "末迟到", False),
        ("负三", "付三", False),
        ("三点五", "三电五", False),
        ("俩小时", "量小时", False),
        ("第乙章", "第一章", False),
        ("第四章", "第十章", False),
        ("三是个", "三十个", False),
        ("二十以个", "二十一个", False),
        ("一节课", "以节课", False),
        ("以节课", "一节课", True),
    ],
)
def test_negations_and_numbers_are_facts(heard, meant, is_kept):
    assert keeps_facts(heard, meant) is is_kept
