import numpy as np
import pytest

from kesheng.errors import BadInput
from kesheng.learning import group_students
from tests.learning.helpers import table_of


def three_kinds():
    centres = np.repeat([[100, 2, 10], [500, 20, 90], [450, 3, 50]], 20, axis=0)
    rows = centres * np.random.default_rng(0).normal(1, 0.06, centres.shape)
    return dict(zip(["视频观看时长", "讨论数", "章节学习次数"], rows.T, strict=True))


def test_planted_groups_are_found_and_ordered_from_the_most_active():
    grouping = group_students(table_of(three_kinds()))
    assert grouping.group_of.tolist() == [2] * 20 + [0] * 20 + [1] * 20
    assert grouping.groups[0].means == pytest.approx([500, 20, 90], rel=0.05)
    assert "讨论数偏高" in grouping.groups[0].traits
    assert grouping.unusual == []


def test_an_extreme_student_is_unusual_and_not_a_group():
    columns = three_kinds()
    columns["视频观看时长"][5] = 90_000
    grouping = group_students(table_of(columns))
    assert [each[:2] for each in grouping.unusual] == [(5, "视频观看时长")]
    assert min(group.size for group in grouping.groups) >= 19


def test_the_number_of_groups_can_be_chosen():
    assert len(group_students(table_of(three_kinds()), k=2).groups) == 2


def test_a_handful_of_students_is_not_grouped():
    with pytest.raises(BadInput, match="too little data"):
        group_students(table_of({"讨论数": [1, 5, 9, 2]}))
