"""A course's sheets, headed in the reader's language."""

from collections.abc import Mapping, Sequence

from kesheng.opinion.votes import WORTH
from kesheng.store.schema import LessonRow
from kesheng.tables.writing import Cell, Percent, Rows
from kesheng.teaching.course_evidence import Evidence
from kesheng.teaching.course_report import CourseReport
from kesheng.teaching.lesson_report import Texts
from kesheng.teaching.question_results import QuestionResults
from kesheng.web.digest_sections import digest_sections
from kesheng.web.display import aspect_label, choice_name, grade_name, local_date, vote_name
from kesheng.web.language import _, in_language


def course_sheet(evidence: Evidence) -> Rows:
    course, summary = evidence.report.course, evidence.report.summary
    low, high = summary.interval or (None, None)
    rate, placed = summary.response_rate, evidence.placed
    rows: list[list[Cell]] = [
        [_("Course"), course.title],
        [_("Teacher"), course.teacher.name if course.teacher else None],
        [_("Department"), course.department],
        [_("Term"), course.term],
        [_("Score"), summary.score, _("Half praise and half complaint scores 65.")],
        [_("Grade"), grade_name(summary.settled_grade)],
        [_("Interval, low"), low],
        [_("Interval, high"), high],
        [_("Provisional"), _yes_or_no(summary.provisional)],
        [_("Response rate"), None if rate is None else Percent(rate)],
        [_("Lessons in the score"), sum(bool(each.opinions) for each in evidence.report.counted)],
    ]
    if count := evidence.report.imported_count:
        rows.append([_("Imported lessons in the score"), count])
    if placed and (place := placed.place):
        rows.append([_("Band"), f"{place.band} / {place.bands}", place.among])
        rows.append([_("Rank"), f"{place.rank} / {place.of}", place.among])
    elif placed and placed.unranked:
        rows.append([_("Rank"), None, _(placed.unranked)])
    scale = _("A questionnaire has its own scale: the middle answer scores 50.")
    rows += [
        [_("The office's questionnaire"), it.result.score, scale] for it in evidence.questionnaires
    ]
    return rows


def advice_sheet(evidence: Evidence) -> Rows:
    rows: Rows = [
        [in_language(aspect, "label"), complaints, lesson_count, in_language(aspect, "advice")]
        for aspect, complaints, lesson_count in evidence.advice
    ]
    return [[_("Aspect"), _("Complaints"), _("Lessons with one"), _("What to try")], *rows]


def lessons_sheet(report: CourseReport) -> Rows:
    headings = [
        *(_("Lesson"), _("Date"), _("Score"), _("Grade"), _("Interval, low"), _("Interval, high")),
        *(_("Provisional"), _("Opinions"), _("Response rate, percent")),
        *map(vote_name, WORTH),
        *(_("Comments not scored"), _("Teacher's own file"), _("In the course's score")),
        _("Imported"),
    ]
    rows: list[list[Cell]] = [[*headings]]
    for lesson, figures in report.lines:
        rows.append([lesson.title, local_date(lesson.opened_at)])
        if lesson.snapshot:
            rate = figures.response_rate
            rows[-1] += [
                *(figures.score, grade_name(figures.settled_grade)),
                *(figures.interval or (None, None)),
                *(_yes_or_no(figures.provisional), figures.opinions, rate and round(100 * rate, 1)),
                *(getattr(figures.votes, vote) if figures.votes else None for vote in WORTH),
                *(figures.unscored, _yes_or_no(lesson.self_reported)),
                _yes_or_no(lesson.counts_for_course and lesson not in report.waiting),
                _yes_or_no(lesson.imported),
            ]
    return rows


def aspects_sheet(report: CourseReport) -> Rows:
    rows: Rows = [
        [lesson.title, aspect_label(each.aspect), each.positive, each.negative, each.mixed]
        for lesson, figures in report.lines
        for each in figures.aspects
    ]
    return [[_("Lesson"), _("Aspect"), _("positive"), _("negative"), _("mixed")], *rows]


def digest_sheet(texts: Mapping[LessonRow | None, Texts]) -> Rows:
    rows: list[list[Cell]] = [
        [_("Lesson"), _("Section"), _("Point"), _("Said by"), _("In their words"), _("What to try")]
    ]
    for lesson, shown in texts.items():
        if digest := shown.digest:
            for change in digest.changes:
                label, advice = in_language(change, "label"), in_language(change, "advice")
                quotes = " / ".join(change.quotes)
                rows.append([_title(lesson), _("Next time"), label, change.count, quotes, advice])
            rows += [
                [_title(lesson), heading, label, point.count, " / ".join(point.quotes)]
                for heading, points, _takes_replies in digest_sections(digest)
                for label, point in points
            ]
    return rows


def comments_sheet(texts: Mapping[LessonRow | None, Texts]) -> Rows:
    return [
        [_("Lesson"), _("Comment"), _("Sentiment"), _("Aspect"), _("Counts as")],
        *(
            [
                *(_title(lesson), each.text, _(each.sentiment)),
                *(", ".join(map(aspect_label, each.aspects)), vote_name(each.vote)),
            ]
            for lesson, shown in texts.items()
            for each in shown.comments
        ),
    ]


def answers_sheet(asked: Mapping[LessonRow, Sequence[QuestionResults]]) -> Rows:
    rows: Rows = [
        [lesson.title, question.text, choice_name(result.label, question), result.count]
        for lesson, questions in asked.items()
        for question in questions
        for result in question.results
    ]
    return [[_("Lesson"), _("The question"), _("answer"), _("Said by")], *rows]


def _title(lesson: LessonRow | None) -> str:
    return lesson.title if lesson else _("Held-back comments")


def _yes_or_no(answer: bool) -> str:
    return _("yes") if answer else _("no")
