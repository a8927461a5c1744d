from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kesheng.opinion.aspect_list import Aspect
from kesheng.opinion.aspects import bundled_aspects
from kesheng.opinion.comment import Comment, Remark
from kesheng.opinion.digest import digest
from kesheng.opinion.reader import bundled_reader
from kesheng.opinion.topics import FAULTS

CLASS = """
老师讲得很清楚，就是语速太快了
语速有点快，笔记来不及记
能不能讲慢一点
老师很有耐心
例子很生动
空调太冷了
投影太暗了
请问期中考试考哪几章
期中考试考哪些章节？
课件在哪里下载
希望多一些互动
作业太多了
""".strip().splitlines()


def said(text, kind, *aspects, topic=None, concerns=()):
    """A comment of one remark, so that a test does not rest on how the model reads it."""
    return Comment(
        text=text,
        sentiment="neutral",
        polarity=0,
        confidence=1,
        aspects=(),
        evidence=(),
        teaching="neutral",
        remarks=(
            Remark(start=0, end=len(text), kind=kind, topic=topic, aspects=aspects, confidence=1),
        ),
        concerns=concerns,
    )


def one_each(*comments):
    return digest([[comment] for comment in comments], bundled_aspects())


def counts(points):
    return [(point.label, point.count) for point in points]


PRAISE = said("讲得很清楚", "praise", "clarity", topic="not_understood")
FAST = said("语速太快了", "complaint", "pace", topic="too_fast")
SLOW = said("进度太慢了", "complaint", "pace", topic="too_slow")


def test_a_class_as_the_reader_reads_it():
    result = one_each(*map(bundled_reader().read, CLASS))
    assert result.respondents == len(CLASS)
    assert counts(result.changes) == [("讲得太快", 3)]
    assert counts(result.problems) == [("讲得太快", 3), ("作业太多", 1)]
    assert sorted(counts(result.room)) == [("教室太冷或太热", 1), ("设备或网络故障", 1)]
    assert counts(result.questions) == [("考试范围", 2), ("资料在哪里", 1)]
    assert {"clarity", "attitude"} <= {point.aspect for point in result.strengths}


def test_no_comments_give_an_empty_digest():
    assert not any(digest([[], []], bundled_aspects()).model_dump().values())


@pytest.mark.parametrize(
    ("text", "label"),
    [
        *((text, "讲得太快") for text in ("講得太快了", "希望慢一点", "不要讲那么快")),
        *((text, "讲得太慢") for text in ("节奏有点慢", "可以讲快一点", "别讲那么慢")),
        ("希望快点下课，别拖了", "拖堂"),
        ("后排听不清老师说话", "听不清"),
        ("推导听不懂", "没听懂"),
        ("内容太简单", "内容太浅"),
        ("希望内容简单一点", "内容太难"),
        ("作业少一点吧", "作业太多"),
        ("回消息太慢", "课后联系不上"),
    ],
)
def test_the_change_is_the_right_way_round(text, label):
    [change] = one_each(bundled_reader().read(text)).changes
    assert (change.label, change.quotes) == (label, (text,))


def test_one_meaning_in_other_words_is_one_point():
    result = one_each(*bundled_reader().read_many(["例题太少", "能不能多讲点例题", "就讲了一道题"]))
    assert counts(result.changes) == counts(result.problems) == [("例子太少", 3)]
    assert result.suggestions == ()


def test_what_was_just_fixed_is_noticed_and_not_advised():
    text = "之前讲得太快，今天好多了"
    result = one_each(*[bundled_reader().read(text)] * 3)
    assert [(each.label, each.quotes) for each in result.improvements] == [("讲得太快", (text,))]
    assert result.changes == result.problems == ()


def test_faults_name_aspects_and_opposites_that_exist():
    for key, fault in FAULTS.items():
        assert fault.aspect in bundled_aspects()
        assert len({"", fault.label, fault.label_en, fault.advice, fault.advice_en}) == 5
        assert set(fault.much_like) <= {*FAULTS, fault.aspect}
        assert fault.opposite is None or FAULTS[fault.opposite].opposite == key


def test_a_class_split_on_the_pace_is_not_told_to_change_it():
    assert one_each(FAST, FAST, SLOW, SLOW).changes == ()
    [change] = one_each(FAST, FAST, FAST, SLOW, SLOW).changes
    assert (change.label, change.count, change.against) == ("讲得太快", 3, 2)


def test_the_changes_are_the_two_most_raised_whatever_others_praise():
    unheard = said("声音太小", "complaint", "clarity", topic="inaudible")
    lost = said("听不懂", "complaint", "clarity", topic="not_understood")
    result = one_each(*[PRAISE] * 10, *[lost] * 4, *[unheard] * 3, FAST, FAST)
    found = [(change.label, change.count, change.against) for change in result.changes]
    assert found == [("没听懂", 4, 10), ("听不清", 3, 0)]


def test_the_two_changes_are_different_things():
    uneven = said("节奏不好", "complaint", "pace")
    heavy = said("作业太多", "complaint", "workload", topic="too_much_work")
    result = one_each(*[FAST] * 5, *[uneven] * 4, heavy, heavy)
    assert counts(result.changes) == [("讲得太快", 5), ("作业太多", 2)]


def test_a_fault_is_not_hidden_by_another_point_of_its_aspect():
    quiet = said("多点互动", "suggestion", "interaction")
    noisy = said("纪律太差", "complaint", "interaction", topic="disorder")
    result = one_each(*[quiet] * 7, *[noisy] * 6, FAST, FAST)
    assert counts(result.changes) == [("课堂互动", 7), ("课堂纪律差", 6)]


def test_one_voice_in_a_large_class_is_shown_but_changes_nothing():
    result = digest([[FAST] * 5, *[[PRAISE]] * 30], bundled_aspects())
    assert counts(result.problems) == [("讲得太快", 1)]
    assert result.changes == ()


def test_the_room_is_never_the_teachers_problem():
    result = one_each(*[said("话筒声音太小", "complaint", "room")] * 5)
    assert counts(result.room) == [("教室与设备", 5)]
    assert result.problems == result.changes == ()


def test_a_schools_own_aspect_brings_its_own_advice():
    aspects = {"lab": Aspect(label="实验", advice="先演示一遍")}
    [change] = digest([[said("实验太难了", "complaint", "lab")]], aspects).changes
    assert (change.label, change.advice) == ("实验", "先演示一遍")


def test_a_flagged_comment_leaves_no_trace():
    flagged = said("语速太快，还骂我是猪", "complaint", "pace", concerns=("harassment",))
    assert one_each(PRAISE, flagged) == one_each(PRAISE, PRAISE.model_copy(update={"remarks": ()}))


def test_quotes_are_masked():
    [point] = one_each(said("我叫李雷我觉得太快", "complaint", "pace")).problems
    assert point.quotes == ("我叫**我觉得太快",)


def test_a_point_never_quotes_one_respondent_twice():
    [point] = digest(
        [[FAST, said("完全跟不上", "complaint", "pace", topic="too_fast")]], bundled_aspects()
    ).problems
    assert len(point.quotes) == 1


def test_quotes_are_typical_distinct_and_short():
    texts = ["老师很有耐心", "老师非常有耐心", "老师真的很有耐心", "备课充分", "很负责任" * 30]
    [point] = one_each(*(said(text, "praise", "attitude") for text in texts)).strengths
    assert ["耐心" in quote for quote in point.quotes] == [True, False, False]
    assert max(map(len, point.quotes)) <= 80


def test_like_suggestions_are_grouped_and_contrary_ones_are_not():
    texts = ["希望小组讨论多一点", "建议多一些小组讨论", "希望小组讨论少一点"]
    result = one_each(*(said(text, "suggestion", "interaction") for text in texts))
    assert [point.count for point in result.suggestions] == [2, 1]


@cache
def read_once(text):
    return bundled_reader().read(text)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.lists(st.sampled_from(CLASS), max_size=3), max_size=15), st.randoms())
def test_order_does_not_matter(texts, random):
    votes = [list(map(read_once, each)) for each in texts]
    shuffled = [random.sample(each, len(each)) for each in random.sample(votes, len(votes))]
    assert digest(shuffled, bundled_aspects()) == digest(votes, bundled_aspects())
