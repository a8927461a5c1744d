"""The teacher's view of a class: who is at risk, and why."""

from kesheng.learning.layers import Method
from kesheng.learning.prediction import Prediction, Predictions
from kesheng.learning.reporting import wording
from kesheng.learning.reporting.groups import groups_section
from kesheng.learning.reporting.training import accuracy_figures
from kesheng.reports import (
    Block,
    Column,
    Estimate,
    Figure,
    Figures,
    Intervals,
    Listing,
    Note,
    NumberFormat,
    Report,
    Section,
    Text,
)

MAX_DRAWN_STUDENTS = 20
SHOWN_STUDENTS = 200


def prediction_report(run: Predictions) -> Report:
    """Make the teacher's report of who is at risk, and why."""
    model = run.model
    about: list[Block] = [
        Text("以下数字在训练时由留出的学生测得。"),
        accuracy_figures(model),
    ]
    sections = [
        Section("需要关注的学生", _at_risk(run)),
        *([groups_section(run.grouping)] if run.grouping else []),
        Section("全班的预测", [_everyone(run), Text(_effects_explained(run))]),
        Section("模型有多准", about),
    ]
    subtitle = f"{run.file} · {len(run.predictions)} 名学生 · 仅供任课教师，请勿转发或用于评分"
    return Report(f"“{model.outcome.name}”学业预警", subtitle, sections)


def _at_risk(run: Predictions) -> list[Block]:
    outcome, predictor, listed = run.model.outcome, run.model.predictor, run.at_risk()
    lacking = [each.student for each in run.predictions if run.lacks_records(each)]
    line = f"风险达到 {predictor.risk_line:.0%}"
    figures = [
        Figure("学生", str(len(run.predictions))),
        Figure("需要关注", str(len(listed)), line, "bad" if listed else "good"),
        *([Figure("记录不全", str(len(lacking)), "请先了解原因", "warn")] if lacking else []),
    ]
    rows = [
        (each.student.label, each.risk, each.value, _to_change(each), _remarks(each))
        for each in listed
    ]
    columns = [
        Column("学生"),
        Column("风险", wording.CHANCE),
        Column("预测", NumberFormat(outcome.digits)),
        *wording.columns("可以改进", "备注"),
    ]
    blocks: list[Block] = [
        *wording.warnings(run.notices),
        Figures(figures),
        Text(
            f"“风险”是{wording.bad_outcome(outcome)} 的可能性。名单用来安排谈话和帮助，不是结论。"
        ),
        Listing("预警名单", columns, rows, shown_rows=SHOWN_STUDENTS),
    ]
    if predictor.method is Method.CONSTANT:
        blocks.insert(0, Note("这个模型分不出学生之间的差别，名单不能说明谁有风险。", "bad"))
    if lacking:
        blocks.append(Listing("记录不全的学生", wording.columns("行号", "学号", "姓名"), lacking))
    if listed and outcome.kind == "mark":
        estimates = [
            Estimate(each.student.label, float(each.value), float(ends[0]), float(ends[1]))
            for each in listed[:MAX_DRAWN_STUDENTS]
            if (ends := each.interval)
        ]
        reference = ("预警线", outcome.pass_mark)
        shown_as = NumberFormat(outcome.digits)
        blocks.append(Intervals("预测及其 90% 区间", estimates, shown_as, reference=reference))
    return blocks


def _everyone(run: Predictions) -> Listing:
    outcome = run.model.outcome
    is_category = outcome.kind == "category"
    columns = [
        *wording.columns("行号", "学号", "姓名"),
        Column("预测", NumberFormat(outcome.digits)),
        Column("把握", wording.CHANCE) if is_category else Column("90% 区间"),
        Column("风险", wording.CHANCE),
        *wording.columns("主要因素", "备注"),
    ]
    rows = [
        (
            *each.student,
            each.value,
            each.probabilities[str(each.value)] if is_category else wording.interval_text(each),
            each.risk,
            "；".join(
                f"{name} {value}（{effect:{'+.0%' if is_category else '+g'}}）"
                for name, value, effect in each.drivers
            ),
            _remarks(each),
        )
        for each in run.predictions
    ]
    return Listing("全班预测", columns, rows, shown_rows=SHOWN_STUDENTS)


def _effects_explained(run: Predictions) -> str:
    what = {"mark": "预测", "grade": "预测（10 为一个等级）", "category": "结果良好的可能性"}
    return (
        f"括号里是这一项使{what[run.model.outcome.kind]}比往届中等水平时高（+）或低（-）多少。"
        + wording.NOT_A_CAUSE
    )


def _to_change(prediction: Prediction) -> str:
    return "；".join(f"{each.feature} {each.value}" for each in prediction.advice)


def _remarks(prediction: Prediction) -> str:
    remarks = {"无记录": prediction.blank, "超出训练范围": prediction.outside}
    return "；".join(f"{'、'.join(names)}{what}" for what, names in remarks.items() if names)
