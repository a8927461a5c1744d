"""The lecture report as files: JSON for programs, and Chinese text for the teacher."""

from kesheng.lectures.report import recent_report_on
from kesheng.speech.export import Renderer, clock
from kesheng.speech.timing import TimedTranscript

_CHARACTERS_PER_BLOCK = 20
_MAX_TIMES_SHOWN = 6


def _as_json(transcript: TimedTranscript) -> str:
    return recent_report_on(transcript).model_dump_json(indent=2) + "\n"


def _as_text(transcript: TimedTranscript) -> str:
    report = recent_report_on(transcript)
    lines = [
        f"时长 {clock(report.duration_s)}",
        f"讲话 {clock(report.speaking_s)}",
        f"无人讲话 {clock(report.silent_s)}",
        "",
        f"语速（字/分钟）：{report.characters_per_minute or '—'}",
    ]
    for step in report.pace:
        rate = step.characters_per_minute or 0
        bar = "█" * round(rate / _CHARACTERS_PER_BLOCK)
        lines.append(f"{clock(step.start_s)}  {rate or '—':>3} {bar}".rstrip())
    lines += ["", f"提问：{len(report.questions)} 次"]
    lines += [f"{clock(question.at_s)}  {question.text}" for question in report.questions]
    lines += ["", "关键词"]
    for term in report.key_terms:
        times = " ".join(map(clock, term.times_s[:_MAX_TIMES_SHOWN]))
        more = " …" if len(term.times_s) > _MAX_TIMES_SHOWN else ""
        lines.append(f"{term.term}（{len(term.times_s)} 次）  {times}{more}")
    return "\n".join(lines) + "\n"


REPORT_FORMATS: dict[str, Renderer] = {"report.json": _as_json, "report.txt": _as_text}
