"""Wording that the office's report, a teacher's and the command share."""

from kesheng.ratings.results import GroupResult
from kesheng.reports import WHOLE, Column, Listing, NumberFormat
from kesheng.reports.document import Value

MARK = NumberFormat(1)
POINT = NumberFormat(2)
VERDICTS = {"above": "高于中位数", "level": "与中位数无明显差别", "below": "低于中位数"}
SCORE_MEANING = (
    "得分把每题最差的答案记为 0、最好的记为 100，再取平均。区间是 95% 置信区间，"
    "它只反映答卷的多少，不反映哪些学生没有作答。结果用于改进教学，不宜单独作为人事依据。"
)


def results_listing(
    title: str, results: list[GroupResult], items: list[str], *, shown_rows: int = 30
) -> Listing:
    """Make a table of results, leaving out any column that none has a value for."""
    columns = [
        Column("名称"),
        Column("答卷"),
        Column("得分", MARK),
        Column("区间"),
        Column("去除异常后", MARK),
        Column("名次"),
        Column("比较"),
        Column("类别"),
        Column("最弱指标"),
    ]
    rows = [_summary(result) for result in results]
    if items:
        columns += [Column(name) for name in ("教师", "课程", "学期")]
        columns += [Column("异常答卷", WHOLE), Column("全选同一答案", WHOLE)]
        columns += [Column(item, POINT) for item in items]
        for row, each in zip(rows, results, strict=True):
            row += [each.teacher, each.course, each.term, each.abnormal, each.uniform]
            row += map(each.item_means.get, items)
    kept = [index for index in range(len(columns)) if any(row[index] is not None for row in rows)]
    return Listing(
        title,
        [columns[index] for index in kept],
        [[row[index] for index in kept] for row in rows],
        shown_rows=shown_rows,
    )


def interval_text(result: GroupResult) -> str:
    return "–".join(map(MARK.text, result.interval)) if result.interval else "答卷太少，不公布"


def _summary(result: GroupResult) -> list[Value]:
    place = result.place
    return [
        result.name,
        result.count,
        result.score,
        interval_text(result),
        result.cleaned_score,
        f"第 {place.rank}，共 {place.of}" if place else None,
        VERDICTS[place.verdict] if place else None,
        result.cluster,
        result.weakest,
    ]
