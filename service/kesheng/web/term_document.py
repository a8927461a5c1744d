"""A term report's words and charts, in the reader's language."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from kesheng.opinion.grade import Summary
from kesheng.reports import (
    Bar,
    Bars,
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
    Shares,
    Text,
)
from kesheng.reports.document import Value
from kesheng.reports.numbers import WHOLE
from kesheng.store.schema import utc_now
from kesheng.teaching.coverage import Total, by_department, is_unstarted
from kesheng.teaching.ranking import TermCourse
from kesheng.teaching.term_report import Move, Term, TermReport
from kesheng.web.display import aspect_label, fault_label, is_scored, local_date, percent
from kesheng.web.language import _, language
from kesheng.web.names import GRADES
from kesheng.web.overview_tables import band, grade, margin, place, teacher_name
from kesheng.web.thread_words import thread_state, thread_subject, thread_verdict

MAX_PROBLEMS, MAX_MOVES = 10, 20
SCORE, SHARE = NumberFormat(1), NumberFormat(0, is_percent=True)


def term_document(report: TermReport, school_name: str) -> Report:
    term = report.term
    departments = by_department(term.courses)
    parts = {name or "—": total for name, total in departments.items() if total.course_count}
    parts = parts if len(parts) > 1 else {}
    # The whole school's would fill fifty pages.
    lists_courses = report.name or not parts
    sections = {
        _("The whole term"): _whole(term),
        _("Participation"): _participation(term, parts),
        _("Grades"): _grades(term, parts),
        _("Aspects"): _aspects(term.total.summary),
        _("Commonest problems"): _problems(report),
        _("Courses that rose or fell"): _moves(report.moves),
        _("The terms before"): _terms_before(report),
        _("Open follow-ups"): _follow_ups(report),
        _("Every course"): _courses(term.courses if lists_courses else ()),
    }
    filled = (Section(title, list(blocks)) for title, blocks in sections.items())
    made = _("Made on %(date)s") % {"date": local_date(utc_now())}
    return Report(
        f"{report.name or _('All departments')} · {term.name} · {_('Term report')}",
        " · ".join(filter(None, (school_name, made))),
        [section for section in filled if section.blocks],
        language="zh-CN" if language() == "zh" else "en",
    )


def _whole(term: Term) -> Iterator[Block]:
    total, summary = term.total, term.total.summary
    detail = f"{grade(summary)} · {margin(summary)}" if summary.interval else ""
    yield Figures(
        [
            Figure(_("Score"), SCORE.text(summary.score), detail),
            Figure(_("Participation"), percent(total.participation)),
            Figure(_("Courses started"), f"{total.started_count} / {total.course_count}"),
            Figure(_("Lessons"), f"{total.lesson_count:,}", f"{_('Comments')} {summary.count:,}"),
        ]
    )
    yield Text(
        _(
            "The score is the mean of the courses' scores from lessons, each weighed by its "
            "students who gave an opinion. The range beside it is the margin for chance. "
            "Questionnaires have another scale, and are not in this report."
        )
    )
    for count, words in (
        (total.imported_count, _("Imported lessons: %(count)d")),
        (
            sum(it.standing.waiting for it in term.counted),
            _("Lessons left out because another model read them: %(count)d"),
        ),
        (
            len(term.courses) - len(term.counted),
            _("Courses left out because they are not in the timetable: %(count)d"),
        ),
    ):
        if count:
            yield Note(words % {"count": count}, "warn")
    yield Note(_("A grade is advice for improving teaching, not a basis for personnel decisions."))


def _participation(term: Term, parts: Mapping[str, Total]) -> Iterator[Block]:
    yield Text(
        _(
            "Participation is the mean response rate of all courses, and one that has collected "
            "nothing counts as 0."
        )
    )
    if parts:
        labels = {
            name: f"{name} ({it.started_count} / {it.course_count})" for name, it in parts.items()
        }
        rates = {labels[name]: total.participation for name, total in parts.items()}
        bars = [Bar(label, rate) for label, rate in rates.items() if rate is not None]
        yield from _bars(_("By department, with the courses started"), bars, SHARE, 1)
    elif term.counted:
        counts = Counter(map(_rate_name, term.counted))
        names = "80–100%", "60–79%", "40–59%", "20–39%", "0–19%"
        others = (it for it in (_("No class size"), _("Not started")) if counts[it])
        bars = [Bar(name, counts[name]) for name in (*names, *others)]
        yield from _bars(_("Courses by response rate"), bars, WHOLE)


def _rate_name(placed: TermCourse) -> str:
    summary = placed.standing.summary
    if is_unstarted(placed):
        return _("Not started")
    if summary.count and summary.response_rate is None:
        return _("No class size")
    lowest = min(80, round(100 * (summary.response_rate or 0)) // 20 * 20)
    return f"{lowest}–{100 if lowest == 80 else lowest + 19}%"


def _grades(term: Term, parts: Mapping[str, Total]) -> Iterator[Block]:
    counts = Counter(grade(each.standing.summary) for each in term.counted)
    if counts.keys() - {None}:
        bars = [Bar(name, counts[name]) for name in (*map(_, GRADES.values()), _("Provisional"))]
        yield Text(_("No grade is given under 10 opinions, or under a fifth of the class."))
        yield from _bars(_("Courses by grade"), bars, WHOLE)
    yield from _scores(_("Each department's score, with its margin"), parts)


def _aspects(summary: Summary) -> Iterator[Block]:
    rows = {}
    for each in summary.aspects:
        remark = "" if is_scored(each.aspect) else f", {_('not scored')}"
        label = f"{aspect_label(each.aspect)} ({each.total:,}{remark})"
        rows[label] = each.positive, each.mixed, each.negative
    if rows:
        parts = _("positive"), _("mixed"), _("negative")
        yield Shares(_("Opinions of each aspect, with their number"), parts, rows, best_first=True)


def _problems(report: TermReport) -> Iterator[Block]:
    label = _("%(fault)s · courses: %(count)d")
    bars = [
        Bar(label % {"fault": fault_label(fault), "count": course_count}, lesson_count)
        for fault, course_count, lesson_count in report.problems[:MAX_PROBLEMS]
    ]
    yield from _bars(_("Lessons in which several students told of it"), bars, WHOLE)
    if not bars:
        yield Text(_("In no lesson did several students tell of the same problem."))
    if count := sum(each.standing.unitemised for each in report.term.counted):
        words = _("Lessons summed up before an upgrade, whose problems are not known: %(count)d")
        yield Note(words % {"count": count}, "warn")


def _moves(moves: Sequence[Move]) -> Iterator[Block]:
    yield Text(
        _(
            "A move is 10 points or more, and more than chance. A course's last two lessons are "
            "compared with its earlier ones, and the course with its teacher's last term of it."
        )
    )
    columns = [
        *(Column(_("Course")), Column(_("Teacher")), Column(_("Compared with"))),
        *(Column(_("The term's score"), SCORE), Column(_("Change in points"), SCORE)),
    ]
    for title, sign in ((_("Fell"), -1), (_("Rose"), 1)):
        own = [each for each in moves if each.points * sign > 0]
        rows = [
            (
                *(_course_name(placed), teacher_name(placed.course)),
                _term_name(since) if since else _("Its earlier lessons"),
                *(placed.standing.summary.score, points),
            )
            for placed, points, since in own[:MAX_MOVES]
        ]
        yield from _listing(title, columns, rows)
        if len(own) > MAX_MOVES:
            yield Text(_("Smaller moves, not listed: %(count)d") % {"count": len(own) - MAX_MOVES})
    if not moves:
        yield Text(_("No course moved that much."))


def _terms_before(report: TermReport) -> Iterator[Block]:
    if not report.earlier:
        yield Text(_("No earlier term has a score."))
        return
    if any(each.has_other_model for each in report.earlier):
        yield Note(
            _(
                "Another model read a term that is marked so. A change since then may be the "
                "model's, and not the teaching's."
            ),
            "warn",
        )
    totals = {_term_name(each): each.total for each in (*report.earlier, report.term)}
    yield from _scores(_("Each term's score, with its margin"), totals)
    columns = [
        *(Column(_("Term")), Column(_("Participation"), SHARE), Column(_("Courses"))),
        *(Column(_("Not started")), Column(_("Lessons"))),
        Column(_("Imported lessons in the score")),
    ]
    rows = [
        (
            *(name, it.participation, it.course_count, it.unstarted_count),
            *(it.lesson_count, it.imported_count),
        )
        for name, it in totals.items()
    ]
    yield from _listing(_("Participation"), columns, rows)


def _follow_ups(report: TermReport) -> Iterator[Block]:
    names = _("Course"), _("Teacher"), _("Point"), _("Raised on"), _("Status"), _("Since then")
    rows = [
        (
            *(it.row.course.title, teacher_name(it.row.course), thread_subject(it.subject)),
            *(str(local_date(it.row.opened_at)), thread_state(it.row.state)),
            thread_verdict(it.progress) or None,
        )
        for it in report.follow_ups
    ]
    yield from _listing(_("The oldest first"), list(map(Column, names)), rows)
    if not rows:
        yield Text(_("No follow-up is open."))


def _courses(courses: Sequence[TermCourse]) -> Iterator[Block]:
    columns = [
        *(Column(_("Course")), Column(_("Teacher")), Column(_("Score"), SCORE), Column(_("Grade"))),
        *(Column(_("Response rate"), SHARE), Column(_("Lessons")), Column(_("Rank"))),
    ]
    rows = []
    for each in courses:
        summary = each.standing.summary
        rank = " · ".join(filter(None, (band(each), place(each)))) or None
        figures = summary.score, grade(summary), summary.response_rate, each.lesson_count
        rows.append((_course_name(each), teacher_name(each.course), *figures, rank))
    if rows:
        yield Text(_("Courses in one band cannot be told apart."))
    yield from _listing(_("Scores and ranks"), columns, rows)


def _course_name(line: TermCourse) -> str:
    if not line.imported_count:
        return line.course.title
    imported = _("Imported lessons: %(count)d") % {"count": line.imported_count}
    return f"{line.course.title} · {imported}"


def _term_name(term: Term) -> str:
    return (
        _("%(term)s (another model)") % {"term": term.name} if term.has_other_model else term.name
    )


def _scores(title: str, totals: Mapping[str, Total]) -> Iterator[Block]:
    estimates = [
        Estimate(f"{name} ({grade(it)})" if it.provisional else name, it.score, *it.interval)
        for name, it in ((name, total.summary) for name, total in totals.items())
        if it.score is not None and it.interval
    ]
    if estimates:
        yield Intervals(title, estimates, SCORE)


def _bars(
    title: str, bars: Sequence[Bar], shown_as: NumberFormat, maximum: float | None = None
) -> Iterator[Block]:
    if bars:
        yield Bars(title, bars, shown_as, maximum=maximum)


def _listing(
    title: str, columns: Sequence[Column], rows: Sequence[Sequence[Value]]
) -> Iterator[Block]:
    if rows:
        yield Listing(title, columns, rows, shown_rows=len(rows))
