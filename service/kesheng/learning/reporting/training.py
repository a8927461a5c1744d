"""What a model learned from, and how well it did on students that it had not seen."""

import numpy as np

from kesheng.learning.evaluation import Evaluation, Scores
from kesheng.learning.layers import Method
from kesheng.learning.model import Model
from kesheng.learning.outcome import Outcome
from kesheng.learning.reporting import wording
from kesheng.learning.reporting.groups import groups_section
from kesheng.learning.training import Training
from kesheng.reports import (
    PERCENT,
    Bar,
    Bars,
    Block,
    Column,
    Figure,
    Figures,
    Listing,
    NumberFormat,
    Point,
    Report,
    Scatter,
    Section,
    Text,
)

_SCORES = {
    "mean_error": Column("平均误差", NumberFormat(2)),
    "root_mean_square_error": Column("均方根误差", NumberFormat(2)),
    "accuracy": Column("准确率", PERCENT),
    "coverage": Column("90% 区间覆盖率", PERCENT),
    "auc": Column("AUC", NumberFormat(3)),
    "brier": Column("Brier 分数", NumberFormat(3)),
}
_DIRECTIONS = {1: "越高，结果越好", -1: "越高，结果越差", 0: "无明显方向"}
_WHY = {
    Method.NETWORK: "神经网络明显好于更简单的模型，因此采用它。",
    Method.LINEAR: "神经网络并不明显更好，因此采用更简单的回归模型。",
    Method.CONSTANT: "回归和神经网络都不明显好于常数猜测，因此采用常数猜测。",
}
_RISK_BANDS = (0, 0.1, 0.3, 0.5, 0.7, 1)


def training_report(training: Training, *, for_teacher: bool = True) -> Report:
    """Report on a training run. The groups name students, so only their teacher gets them."""
    model = training.model
    summary: list[Block] = [
        *wording.warnings(training.notices),
        accuracy_figures(model),
        Text(f"预警的对象：{wording.bad_outcome(model.outcome)}。{_WHY[model.predictor.method]}"),
    ]
    sections = [
        Section("结论", summary),
        Section("模型比较", _comparison(training)),
        Section("哪些行为与结果有关", _behaviours(training)),
        *([groups_section(training.grouping)] if for_teacher and training.grouping else []),
    ]
    reader = "任课教师" if for_teacher else "教学管理部门"
    subtitle = f"{training.file} · {model.students} 名学生 · 仅供{reader}"
    return Report(f"“{model.outcome.name}”预测模型", subtitle, sections)


def accuracy_figures(model: Model) -> Figures:
    scores, outcome, chance = model.scores, model.outcome, wording.CHANCE.text
    method = wording.method_name(model.predictor.method, outcome)
    figures = [Figure("采用的模型", method, f"由 {model.students} 名学生训练")]
    if scores.mean_error is not None:
        unit = "个等级" if outcome.kind == "grade" else "分"
        detail = f"90% 区间实际覆盖 {chance(scores.coverage)}"
        figures.append(Figure("平均误差", f"{scores.mean_error:.3g} {unit}", detail))
    if scores.accuracy is not None:
        figures.append(Figure("准确率", chance(scores.accuracy), "预测与实际完全一致"))
    if scores.recall is not None and scores.precision is not None:
        figures += [
            Figure("预警查全率", chance(scores.recall), "结果不佳者中被预警的"),
            Figure("预警命中率", chance(scores.precision), "被预警者中结果不佳的"),
        ]
    return Figures(figures)


def _comparison(training: Training) -> list[Block]:
    outcome, held_out = training.model.outcome, training.same_class
    blocks: list[Block] = [
        Text(
            "学生分为五份，轮流留出一份检验。训练、选模型和定区间都不使用留出的学生。"
            f"神经网络的隐藏层为 {'、'.join(map(str, training.hidden))} 个单元。"
            "误差和 Brier 分数越小越好；AUC 为 0.5 相当于乱猜，1 为完全分清。"
        ),
        _scores_listing("同班的其他学生", held_out, outcome),
    ]
    if training.other_classes:
        blocks += [
            _scores_listing("其他班级的学生", training.other_classes, outcome),
            Text(f"按“{training.class_column}”整班留出，更接近把模型用于新班级的情形。"),
        ]
    if outcome.kind == "mark":
        points = list(map(Point, held_out.forecast.values, held_out.results))
        blocks.append(Scatter("预测与实际（留出的学生）", "预测", "实际", points, diagonal=True))
    return [*blocks, _calibration(held_out, outcome)]


def _scores_listing(title: str, evaluation: Evaluation, outcome: Outcome) -> Listing:
    shown = [name for name in _SCORES if getattr(evaluation.scores, name) is not None]
    named: dict[str, Scores] = {
        wording.method_name(method, outcome): each for method, each in evaluation.by_method.items()
    } | {"自动选择": evaluation.scores}
    rows = [(name, *(getattr(each, field) for field in shown)) for name, each in named.items()]
    return Listing(title, [Column("模型"), *(_SCORES[name] for name in shown)], rows)


def _calibration(evaluation: Evaluation, outcome: Outcome) -> Listing:
    risk, bad = evaluation.forecast.risk, outcome.is_bad(evaluation.results)
    bands = np.digitize(risk, _RISK_BANDS[1:-1])
    rows = [
        (
            f"{_RISK_BANDS[band]:.0%}～{_RISK_BANDS[band + 1]:.0%}",
            int(np.sum(bands == band)),
            risk[bands == band].mean(),
            bad[bands == band].mean(),
        )
        for band in np.unique(bands)
    ]
    shares = [Column(name, wording.CHANCE) for name in ("平均预测风险", "实际发生")]
    return Listing("风险估计准不准", [*wording.columns("预测风险", "人数"), *shares], rows)


def _behaviours(training: Training) -> list[Block]:
    model = training.model
    pairs = sorted(
        zip(model.features, model.profiles, strict=True), key=lambda pair: -pair[1].influence
    )
    total = sum(profile.influence for profile in model.profiles)
    bars = [Bar(feature.name, profile.influence / total) for feature, profile in pairs if total]
    used = [
        (
            feature.name,
            _DIRECTIONS[profile.direction],
            "" if profile.goal is None else feature.text(profile.goal),
        )
        for feature, profile in pairs
    ]
    blocks: list[Block] = []
    if bars:
        blocks += [Bars("对预测的影响", bars, wording.CHANCE), Text(wording.NOT_A_CAUSE)]
    blocks.append(Listing("使用的列", wording.columns("列", "方向", "结果较好者的中位数"), used))
    if training.without_outcome:
        title = "没有结果（空白、缺考、缓考等）而未用于训练的学生"
        columns = wording.columns("行号", "学号", "姓名")
        blocks.append(Listing(title, columns, training.without_outcome, shown_rows=10))
    return blocks
