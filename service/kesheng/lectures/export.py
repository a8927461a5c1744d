"""The lecture report as files: JSON for programs, and Chinese text for the teacher."""

from collections.abc import Iterator

from kesheng.lectures.report import LectureReport, recent_report_on
from kesheng.lectures.talk import LONG_WAIT_S
from kesheng.speech.export import Renderer, clock
from kesheng.speech.timing import TimedTranscript

_CHARACTERS_PER_BLOCK = 20
_MAX_TIMES_SHOWN = 6
_KINDS = {"open": "开放式", "closed": "封闭式"}
_NOT_TOLD_APART = (
    "不区分说话人：学生的发言和提问也会计入。“等待”算到再次有人说话为止，没录到的回答也算作等待。"
)


def _as_json(transcript: TimedTranscript) -> str:
    return recent_report_on(transcript).model_dump_json(indent=2) + "\n"


def _as_text(transcript: TimedTranscript) -> str:
    report = recent_report_on(transcript)
    lines = [
        f"时长 {clock(report.duration_s)}",
        f"讲话 {clock(report.speaking_s)}",
        f"无人讲话 {clock(report.silent_s)}",
        _NOT_TOLD_APART,
        "",
        "提纲",
    ]
    for section in report.outline:
        title = f"【{'、'.join(section.terms)}】" if section.terms else ""
        lines.append(f"{clock(section.start_s)}  {title}{section.opening}")
    if talk := report.longest_talk:
        lines += [
            "",
            f"最长连续讲话 {clock(talk.length_s)}（{clock(talk.start_s)} 至 {clock(talk.end_s)}，"
            f"其间没有 {LONG_WAIT_S} 秒以上的停顿）",
        ]
    lines += ["", f"语速（字/分钟）：{report.characters_per_minute or '—'}"]
    for step in report.pace:
        rate = step.characters_per_minute or 0
        bar = "█" * round(rate / _CHARACTERS_PER_BLOCK)
        lines.append(f"{clock(step.start_s)}  {rate or '—':>3} {bar}".rstrip())
    lines += ["", *_questions(report), "", "关键词"]
    for term in report.key_terms:
        times = " ".join(map(clock, term.times_s[:_MAX_TIMES_SHOWN]))
        more = " …" if len(term.times_s) > _MAX_TIMES_SHOWN else ""
        lines.append(f"{term.term}（{len(term.times_s)} 次）  {times}{more}")
    wait = report.references.wait_s
    lines += [
        "",
        "参考范围",
        f"提问后等待：{wait.at_least:g} 秒及以上。{wait.source}",
        "提问次数、连续讲话和语速：没有可引用的参考范围。",
    ]
    return "\n".join(lines) + "\n"


def _questions(report: LectureReport) -> Iterator[str]:
    yield f"提问：{report.question_count} 次"
    if report.questions:
        yield "按措辞自动识别和分类，会有遗漏和误判。"
        yield (
            f"开放式 {report.open_question_count} 次；等待中位数 {_wait(report.median_wait_s)}；"
            f"等待 {LONG_WAIT_S} 秒及以上 {report.long_wait_count} 次"
        )
    for each in report.questions:
        yield f"{clock(each.at_s)}  {each.text}（{_KINDS[each.kind]}，等待 {_wait(each.wait_s)}）"


def _wait(wait_s: float | None) -> str:
    return "—" if wait_s is None else f"{wait_s:.1f} 秒"


REPORT_FORMATS: dict[str, Renderer] = {"report.json": _as_json, "report.txt": _as_text}
