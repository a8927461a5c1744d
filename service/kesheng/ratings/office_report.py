"""The quality office's report. It names every teacher, and lists single responses."""

from collections import defaultdict
from collections.abc import Iterator

from kesheng.ratings.departments import departments_listing
from kesheng.ratings.grading import MIN_GRADED
from kesheng.ratings.phrases import MARK, POINT, SCORE_MEANING, formula_blocks, results_listing
from kesheng.ratings.results import Analysis, Clustering, GroupResult, Standings
from kesheng.reports import (
    PERCENT,
    Bar,
    Bars,
    Block,
    Column,
    Estimate,
    Figure,
    Figures,
    Intervals,
    Lines,
    Listing,
    Note,
    Report,
    Section,
    Shares,
    Text,
    account_section,
)

MAX_DRAWN_STANDINGS = 30
_TRENDS = {"rising": "上升", "falling": "下降", "steady": "无明显变化", None: None}


def office_report(analysis: Analysis) -> Report:
    """Make the quality office's report, which names every teacher and course."""
    items = [each.name for each in analysis.indicators]
    sections = {"概况": _overview(analysis), "各项指标": _indicators(analysis)}
    if analysis.departments:
        sections["院系"] = iter([departments_listing(analysis.departments, items)])
    pooled = {"教师": analysis.teachers, "课程": analysis.courses}
    for unit, standings in pooled.items():
        if standings:
            sections[unit] = _standings(unit, standings, items)
    if all(len(each.results) != len(analysis.groups) for each in pooled.values() if each):
        groups = Standings(results=analysis.groups, clustering=analysis.group_clustering)
        sections["各组"] = _standings("各组", groups, items)
    sections["答卷的类别"] = _clusters("答卷", analysis, items)
    if analysis.reading.overall:
        sections["总评由什么决定"] = _grading(analysis)
    sections["需要留意的答卷"] = _flagged(analysis, items)
    first, *others = (Section(title, list(blocks)) for title, blocks in sections.items())
    return Report(
        "评教问卷分析",
        f"{analysis.reading.file} · 供教学质量管理部门使用，请勿转发给教师",
        [first, account_section(analysis.account), *others],
    )


def _overview(analysis: Analysis) -> Iterator[Block]:
    withheld = sum(group.withheld for group in analysis.groups)
    figures = [
        Figure("答卷", f"{analysis.responses:,}", f"共 {len(analysis.groups):,} 组"),
        Figure("平均得分", MARK.text(analysis.score), "满分 100"),
        Figure("异常答卷", f"{len(analysis.abnormal):,}", _share(analysis.abnormal, analysis)),
        Figure("全选同一答案", f"{len(analysis.uniform):,}", _share(analysis.uniform, analysis)),
    ]
    if analysis.weakest:
        least = min(each.score for each in analysis.indicators)
        figures.append(Figure("最弱指标的得分", MARK.text(least), analysis.weakest, "warn"))
    yield Figures(figures)
    yield from formula_blocks(analysis.formula)
    yield Text(SCORE_MEANING)
    if withheld:
        yield Note(
            f"有 {withheld} 组的答卷少于 {analysis.min_group} 份，不公布结果，"
            "也不计入教师和课程的得分。"
        )
    if len(analysis.groups) == analysis.responses > 1:
        yield Note("每组只有一行，这像是一张汇总表。分析需要每行一份答卷的明细。", "warn")
    if len(analysis.score_by_term) > 1:
        terms = analysis.score_by_term
        yield Lines("各学期的平均得分", list(terms), {"得分": list(terms.values())}, MARK)


def _share(rows: list[int], analysis: Analysis) -> str:
    return f"占 {PERCENT.text(len(rows) / analysis.responses)}"


def _indicators(analysis: Analysis) -> Iterator[Block]:
    bars = [
        Bar(each.name, each.score, each.name == analysis.weakest) for each in analysis.indicators
    ]
    yield Bars("各项指标的得分", bars, MARK, maximum=100)
    alike: defaultdict[tuple[str, ...], dict[str, list[int]]] = defaultdict(dict)
    for each in analysis.indicators:
        alike[tuple(each.distribution)][each.name] = list(each.distribution.values())
    for answers, counts in alike.items():
        yield Shares("答案的分布（左边最好）", answers, counts, best_first=True)


def _standings(unit: str, standings: Standings, items: list[str]) -> Iterator[Block]:
    shown = [each for each in standings.results if not each.withheld]
    last_term = shown[-1].term if shown else None
    latest = [each for each in shown if each.term == last_term]
    latest = [each for each in latest if not each.unranked] or latest
    if len(latest) > 1:
        yield _intervals(latest)
        yield Text("区间相互重叠时，名次的先后可能只是偶然。异常答卷也计入得分。")
    # A page has room for the first rows only, so the latest term goes first.
    by_recency = sorted(standings.results, key=lambda each: each.term != last_term)
    yield results_listing(f"{unit}的得分", by_recency, [])
    yield results_listing(f"{unit}的各项指标", standings.results, items, shown_rows=0)
    if standings.clustering:
        yield from _clusters(unit, standings.clustering, items)


def _intervals(results: list[GroupResult]) -> Intervals:
    term, half = results[0].term, MAX_DRAWN_STANDINGS // 2
    title = f"{term or ''} 得分及其区间".strip()
    medians = {each.place.median for each in results if each.place}  # one for each set of peers
    median = ("中位数", medians.pop()) if len(medians) == 1 else None
    if len(results) > MAX_DRAWN_STANDINGS:
        results, title = results[:half] + results[-half:], f"{title}（最高和最低各 {half} 个）"
    estimates = [
        Estimate(each.name_without_term, each.score, *each.interval)
        for each in results
        if each.score is not None and each.interval
    ]
    return Intervals(title, estimates, MARK, reference=median)


def _clusters(unit: str, clustering: Clustering, items: list[str]) -> Iterator[Block]:
    clusters, total = clustering.clusters, sum(each.size for each in clustering.clusters)
    names, terms = [each.name for each in clusters], list(clusters[0].by_term)
    how = (
        "取误差平方和的拐点"
        if clustering.k == clustering.elbow
        else f"由您指定，拐点在 {clustering.elbow}"
    )
    counted = "，每学期各算一次" if len(terms) > 1 and unit != "答卷" else ""
    yield Text(
        f"按各项指标，{unit}分为 {clustering.k} 类（类数{how}）{counted}。类名只表示相对高低。"
    )
    columns = [Column("类别"), Column("数量"), Column("占比", PERCENT), Column("得分", MARK)]
    if clusters[0].trend:
        columns.append(Column("占比的趋势"))
    rows = [
        (each.name, each.size, each.size / total, each.score, _TRENDS[each.trend])
        for each in clusters
    ]
    yield Listing(f"{unit}的类别", columns, [row[: len(columns)] for row in rows])
    yield Listing(
        f"{unit}各类的画像：均值（中心）",
        [Column("指标"), *map(Column, names)],
        [
            [item, *(f"{POINT.text(each.profile[at])}（{each.mode[at]:g}）" for each in clusters)]
            for at, item in enumerate(items)
        ],
    )
    if len(terms) > 1:
        sizes = {term: [each.by_term[term] for each in clusters] for term in terms}
        yield Shares(f"各学期{unit}各类的占比", names, sizes, best_first=True)
    if len(clustering.sse) > 1:
        yield Lines(
            f"{unit}聚类的误差平方和",
            [str(k + 1) for k in range(len(clustering.sse))],
            {"误差平方和": clustering.sse},
            marked=clustering.k - 1,
            step_name="类数 K",
        )


def _grading(analysis: Analysis) -> Iterator[Block]:
    grading, column = analysis.grading, analysis.reading.overall
    if grading is None:
        yield Note(f"“{column}”需要至少 {MIN_GRADED} 份答卷、两种等级，才能学习。")
        return
    yield Text(
        f"加权朴素贝叶斯从 {grading.learned_from:,} 份答卷中学习“{column}”。"
        "准确率在未参与学习的答卷上测得。"
    )
    yield Figures(
        [
            Figure("加权后的准确率", PERCENT.text(grading.accuracy)),
            Figure("不加权", PERCENT.text(grading.unweighted_accuracy)),
            Figure("总猜最常见的等级", PERCENT.text(grading.commonest_accuracy)),
        ]
    )
    if grading.accuracy <= grading.commonest_accuracy:
        yield Note("各项指标没能预测总评，下面的权重和等级不可靠。", "warn")
    yield Bars("各项指标的权重", [Bar(*each) for each in grading.weights.items()], PERCENT)
    counts = {
        "学生给出": list(grading.given.values()),
        "模型评定": list(grading.predicted.values()),
    }
    yield Shares("总评的分布", list(grading.given), counts, best_first=True)
    if grading.filled_in:
        columns = [Column("文件中的行"), Column("模型评定")]
        yield Listing("未填总评的答卷", columns, list(grading.filled_in.items()), shown_rows=5)


def _flagged(analysis: Analysis, items: list[str]) -> Iterator[Block]:
    treatment = "按组内最相近的正常答卷修正后参加聚类" if analysis.corrected else "不参加聚类"
    yield Text(
        f"异常答卷与本组多数答卷的方向相反或无关，{treatment}，但没有删除，仍计入得分。"
        "一名学生不满意，并不说明答卷有错。"
    )
    if analysis.flags:
        columns = [Column("文件中的行"), Column("组"), Column("与本组的余弦", POINT)]
        rows = [(each.line, each.group, each.cosine) for each in analysis.flags]
        yield Listing("异常答卷", columns, rows, shown_rows=10)
        headings = [*items, *(f"修正后：{item}" for item in items if analysis.corrected)]
        yield Listing(
            "异常答卷的答案",
            [columns[0], *(Column(heading, POINT) for heading in headings)],
            [[each.line, *each.answers, *(each.corrected or ())] for each in analysis.flags],
            shown_rows=0,
        )
    if analysis.uniform:
        yield Text(
            f"另有 {len(analysis.uniform):,} 份答卷每题都选同一答案。"
            "这可能是敷衍，也可能是真实看法，"
            "所以只作记录，不因此剔除。"
        )
    if analysis.uniform_lines:
        lines = [(line,) for line in analysis.uniform_lines]
        yield Listing("全选同一答案的答卷", [Column("文件中的行")], lines, shown_rows=0)
