import pytest

from kesheng.speech.hallucinations import remove_credits, remove_loops, says_it_twice
from kesheng.speech.writing import tidy


def clean(text):
    return remove_credits(remove_loops(tidy(text, space_between_han="，")))


@pytest.mark.parametrize(
    "credit",
    [
        "字幕由Amara.org社区提供",
        "小編字幕由Amara.org社區提供",
        "请不吝点赞 订阅 转发 打赏支持明镜与点点栏目",
        "字幕by索兰娅",
        "(字幕製作:貝爾)",
        "中文字幕志愿者 李宗盛",
        "优优独播剧场——YoYo Television Series Exclusive",
        "謝謝觀看!",
        "作詞:李宗盛",
        "欢迎订阅我的频道",
    ],
)
def test_a_subtitle_credit_goes_and_the_comment_stays(credit):
    assert clean(credit) == ""
    assert clean(f"讲得很好。{credit}") == "讲得很好。"


@pytest.mark.parametrize(
    "said",
    [
        "谢谢老师",
        "谢谢大家。",
        "好好好",
        "对，对，对。",
        "字幕太小了",
        "字幕制作得很好，我要给老师点赞",
        "希望字幕由老师自己来写",
        "希望视频能提供中文字幕",
        "字幕，声音，都有问题",
        "感谢老师带我们观看纪录片",
        "太差了，太差了，太差了！",
        "我打100000分",
        "我打一零零零零分",
    ],
)
def test_what_a_student_says_is_kept(said):
    assert clean(said) == said


@pytest.mark.parametrize(
    ("looped", "shortened"),
    [
        ("好" * 100, ""),
        ("嗯，" * 40, ""),
        ("好好好好好", "好好好"),
        ("讲得很好" + "啊" * 50, "讲得很好啊啊啊"),
        ("我听不懂，" * 30, "我听不懂，"),
        ("非常" * 5 + "不好", "非常非常非常不好"),
        ("今天" + "老师讲得太快了。" * 9 + "没听懂。", "今天老师讲得太快了。没听懂。"),
    ],
)
def test_a_loop_is_shortened_and_a_runaway_syllable_is_nothing(looped, shortened):
    assert clean(looped) == shortened


def test_a_sentence_that_comes_again_is_noticed_and_a_name_is_not():
    assert says_it_twice("这节课的例题讲得太快了 《这节课的例题，讲得太快了》")
    assert not says_it_twice("马克思主义原理这门课，讲的就是马克思主义原理")
