import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kesheng.text.masking import find_personal, mask

# What must be hidden stands between 「 and 」.
PERSONAL = """
有问题打「13812345678」找我
电话「138 1234 5678」
电话是「138-1234-5678」。
手机「138,1234,5678」谢谢
「１３８１２３４５６７８」
我的电话是「幺三八幺二三四五六七八」老师讲得好
「一三八，一二三四，五六七八」
「+86 13812345678」
学号「2021301234」，作业太多
我的学号是「B21030512」
学号尾号「0312」
身份证「11010519491231002X」
加我微信「zhang_san99」吧
QQ：「83721」
vx 「lisi2003」
邮箱「san.zhang@stu.example.edu.cn」请回复
发到「zhangsan艾特qq点com」
我是「张三」，老师讲得很好
老师好我是「王小明」我觉得语速太快
我是「欧阳娜娜」。
我叫「李想」，作业太多
我是「张和平」，作业太多
我是「王来福」
我是「刘思想」。
我是「三班的李想」，作业太多
我是「张三」你讲得太快
我是「张三」您讲得很好
我是「高翔」您讲得很好
我叫「李雷」想问个问题
我是「王小明」作业太多
讲得很好。——「李想」
我叫「李雷」老师讲得不错
我叫「阿依古丽」，听不太懂
我叫「买买提·艾力」。
我的名字是「韩梅梅」
我姓「陈」，坐第一排
我是「三班的李四」，作业太多
我是「计算机2102班赵磊」
我是「班长」，大家都说太快
我是这门课的「课代表」
作为「学习委员」我想说两句
讲得很好。「陈晓东」
打「138.1234.5678」
「20211999」交不了作业
讲得很好。——「刘洋」
谢谢老师 「软件2班 周杰」
「孙悦」 「2021301234」 讲得好
我是「張偉」，講得很好
My name is 「Li Ming」 and I like it
""".strip().splitlines()

IMPERSONAL = """
我是真的喜欢这门课
我是觉得有点快
我是高中生
我是常听你的课
我是祝福您
我是向来觉得数学难
我是王者荣耀玩家
我是文科生，听不懂
我是王老师的学生
我是金融专业的
我是第一次学
我叫不出名字
我叫了老师好几次
老师让我叫同学起来
王老师讲得很好
谢谢李教授
2023-2024学年最好的课
2024-03-15的课没听懂
课本第120-135页
第1、2、3、4、5、6、7章
6666666666
23333333
我给100分
微信群里不回消息
班长收作业太慢
讲得很好——谢谢
讲得很好。王老师
很好。易懂
一五一十讲得清清楚楚
""".strip().splitlines()


@pytest.mark.parametrize("marked", PERSONAL)
def test_personal_details_and_nothing_else_are_hidden(marked):
    text = re.sub("[「」]", "", marked)
    assert mask(text) == re.sub("「(.*?)」", lambda hidden: "*" * len(hidden[1]), marked)


@pytest.mark.parametrize("text", IMPERSONAL)
def test_look_alikes_are_left_alone(text):
    assert mask(text) == text


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["我是", "我叫", "张三", "138", "幺", "a@b.cn", " "]) | st.text()))
def test_spans_are_in_order_and_offsets_hold(pieces):
    text = "".join(pieces)
    spans = find_personal(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(set(edges))
    hidden = {index for start, end in spans for index in range(start, end)}
    assert mask(text) == "".join("*" if i in hidden else each for i, each in enumerate(text))


@settings(derandomize=True, deadline=None)
@given(
    st.from_regex(r"1[3-9][0-9]{9}", fullmatch=True), st.sampled_from(["", " ", "-", "，", "、"])
)
def test_a_mobile_number_is_hidden_however_it_is_grouped_or_spelled(number, separator):
    grouped = separator.join([number[:3], number[3:7], number[7:]])
    spoken = grouped.translate(str.maketrans("0123456789", "零幺二三四五六七八九"))
    for written in (grouped, spoken):
        assert mask(f"请打{written}找我") == f"请打{'*' * len(written)}找我"
