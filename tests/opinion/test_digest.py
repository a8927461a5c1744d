import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kesheng.opinion.aspect_list import Aspect
from kesheng.opinion.aspects import bundled_aspects
from kesheng.opinion.comment import Comment, Remark
from kesheng.opinion.digest import digest
from kesheng.opinion.faults import known_faults
from kesheng.opinion.reader import bundled_reader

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
课件会发到群里吗
希望多一些互动
作业太多了
""".strip().splitlines()


def said(text, kind, *aspects, concerns=()):
    """A comment of one remark, so that a test does not rest on how the model reads it."""
    return Comment(
        text=text,
        sentiment="neutral",
        polarity=0,
        confidence=1,
        aspects=(),
        evidence=(),
        teaching="neutral",
        remarks=(Remark(start=0, end=len(text), kind=kind, aspects=aspects, confidence=1),),
        concerns=concerns,
    )


def one_each(*comments):
    return digest([[comment] for comment in comments], bundled_aspects())


def counts(points):
    return [(point.label, point.count) for point in points]


PRAISE = said("讲得很清楚", "praise", "clarity")
FAST = said("语速太快了", "complaint", "pace")
SLOW = said("进度太慢了", "complaint", "pace")


def test_a_class_as_the_reader_reads_it():
    result = one_each(*map(bundled_reader().read, CLASS))
    assert result.respondents == len(CLASS)
    assert counts(result.changes) == [("讲得太快", 3)]
    assert counts(result.problems) == [("讲得太快", 2), ("作业太多", 1)]
    assert counts(result.room) == [("教室与设备", 2)]
    assert [point.count for point in result.questions] == [2, 1]
    assert {"clarity", "attitude"} <= {point.aspect for point in result.strengths}


def test_no_comments_give_an_empty_digest():
    assert not any(digest([[], []], bundled_aspects()).model_dump().values())


@pytest.mark.parametrize(
    ("text", "aspect", "label"),
    [
        ("講得太快了", "pace", "讲得太快"),
        ("希望慢一点", "pace", "讲得太快"),
        ("不要讲那么快", "pace", "讲得太快"),
        ("PPT翻得有点快", "clarity", "讲得太快"),
        ("节奏有点慢", "pace", "讲得太慢"),
        ("可以讲快一点", "pace", "讲得太慢"),
        ("别讲那么慢", "pace", "讲得太慢"),
        ("希望快点下课", "pace", "拖堂"),
        ("希望不要太慢", "pace", "讲得太慢"),
        ("后排听不清", "clarity", "听不清"),
        ("推导听不懂", "clarity", "没听懂"),
        ("声音太大了", "clarity", "讲解与方法"),
        ("例子太多了", "content", "教学内容"),
        ("希望少讲点例题", "content", "教学内容"),
        ("内容太简单", "content", "内容太浅"),
        ("希望简单一点", "content", "内容太难"),
        ("作业少一点吧", "workload", "作业太多"),
        ("作业有点少", "workload", "作业与考核"),
        ("回消息太慢", "guidance", "课外指导"),
    ],
)
def test_the_change_is_the_right_way_round(text, aspect, label):
    [change] = one_each(said(text, "complaint", aspect)).changes
    assert (change.label, change.quotes) == (label, (text,))


def test_faults_name_aspects_and_opposites_that_exist():
    faults = known_faults()
    for key, fault in faults.items():
        assert set(fault.aspects) <= set(bundled_aspects())
        assert fault.opposite is None or faults[fault.opposite].opposite == key


def test_a_class_split_on_the_pace_is_not_told_to_change_it():
    assert one_each(FAST, FAST, SLOW, SLOW).changes == ()
    [change] = one_each(FAST, FAST, FAST, SLOW, SLOW).changes
    assert (change.label, change.count, change.against) == ("讲得太快", 3, 2)


def test_praise_counts_against_a_change_only_where_it_answers_it():
    unheard = said("声音太小", "complaint", "clarity")
    dull = said("讲得很枯燥", "complaint", "clarity")
    result = one_each(*[PRAISE] * 10, *[dull] * 4, *[unheard] * 3, FAST, FAST)
    assert counts(result.changes) == [("听不清", 3), ("讲得太快", 2)]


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
    [point] = digest([[FAST, said("完全跟不上", "complaint", "pace")]], bundled_aspects()).problems
    assert len(point.quotes) == 1


def test_quotes_are_typical_distinct_and_short():
    texts = ["老师很有耐心", "老师非常有耐心", "老师真的很有耐心", "备课充分", "很负责任" * 20]
    [point] = one_each(*(said(text, "praise", "attitude") for text in texts)).strengths
    assert ["耐心" in quote for quote in point.quotes] == [True, False, False]
    assert max(map(len, point.quotes)) <= 40


def test_like_suggestions_are_grouped_and_contrary_ones_are_not():
    texts = ["希望小组讨论多一点", "建议多一些小组讨论", "希望小组讨论少一点"]
    result = one_each(*(said(text, "suggestion", "interaction") for text in texts))
    assert [point.count for point in result.suggestions] == [2, 1]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.lists(st.sampled_from(CLASS), max_size=3), max_size=15), st.randoms())
def test_order_does_not_matter(texts, random):
    votes = [[bundled_reader().read(text) for text in each] for each in texts]
    shuffled = [random.sample(each, len(each)) for each in random.sample(votes, len(votes))]
    assert digest(shuffled, bundled_aspects()) == digest(votes, bundled_aspects())
