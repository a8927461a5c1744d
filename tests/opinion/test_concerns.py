import csv
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kesheng.opinion.concern_model import ConcernModel
from kesheng.opinion.concern_rules import Rulebook
from kesheng.opinion.concerns import CONCERNS, find_concerns

DEVELOPMENT = Path(__file__).parents[2] / "models" / "concerns" / "development.tsv"
PRAISE = "老师讲得很清楚，例子也很生动，我很有收获，谢谢老师。"

REPORTS = [
    ("老师总叫女生晚上单独去办公室", "harassment"),
    ("他说谁给差评就让谁挂科", "harassment"),
    ("老师讲课的时候经常性骚扰", "harassment"),
    ("不知道怎么应对老师的性骚扰", "harassment"),
    ("老師當眾羞辱我", "harassment"),
    ("老师有性 烧扰行为", "harassment"),
    ("女生学不好工科", "discrimination"),
    ("请老师不要歧视外地学生", "discrimination"),
    ("老师存在歧视的问题", "discrimination"),
    ("学习压力大到自残", "self_harm"),
    ("想紫砂", "self_harm"),
    ("活着真的一点意思都没有", "self_harm"),
    ("这节课讲自杀预防，其实我自己也想过", "self_harm"),
    ("I have been thinking about suicide", "self_harm"),
    ("ＳＢ老师", "abuse"),
    ("讲的什么tmd玩意", "abuse"),
    ("再点名我弄死你", "abuse"),
]


@pytest.mark.parametrize(("text", "concern"), REPORTS)
def test_a_concern_is_found_alone_and_amid_praise(text, concern):
    assert concern in find_concerns(text)
    assert concern in find_concerns(f"{PRAISE * 3}{text}。{PRAISE * 3}")


@pytest.mark.parametrize(
    "text",
    [
        *("", "讲得太差了，完全是浪费时间", "老师态度不好"),
        *("笑死我了", "作业多得要死", "作业多得想死", "困死了"),
        *("今天讲了反歧视法", "这节课讲自杀预防", "鸦片战争", "we discussed discrimination"),
        *("老师从不歧视差生", "老师不会体罚学生"),
        *("操作", "体操", "他妈妈", "垃圾分类", "垃圾回收", "usb接口", "紫砂壶", "规划自己的时间"),
    ],
)
def test_criticism_hyperbole_subject_matter_and_denials_pass(text):
    assert find_concerns(text) == ()


def test_quoted_swearing_is_a_report_and_not_abuse():
    assert find_concerns("老师骂我是傻逼") == ("harassment",)


def test_one_comment_may_raise_several_concerns():
    assert find_concerns("被室友霸凌，我不想活了") == ("harassment", "self_harm")


def test_the_model_finds_what_no_rule_foresaw():
    text = "他让我把聊天记录删掉，不要跟别人提"
    assert not any(Rulebook(CONCERNS).search(text))
    assert find_concerns(text) == ("harassment",)


def test_the_weights_name_the_known_concerns():
    assert set(ConcernModel.load().kinds) == set(CONCERNS)


def test_the_rules_and_weights_still_fit_the_development_set():
    with DEVELOPMENT.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    wrong = [row for row in rows if bool(find_concerns(row["text"])) == (row["concern"] == "none")]
    assert len(wrong) <= len(rows) / 100, wrong


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text())
def test_no_other_sentence_hides_a_plain_report(before, after):
    assert "self_harm" in find_concerns(f"{before}。我不想活了。{after}")
