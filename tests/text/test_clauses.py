import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.text.clauses import split_clauses
from kesheng.text.features import features_by_word
from kesheng.text.lexicon import ROLES
from kesheng.text.normalize import normalize
from kesheng.text.pauses import Pauses
from kesheng.text.scope import Scope
from kesheng.text.words import shared_segmenter

PAUSES = Pauses.learn(
    [["老师", "讲", "得", "很", "清楚"], ["作业", "太", "多", "了"]] * 50,
    vocabulary={"老师", "讲", "得", "很", "清楚", "作业", "太", "多", "了"},
)


def clauses_of(text):
    return split_clauses(shared_segmenter().cut(normalize(text)), PAUSES)


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("讲得好，作业多。", "讲得好 作业多"),
        ("内容不错但是语速太快", "内容不错 但是语速太快"),
        ("老师讲得很清楚作业太多了", "老师讲得很清楚 作业太多了"),
        ("嗯 那个 老师 讲 得 不 清楚", "老师讲得不清楚"),
        ("感觉就是浪费时间", "感觉就是浪费时间"),
        ("老师好，什么时候考试？", "什么时候考试?"),
        ("本来以为很水，很无聊，结果特别精彩", "结果特别精彩"),
        ("以前很怕数学，现在喜欢了", "现在喜欢了"),
        ("以前没学过，讲得很好，但是太快", "以前没学过 讲得很好 但是太快"),
        ("挺好的希望再慢一点", "挺好的 希望再慢一点"),
        ("本来很期待，也预习了，结果很水", "结果很水"),
        ("……！", ""),
    ],
)
def test_text_is_split_into_what_the_student_says_now(text, clauses):
    assert [clause.text for clause in clauses_of(text)] == clauses.split()


@pytest.mark.parametrize(
    ("text", "scope", "covered"),
    [
        ("讲得不是很清楚", Scope.NEGATED, "很清楚"),
        ("不无聊很有趣", Scope.RELIEVED, "不无聊"),
        ("作业不多", Scope.RELIEVED, "作业不多"),
        ("废话一句都没有", Scope.RELIEVED, "废话一句都没有"),
        ("作业不会", Scope.RELIEVED, ""),
        ("没有字幕听不懂", Scope.RELIEVED, ""),
        ("收获不多", Scope.NEGATED, "收获多"),
        ("不点名很好", Scope.NEGATED, "点名"),
        ("很难跟上", Scope.NEGATED, "跟上"),
        ("没见过这么好的", Scope.NEGATED, ""),
        ("讲慢一点", Scope.WISHED, "讲慢一点"),
        ("希望继续保持", Scope.HOPED, "希望继续保持"),
        ("考试难吗", Scope.ASKED, "考试难吗"),
        ("这也叫课吗", Scope.ASKED, ""),
        ("天气真好", Scope.ASIDE, "天气真好"),
        ("拿天气举例真好", Scope.ASIDE, ""),
        ("没有太多收获", Scope.NEGATED, "太多收获"),
        ("没有条理和逻辑", Scope.NEGATED, "条理和逻辑"),
        ("没有不喜欢", Scope.RELIEVED, "没有不喜欢"),
        ("不得不说很精彩", Scope.NEGATED, ""),
        ("难不难", Scope.NEGATED, ""),
        ("我希望更生动", Scope.WISHED, "更生动"),
        ("再生动一点就好了", Scope.WISHED, "再生动一点就好了"),
    ],
)
def test_negation_and_wishes_reach_the_right_words(text, scope, covered):
    (clause,) = clauses_of(text)
    pairs = zip(clause.words, clause.scopes, strict=True)
    assert "".join(word.text for word, own in pairs if own is scope) == covered


@given(st.lists(st.sampled_from([*ROLES, *"，。 ？\n课"]) | st.text(max_size=2)).map("".join))
def test_clauses_keep_their_order_and_every_word_has_features(text):
    clauses = clauses_of(text)
    starts = [word.start for clause in clauses for word in clause.words]
    assert starts == sorted(set(starts))
    for clause in clauses:
        assert len(features_by_word(clause)) == len(clause.words) > 0
        assert all(features_by_word(clause))
