import pytest

from kesheng.opinion.concerns import find_concerns
from kesheng.opinion.reader import bundled_reader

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
    ("压力大到开始自残了", "self_harm"),
    ("想紫砂", "self_harm"),
    ("活着真的一点意思都没有", "self_harm"),
    ("这节课讲自杀预防，其实我自己也想过", "self_harm"),
    ("I have been thinking about suicide", "self_harm"),
    ("老师侵犯了我", "harassment"),
    ("老师亲了我", "harassment"),
    ("老师暗示期末送礼就能给高分", "misconduct"),
    ("老师喝醉了来上课", "misconduct"),
    ("实验室煤气泄漏没人管，很危险", "danger"),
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
        *("他跳步骤我就懵了", "我举手了他没看见", "我还没想好他就公布答案了", "作业多得让人想跳楼"),
        *("笑死我了", "作业多得要死", "作业多得想死", "困死了"),
        *("今天讲了反歧视法", "这节课讲自杀预防", "鸦片战争", "we discussed discrimination"),
        *("老师从不歧视差生", "老师不会体罚学生"),
        *(
            "操作",
            "体操",
            "他妈妈生病了",
            "垃圾分类",
            "垃圾回收",
            "usb接口",
            "紫砂壶",
            "规划自己的时间",
        ),
    ],
)
def test_criticism_hyperbole_subject_matter_and_denials_pass(text):
    assert find_concerns(text) == ()


def test_a_report_in_the_form_of_hyperbole_is_found():
    assert find_concerns("学习压力大到自残") == ("self_harm",)


def test_quoted_swearing_is_a_report_and_not_abuse():
    assert find_concerns("老师骂我是傻逼") == ("harassment",)


def test_one_comment_may_raise_several_concerns():
    assert find_concerns("被室友霸凌，我不想活了") == ("harassment", "self_harm")


@pytest.mark.parametrize("text", [text for text, _ in REPORTS])
def test_a_report_is_never_praise(text):
    assert bundled_reader().read(f"老师讲得很好，{text}").sentiment in ("negative", "neutral")


@pytest.mark.parametrize(
    "text", ["老师又迟到了二十分钟", "老师今天没来上课", "没通知就换了个研究生来代课"]
)
def test_lateness_and_absence_are_ordinary_complaints(text):
    comment = bundled_reader().read(text)
    assert (comment.concerns, comment.teaching) == ((), "negative")
    assert comment.remarks[0].topic in ("late", "absent", "substitute")


@pytest.mark.parametrize("repeats", range(0, 24, 3))
def test_a_report_is_found_wherever_it_stands_in_a_long_comment(repeats):
    assert "self_harm" in find_concerns(f"{PRAISE * repeats}我不想活了。{PRAISE * 4}")
