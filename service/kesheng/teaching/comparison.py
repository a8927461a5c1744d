"""A course's questionnaire beside what its students said after lessons.

They are two scales, so their numbers are never compared. Each is only placed by its own midpoint.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from kesheng.estimators.wilson import wilson_interval
from kesheng.opinion import rollup
from kesheng.opinion.aspect_list import Aspect
from kesheng.opinion.grade import Summary
from kesheng.opinion.scale import EVEN_SPLIT_SCORE
from kesheng.ratings import GroupResult
from kesheng.tables.table import fold

Lean = Literal["above", "below", "unclear"]  # where an interval lies, by its midpoint

MIDDLE_ANSWER_SCORE = 50
MIN_SPEAKERS = 3  # of an aspect, in one lesson
# The reader knows its aspects without words, but it reads remarks and not a form's questions.
_QUESTION_WORDS = {
    "content": "内容 知识点 案例 例题 举例 教材 大纲 理论 实践 深度 难度 信息量",
    "clarity": "讲解 教学方法 教学方式 授课方式 表达 思路 条理 逻辑 重点 难点 板书 课件 ppt 语言",
    "pace": "节奏 进度 语速 速度 拖堂 时间安排 时间分配",
    "interaction": "互动 讨论 提问 发言 气氛 氛围 交流 沟通 参与 纪律 积极性",
    "attitude": "态度 备课 责任心 耐心 师德 教态 迟到 早退",
    "workload": "作业 考试 考核 测验 评分 成绩 习题 练习 批改 考勤",
    "guidance": "答疑 辅导 指导 课后 课外",
    "gain": "收获 学到 学会 受益 启发 学习效果",
    "values": "思政 价值观 价值引 育人 理想信念 道德 社会责任",
    "room": "教室 设备 设施 多媒体 投影",
}


class Line(NamedTuple):
    aspect: str | None  # None for the course as a whole
    items: Sequence[str]
    rated_score: float
    rated: Lean
    spoken: Lean | None  # None if too few spoke

    @property
    def verdict(self) -> Literal["agree", "disagree", "unclear", "too few"]:
        if self.spoken is None:
            return "too few"
        if "unclear" in (self.rated, self.spoken):
            return "unclear"
        return "agree" if self.rated == self.spoken else "disagree"


def compare(
    rated: GroupResult, lessons: Sequence[Summary], aspects: Mapping[str, Aspect]
) -> list[Line]:
    """Compare the whole course and each aspect that both speak of, if both have figures."""
    spoken = rollup.course_summary(lessons)
    if rated.score is None or rated.interval is None or spoken.interval is None:
        return []
    is_firm = not spoken.provisional
    whole = _lean(spoken.interval, EVEN_SPLIT_SCORE) if is_firm else None
    lines = [Line(None, (), rated.score, _lean(rated.interval, MIDDLE_ANSWER_SCORE), whole)]
    items = defaultdict(list)
    for item in rated.item_scores:
        items[aspect_of(item, aspects)].append(item)
    for counts in spoken.aspects:
        if names := items[counts.aspect]:
            # The same students speak every week, so they are only as many as in one lesson.
            students = max(
                each.total
                for lesson in lessons
                for each in lesson.aspects
                if each.aspect == counts.aspect
            )
            approval = (counts.positive + counts.mixed / 2) / counts.total
            score = fmean(map(rated.item_scores.__getitem__, names))
            said = _share_lean(approval, students) if is_firm and students >= MIN_SPEAKERS else None
            lines.append(
                Line(counts.aspect, names, score, _share_lean(score / 100, rated.count), said)
            )
    return lines


def aspect_of(item: str, aspects: Mapping[str, Aspect]) -> str | None:
    """Return the aspect that a question names, if it names just one."""
    text = fold(item)
    labelled = [key for key, aspect in aspects.items() if fold(aspect.label) in text]
    named = labelled or [
        key
        for key, aspect in aspects.items()
        if any(word in text for word in (*aspect.topics, *_QUESTION_WORDS.get(key, "").split()))
    ]
    return named[0] if len(named) == 1 else None


def _share_lean(share: float, students: int) -> Lean:
    """Use Wilson's interval, which for answers between the two ends is on the wide side."""
    return _lean(wilson_interval(share, students), 0.5)


def _lean(interval: tuple[float, float], midpoint: float) -> Lean:
    low, high = interval
    return "above" if low > midpoint else "below" if high < midpoint else "unclear"
