"""Wording that the office's report, a teacher's and the command share."""

from collections.abc import Iterator

from kesheng.ratings.results import Formula, GroupResult, Place
from kesheng.ratings.rules import Ranking
from kesheng.ratings.weight_words import without_weight
from kesheng.reports import PERCENT, WHOLE, Block, Bullets, Column, Listing, Note, NumberFormat
from kesheng.reports.document import Value

MARK = NumberFormat(1)
POINT = NumberFormat(2)
VERDICTS = {"above": "高于中位数", "level": "与中位数无明显差别", "below": "低于中位数"}
SCORE_MEANING = (
    "区间是 95% 置信区间，它只反映答卷的多少，不反映哪些学生没有作答。"
    "结果用于改进教学，不宜单独作为人事依据。"
)
UNRANKED = {
    "not in the timetable": "不在课表中，不排名",
    "low response rate": "参评率不足，不排名",
    "few responses": "班级人数未知且答卷较少，不排名",
}
_SOURCES = {
    "equal": "各题等权。",
    "file": "权重取自问卷文件。",
    "school": "权重取自学校的计分规则。",
    "chosen": "权重是为这份文件指定的。",
}
_WITHIN = {"department": "院系", "kind": "课程性质", "size": "班级规模"}


def formula_text(formula: Formula) -> str:
    if not formula.weights:
        return "得分 = 各题得分的平均值"
    if formula.source == "equal":
        return f"得分 =（{' + '.join(formula.weights)}）÷ {len(formula.weights)}"
    weights = formula.weights.items()
    return "得分 = " + " + ".join(
        f"{without_weight(name)} × {100 * it:.4g}%" for name, it in weights if it
    )


def formula_blocks(formula: Formula) -> Iterator[Block]:
    """Say how the scores and ranks were worked out, so that a reader can check their own."""
    yield Note(formula_text(formula))
    if formula.is_exception:
        yield Note("这份文件的计分或排名办法是单独设定的，没有完全采用学校的规则。", "warn")
    trimming = (
        f"先在每班去掉得分最高和最低各 {formula.trim_percent:g}% 的答卷（份数向下取整），"
        "各题得分也不含它们。"
    )
    yield Bullets(
        [
            f"每题最差的答案记为 0、最好的记为 100，取平均即为该题得分。{_SOURCES[formula.source]}"
            "不公布的题不计入，其余各题的权重按比例放大。",
            trimming if formula.trim_percent else "不去掉最高分和最低分。",
            *(_ranking_lines(formula.ranking) if formula.ranking else ()),
        ]
    )


def band_text(place: Place) -> str | None:
    return f"第 {place.band} 档，共 {place.bands} 档" if place.band else None


def _ranking_lines(ranking: Ranking) -> Iterator[str]:
    alike = "".join(f"、{name}" for way, name in _WITHIN.items() if way in ranking.within)
    yield (
        f"参评率达到 {ranking.min_rate_percent}% 才排名；班级人数未知时，"
        f"需要至少 {ranking.min_responses} 份答卷。只在本文件中学期{alike}相同的课程之间比较。"
    )
    yield "得分难分高下的同属一档，档内的名次先后可能只是偶然。紧邻分界的两个得分也可能并无差别。"


def results_listing(
    title: str, results: list[GroupResult], items: list[str], *, shown_rows: int = 30
) -> Listing:
    """Make a table of results, leaving out any column that none has a value for."""
    columns = [
        Column("名称"),
        Column("答卷"),
        Column("参评率", PERCENT),
        Column("得分", MARK),
        Column("区间"),
        Column("去除异常后", MARK),
        Column("档次"),
        Column("名次"),
        Column("比较范围"),
        Column("比较"),
        Column("类别"),
        Column("最弱指标"),
    ]
    rows = [_summary(result) for result in results]
    if items:
        columns += [
            Column(name) for name in ("教师", "课程", "学期", "院系", "班级人数", "去掉的答卷")
        ]
        columns += [Column("异常答卷", WHOLE), Column("全选同一答案", WHOLE)]
        columns += [Column(item, POINT) for item in items]
        for row, each in zip(rows, results, strict=True):
            row += [each.teacher, each.course, each.term, each.setting.department or None]
            row += [each.setting.class_size, each.trimmed or None, each.abnormal, each.uniform]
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
    place, size = result.place, result.setting.class_size
    return [
        result.name,
        result.count,
        result.count / size if size else None,
        result.score,
        interval_text(result),
        result.cleaned_score,
        band_text(place) if place else None,
        f"第 {place.rank}，共 {place.of}" if place else UNRANKED.get(result.unranked or ""),
        (place.among or None) if place else None,
        VERDICTS[place.verdict] if place else None,
        None if result.unranked else result.cluster,
        result.weakest,
    ]
