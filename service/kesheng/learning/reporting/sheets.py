"""A page for each student. Its only comparison is with the earlier students, as a whole."""

import re

from kesheng.learning.explanation import Advice, goal_text
from kesheng.learning.headings import SENSITIVE, heading_words, says, sensible_direction
from kesheng.learning.layers import Method
from kesheng.learning.prediction import Prediction, Predictions
from kesheng.learning.reporting import wording
from kesheng.reports import Block, Bullets, Figure, Figures, Listing, Note, Report, Section, Text

MAX_RECORDS = 12  # so that a sheet fits on a page
_ACTIONS = {
    "视频|观看|video|watch": "把落下的视频看完，没懂的地方再看一遍",
    "测验|练习|quiz|practi": "订正做错的题，弄懂后再做一遍",
    "作业|提交|homework|assignment|submi": "按时交作业，并对照批改意见订正",
    "任务|完成|task|complet": "补上没完成的任务，之后跟上每周的进度",
    "讨论|帖|提问|互动|举手|discuss|post|forum|raised": "把不懂的问题提出来，也试着回答别人的",
    "签到|出勤|到课|attend": "按时来上课",
    "学习|访问|登录|在线|click|visit|login|time|active": "每周固定几个时段学习这门课",
}


def student_sheets(run: Predictions, *, only_at_risk: bool = False) -> Report:
    """Make a report with a page for each student, to be printed and handed out."""
    sections = [
        Section(f"学习建议单：{each.student.label}", _sheet(run, row))
        for row, each in enumerate(run.predictions)
        if each.at_risk or not only_at_risk
    ]
    return Report(
        "学习建议单", "打印时每人一页。请分别交给本人，不要转发整个文件。", sections, handouts=True
    )


def _sheet(run: Predictions, row: int) -> list[Block]:
    prediction = run.predictions[row]
    blocks: list[Block]
    if run.lacks_records(prediction):
        blocks = [Note("平台上缺少你的大部分学习记录，暂时无法估计。请找任课教师核对。", "warn")]
    elif run.model.predictor.method is Method.CONSTANT:
        blocks = [Note("这些学习记录不足以估计你的成绩。有困难请找任课教师聊一聊。")]
    else:
        blocks = [_estimate(run, prediction), *_next_steps(prediction)]
    columns = wording.columns("项目", "你目前", "参考值")
    return [
        *blocks,
        Listing("你的学习记录", columns, _records(run, row)),
        Text("参考值是往届成绩较好的同学的中位数，按目前的课程进度折算。"),
        Text(f"这只是估计，不是成绩，也不计入成绩。{wording.NOT_A_CAUSE}"),
    ]


def _estimate(run: Predictions, prediction: Prediction) -> Figures:
    detail = (
        f"多半在 {wording.interval_text(prediction)}"
        if prediction.interval
        else f"可能性约 {prediction.probabilities[str(prediction.value)]:.0%}"
    )
    label = f"照目前的情况，预计{run.model.outcome.name}"
    return Figures([Figure(label, str(prediction.value), detail)])


def _next_steps(prediction: Prediction) -> list[Block]:
    blocks: list[Block] = []
    if prediction.at_risk:
        blocks.append(
            Note("这门课需要你多花些心思。现在调整还来得及，欢迎找任课教师聊一聊。", "warn")
        )
    if prediction.advice:
        blocks += [Text("可以先从这几项做起："), Bullets(list(map(_step, prediction.advice)))]
    elif not prediction.at_risk:
        blocks.append(Text("从这些记录里看不出需要特别调整的地方。"))
    return blocks


def _step(advice: Advice) -> str:
    heading = heading_words(advice.feature)
    actions = (action for pattern, action in _ACTIONS.items() if re.search(pattern, heading))
    action = next(actions, "在这一项上多投入一些") if advice.direction > 0 else "今后尽量避免"
    return f"{advice.feature}：{action}。你目前是 {advice.value}，参考值约 {advice.goal}。"


def _records(run: Predictions, row: int) -> list[tuple[str, str, str]]:
    """A goal is shown only where aiming for it makes sense."""
    rows = []
    for (feature, values, _), profile, pace in sorted(
        zip(run.readings, run.model.profiles, run.pace.of_feature, strict=True),
        key=lambda each: -each[1].influence,
    ):
        if says(SENSITIVE, feature.name):
            continue
        is_sensible = 0 != profile.direction == sensible_direction(feature.name)
        goal = (
            goal_text(feature, profile.goal * pace)
            if is_sensible and profile.goal is not None
            else "—"
        )
        rows.append((feature.name, feature.text(values[row]), goal))
    return rows[:MAX_RECORDS]
