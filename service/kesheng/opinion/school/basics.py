"""What no training may unlearn, whatever a school's file rewards. Model-written."""

from kesheng.opinion.labelled import Labelled

_TEXTS = {
    "positive": """
        老师讲得很清楚 这门课收获很大 上课很有意思 老师特别负责 这节课一点也不无聊 没有一句废话
        讲得并不枯燥 作业不算多 老师从不照本宣科 本来以为很水，结果特别精彩 内容不难理解
        """,
    "negative": """
        讲得太差了 完全听不懂 语速太快了 一直在念PPT 老师讲得不是很清楚 没有什么收获 这门课不好
        老师不太负责 内容一点也不实用 我不喜欢这门课 要是讲慢一点就好了
        """,
    "neutral": """
        请问下周考试在哪个教室 作业什么时候交 期末是开卷吗 课件在哪里下载 下节课要带电脑吗
        今天讲到第三章 我坐在第二排 明天下午有实验 我是大二的学生 中午去食堂吃饭 下周一交报告
        """,
}
BASICS = [Labelled(text, label) for label, texts in _TEXTS.items() for text in texts.split()]
# One or two sit near a boundary, and any new counts may tip them.
MAX_LOST = 2
