"""One teacher's or one course's report. It is made from `OwnResults` alone."""

from collections.abc import Iterator

from kesheng.ratings.phrases import (
    MARK,
    POINT,
    SCORE_MEANING,
    UNRANKED,
    VERDICTS,
    formula_blocks,
    interval_text,
    results_listing,
)
from kesheng.ratings.results import GroupResult
from kesheng.ratings.sharing import BAND_MARKS, OwnResults, Peers, band_of
from kesheng.reports import (
    WHOLE,
    Bar,
    Bars,
    Block,
    Bullets,
    Column,
    Estimate,
    Figure,
    Figures,
    Intervals,
    Listing,
    Note,
    Report,
    Section,
    Text,
)


def own_report(own: OwnResults) -> Report:
    """Make one teacher's or one course's report, in which no peer is named."""
    shown = [each for each in own.terms if not each.withheld]
    sections = {}
    if shown:
        sections[shown[-1].term or "结果"] = _latest(shown[-1], own.peers)
        sections["各项指标"] = _items(shown[-1], own.peers)
    sections["计分办法"] = formula_blocks(own.formula)
    sections["明细"] = _details(own, shown)
    sections["怎样看这些数字"] = _explanation(own)
    return Report(
        f"评教结果：{own.name}",
        "同行只以匿名的形式出现",
        [Section(title, list(blocks)) for title, blocks in sections.items()],
    )


def _latest(result: GroupResult, peers: Peers | None) -> Iterator[Block]:
    figures = [
        Figure("得分", MARK.text(result.score), f"区间 {interval_text(result)}"),
        Figure("答卷", str(result.count), _of_class(result)),
    ]
    if place := result.place:
        verdict = f"{VERDICTS[place.verdict]}（{MARK.text(place.median)}）"
        if place.band:
            figures.append(
                Figure(
                    "档次",
                    f"第 {place.band} 档",
                    "，".join(filter(None, [f"共 {place.bands} 档", place.among])),
                )
            )
        figures.append(Figure("名次", f"{place.rank} / {place.of}", verdict))
    if result.weakest:
        least = MARK.text(result.item_scores[result.weakest])
        figures.append(Figure("最值得改进的指标", least, result.weakest, "warn"))
    yield Figures(figures)
    if peers is None:
        few_peers = "同行太少，比较会暴露他们各自的得分，所以不作比较"
        yield Note(f"{UNRANKED.get(result.unranked or '', few_peers)}。")
        return
    own_band = band_of(result.score or 0)
    bars = [
        Bar(
            f"{band}–{band + BAND_MARKS}{'（您在这里）' * (band == own_band)}",
            count,
            band == own_band,
        )
        for band, count in reversed(peers.bands.items())
    ]
    yield Bars("同行的得分分布", bars, WHOLE)


def _of_class(result: GroupResult) -> str:
    size = result.setting.class_size
    trimmed = f"，去掉最高和最低共 {result.trimmed} 份" * bool(result.trimmed)
    return (f"全班 {size} 人" if size else "班级人数未知") + trimmed


def _items(result: GroupResult, peers: Peers | None) -> Iterator[Block]:
    scores = result.item_scores
    bars = [Bar(item, score, item == result.weakest) for item, score in scores.items()]
    yield Bars("各项指标的得分", bars, MARK, maximum=100)
    if peers and peers.item_medians:
        columns = [Column("指标"), Column("平均分", POINT)]
        columns += [Column(name, MARK) for name in ("得分", "同行中位数", "相差")]
        rows = [
            (item, result.item_means[item], scores[item], median, scores[item] - median)
            for item, median in peers.item_medians.items()
            if item in scores
        ]
        yield Listing("与同行相比", columns, rows, shown_rows=len(rows))


def _details(own: OwnResults, shown: list[GroupResult]) -> Iterator[Block]:
    if len(shown) > 1:
        estimates = [
            Estimate(each.term or each.name, each.score or 0, *each.interval)
            for each in shown
            if each.interval
        ]
        yield Intervals("各学期的得分及其区间", estimates, MARK)
    results = own.classes or own.terms
    yield results_listing("各组的得分", results, [], shown_rows=len(results))
    yield results_listing("各组的各项指标", results, own.items, shown_rows=0)


def _explanation(own: OwnResults) -> Iterator[Block]:
    yield Text(SCORE_MEANING)
    yield Bullets(
        [
            f"一个组或一道题的答卷少于 {own.min_group} 份时不公布，也不计入任何合计，"
            "以保护作答的学生。",
            f"与多数明显不同的答卷也计入得分。它们达到 {own.min_group} 份时，"
            "另列去除它们之后的得分。",
            "平均分按问卷原来的分制计算，已统一为越高越好。",
        ]
    )
