"""A course's sheets, headed in the reader's language."""

from collections.abc import Mapping

from kesheng.classroom.staff.course_report import CourseReport
from kesheng.classroom.staff.lesson_report import LessonTexts
from kesheng.tables.writing import Cell, Rows
from kesheng.web.display import aspect_label, grade_name, local_date
from kesheng.web.language import _


def lessons_sheet(report: CourseReport) -> Rows:
    headings = [
        *(_("Lesson"), _("Date"), _("Score"), _("Grade"), _("Interval, low"), _("Interval, high")),
        *(_("Provisional"), _("Opinions"), _("Response rate, percent")),
        *(_("positive"), _("negative"), _("mixed"), _("neutral")),
        *(_("Teacher's own file"), _("Model version")),
    ]
    rows: list[list[Cell]] = [[*headings]]
    for lesson, figures in report.lines:
        rows.append([lesson.title, local_date(lesson.opened_at)])
        if lesson.snapshot:
            rate = figures.response_rate
            rows[-1] += [
                *(figures.score, grade_name(figures.grade), *(figures.interval or (None, None))),
                *(_yes_or_no(figures.provisional), figures.opinions, rate and round(100 * rate, 1)),
                *dict(figures.sentiment).values(),
                *(_yes_or_no(lesson.self_reported), figures.model_version),
            ]
    return rows


def aspects_sheet(report: CourseReport) -> Rows:
    rows: Rows = [
        [lesson.title, aspect_label(each.aspect), each.positive, each.negative, each.mixed]
        for lesson, figures in report.lines
        for each in figures.aspects
    ]
    return [[_("Lesson"), _("Aspect"), _("positive"), _("negative"), _("mixed")], *rows]


def comments_sheet(report: CourseReport, texts: Mapping[str, LessonTexts]) -> Rows:
    return [
        [_("Lesson"), _("Comment"), _("Sentiment"), _("Aspect")],
        *(
            [lesson.title, each.text, _(each.sentiment), ", ".join(map(aspect_label, each.aspects))]
            for lesson, _figures in report.lines
            for each in texts[lesson.id].comments
        ),
    ]


def _yes_or_no(answer: bool) -> str:
    return _("yes") if answer else _("no")
