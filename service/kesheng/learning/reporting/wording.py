"""Phrases that several of the reports share."""

from collections.abc import Iterable, Sequence

from kesheng.learning.base import Notice
from kesheng.learning.layers import Method
from kesheng.learning.outcome import Outcome
from kesheng.learning.prediction import Prediction
from kesheng.reports import Column, Note, NumberFormat

CHANCE = NumberFormat(0, is_percent=True)
NOT_A_CAUSE = "这是往届学生数据中的相关关系，不是因果：只把数字刷高，未必能学得更好。"


def method_name(method: Method, outcome: Outcome) -> str:
    linear = "逻辑回归" if outcome.kind == "category" else "线性回归"
    return {Method.CONSTANT: "常数猜测", Method.LINEAR: linear, Method.NETWORK: "神经网络"}[method]


def bad_outcome(outcome: Outcome) -> str:
    """Say what counts as a bad outcome, such as 综合成绩低于 60."""
    if outcome.kind == "mark":
        return f"{outcome.name}低于 {outcome.pass_mark:g}"
    names = "或".join(f"“{level.name}”" for level in outcome.levels if level.is_bad)
    return f"{outcome.name}为{names}"


def interval_text(prediction: Prediction) -> str:
    return "～".join(map(str, dict.fromkeys(prediction.interval or ())))


def warnings(notices: Iterable[Notice]) -> list[Note]:
    return [Note(notice.chinese, "warn") for notice in notices]


def columns(*names: str) -> Sequence[Column]:
    return [Column(name) for name in names]
