import random
from itertools import chain
from pathlib import Path
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from kesheng.bundling.answer_sets import read_answer_sets
from kesheng.opinion import meaning
from kesheng.opinion.group_labels import MAX_LABEL_CHARACTERS, label_groups
from kesheng.opinion.meaning import group_by_meaning
from kesheng.opinion.reader import bundled_reader
from kesheng.settings import Settings

DEVELOPMENT = Path(__file__).parents[2] / "models" / "answers" / "development.tsv"
CLASSES = {each.name: each for each in read_answer_sets(DEVELOPMENT)}
MUDDIEST, CHANGE = "今天哪里最没懂？", "你最希望改变什么？"
ODD = ["", " ", "？？", "***", "的", "😀", "x" * 500, "太快了", "太快了 ", "太慢了", "PPT", "ppt"]
answers = st.lists(st.sampled_from(ODD + CLASSES["ode"].texts) | st.text(max_size=6), max_size=12)


def grouped(question, texts, reader="encoder"):
    groups = group_by_meaning(question, texts, bundled_reader(Settings(reader=reader)))
    assert sorted(chain(*groups)) == list(range(len(texts)))
    return [[texts[index] for index in group] for group in groups]


def agreement(known, groups):
    place = {text: number for number, group in enumerate(groups) for text in group}
    return adjusted_rand_score(known.groups, [place[text] for text in known.texts])


def test_a_paraphrase_or_a_mishearing_joins_and_shared_filler_does_not():
    meant = [
        ["换元法没听懂", "嗯就是那个还原法", "换元那一步不太明白", "换元法"],
        ["没有不懂的", "都听懂了", "今天挺清楚的"],
        ["后排看不清黑板", "板书的字太小了"],
        ["泰勒公式没听懂"],
    ]
    groups = grouped(MUDDIEST, list(chain(*meant)))
    assert list(map(set, groups)) == list(map(set, meant))
    assert label_groups(MUDDIEST, groups)[0] == "换元法"


@pytest.mark.parametrize("reader", ["encoder", "naive-bayes"])
def test_opposites_stay_apart(reader):
    opposites = [
        ("老师讲课节奏太快了", "老师讲课节奏太慢了"),
        ("课后的编程作业太多", "课后的编程作业太少"),
        ("希望多放纪录片", "希望少放纪录片"),
    ]
    groups = grouped(CHANGE, list(chain(*opposites)), reader)
    assert not any(set(pair) <= set(group) for pair in opposites for group in groups)


@pytest.mark.parametrize(("reader", "floor"), [("encoder", 0.75), ("naive-bayes", 0.45)])
def test_a_class_of_forty_falls_into_about_its_known_groups(reader, floor):
    classes = CLASSES["change"], CLASSES["motor"]
    assert mean(agreement(c, grouped(c.question, c.texts, reader)) for c in classes) > floor


def test_answers_beyond_the_sample_join_its_groups_or_make_their_own(monkeypatch):
    monkeypatch.setattr(meaning, "ANSWERS_AT_ONCE", 10)
    points = {"泰勒公式": 12, "格林定理": 8, "矩阵求逆": 3, "傅里叶变换": 2}
    endings = [
        "没懂",
        "那里",
        "不会",
        "没听懂",
        "不太明白",
        "那块",
        "吧",
        "不理解",
        "啊",
        "那部分",
        "没跟上",
        "是什么",
    ]
    meant = [{point + ending for ending in endings[:count]} for point, count in points.items()]
    assert list(map(set, grouped(MUDDIEST, sorted(chain(*meant)), "naive-bayes"))) == meant


@settings(max_examples=25)
@given(answers, st.integers())
def test_any_answers_get_the_same_groups_in_any_order_and_a_label_in_their_own_words(texts, seed):
    groups = grouped(MUDDIEST, texts, "naive-bayes")

    assert grouped(MUDDIEST, random.Random(seed).sample(texts, len(texts)), "naive-bayes") == groups
    assert sum(len(set(group)) for group in groups) == len(set(texts))
    assert list(map(len, groups)) == sorted(map(len, groups), reverse=True)
    for label, group in zip(label_groups(MUDDIEST, groups), groups, strict=True):
        assert len(label) <= MAX_LABEL_CHARACTERS
        assert any(label.removesuffix("…") in text for text in group)


def test_the_encoder_too_takes_odd_answers_in_any_order():
    assert grouped(MUDDIEST, ODD) == grouped(MUDDIEST, ODD[::-1])


@pytest.mark.parametrize(
    ("group", "label"),
    [
        (["选转磁场那个没懂", "旋转磁场是怎么产生的", "旋转磁场的方向怎么改"], "旋转磁场"),
        (["希望不要布置论文", "别再布置论文了吧"], "不要布置论文"),
        (["我是***，讲得太快", "我是***，太快了"], "讲得太快"),
    ],
)
def test_a_label_is_spelled_as_most_did_and_keeps_its_negator(group, label):
    assert label_groups(CHANGE, [group]) == [label]
