import pytest

from kesheng.classroom.label_words import parse_labels
from kesheng.learning.grade_words import mark_of, rating_of
from kesheng.tables.rating_words import levels_of, word_in

READ_BY_MODELS = {
    "优秀 良好 中等 及格 不及格": [5, 4, 3, 2, 1],
    "优 良 中 差": [5, 4, 3, 1],
    "非常满意 满意 一般 不满意 很不满意": [5, 4, 3, 2, 1],
    "十分满意 比较满意 一般 不太满意 非常不满意": [5, 4, 3, 2, 1],
}
SCALES = READ_BY_MODELS | {"很好 好 一般 差 很差": [5, 4, 3, 2, 1], "好评 中评 差评": [5, 3, 1]}


@pytest.mark.parametrize(("scale", "levels"), SCALES.items())
def test_questionnaires_and_labels_agree_on_each_word(scale, levels):
    words = list(map(word_in, scale.split()))
    level_of, _ = levels_of(words, ends_plainly=False)
    assert [level_of[word] for word in words] == levels
    assert [int(each.label) for each in parse_labels(scale.split()).values()] == levels


@pytest.mark.parametrize(("scale", "levels"), READ_BY_MODELS.items())
def test_so_does_early_warning(scale, levels):
    assert list(map(rating_of, scale.split())) == levels


def test_a_stored_model_keeps_its_marks_and_its_blanks():
    assert list(map(mark_of, ["优", "B+", "良-", "差", "f", "满意"])) == [95, 88, 82, 55, 55, None]
    assert list(map(rating_of, ["还行", "很好", "pass"])) == [None] * 3


def test_doubt_and_agreement_are_not_labels():
    assert list(parse_labels(["不确定", "同意", "经常"]).values()) == [None] * 3
