"""The overview's tables, from which both its pages and its workbook are drawn."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from flask import url_for

from kesheng.opinion.grade import Summary
from kesheng.reports.document import Tone
from kesheng.store.schema import CourseRow, UserRow
from kesheng.tables.writing import Cell, Percent, Rows
from kesheng.teaching.overview import CourseLine, Overview
from kesheng.teaching.ranking import TermCourse, Unranked
from kesheng.web.display import aspect_label, fault_label, grade_name, percent
from kesheng.web.language import _

_TONES: dict[str, Tone] = {"优秀": "good", "良好": "good", "不及格": "bad"}


class Tag(NamedTuple):
    text: str
    tone: Tone = "plain"


class Column(NamedTuple):
    heading: str
    read: Callable[[Any], Cell | list[Tag]]
    # On a page, tags and an aside share the cell before them.
    style: Literal["plain", "strong", "aside", "tags"] = "plain"
    link: Callable[[Any], str] | None = None

    @property
    def is_joined(self) -> bool:
        return self.style in ("aside", "tags")

    def cell(self, line: object) -> Cell:
        value = self.read(line)
        return "; ".join(tag.text for tag in value) or None if isinstance(value, list) else value

    def text(self, line: object) -> str:
        value = self.cell(line)
        if isinstance(value, Percent):
            return percent(value)
        return f"{value:.1f}" if isinstance(value, float) else "" if value is None else str(value)


class Table(NamedTuple):
    title: str
    columns: Sequence[Column]
    lines: Sequence[object]

    def rows(self) -> Rows:
        cells = ([column.cell(line) for column in self.columns] for line in self.lines)
        return [[column.heading for column in self.columns], *cells]


def sheets(seen: Overview) -> dict[str, Rows]:
    tables = courses(seen), teachers(seen), departments(seen), _whole(seen), _aspects(seen)
    return {table.title: table.rows() for table in tables}


def courses(seen: Overview) -> Table:
    def link(line: CourseLine) -> str:
        return url_for("pages.courses.show", course_id=line.course.id)

    columns = [
        Column(_("Course"), lambda it: it.title, link=link),
        Column(_("Notes"), _notes, "tags"),
        *_score_columns(lambda it: it.standing.summary),
        Column(_("Teacher"), lambda it: teacher_name(it.course)),
        Column(_("Username"), lambda it: _staff_number(it.course.teacher), "aside"),
        Column(_("Department"), lambda it: it.course.department),
        Column(_("Response rate"), lambda it: _share(it.standing.summary.response_rate)),
        Column(_("Lessons"), lambda it: it.lesson_count),
        Column(_("Rank"), lambda it: band(it), "strong"),
        Column(_("Place"), lambda it: place(it), "aside"),
    ]
    return Table(_("Courses"), columns, seen.courses)


def teachers(seen: Overview) -> Table:
    columns = [
        Column(_("Teacher"), lambda it: it[0].name, link=lambda it: _url(seen, q=it[0].username)),
        Column(_("Username"), lambda it: _staff_number(it[0]), "aside"),
        *_total_columns(lambda it: _url(seen, q=it[0].username, unstarted="on")),
    ]
    return Table(_("Teachers"), columns, seen.teachers)


def departments(seen: Overview) -> Table:
    columns = [
        Column(_("Department"), lambda it: it[0], link=lambda it: _url(seen, department=it[0])),
        *_total_columns(lambda it: _url(seen, department=it[0], unstarted="on")),
    ]
    return Table(_("Departments"), columns, list(seen.departments.items()))


def teacher_name(course: CourseRow) -> str:
    return course.teacher.name if course.teacher else _("No teacher yet")


def band(placed: TermCourse) -> str | None:
    return _("Band %(band)d") % {"band": placed.place.band} if placed.place else None


def place(placed: TermCourse) -> str | None:
    if placed.place:
        return f"{placed.place.rank} / {placed.place.of} {placed.place.among}".strip()
    return _(placed.unranked) if placed.unranked not in (None, Unranked.NO_SCORE) else None


def grade(summary: Summary) -> str | None:
    return None if summary.score is None else grade_name(summary.settled_grade) or _("Provisional")


def margin(summary: Summary) -> str | None:
    return "{:.0f}–{:.0f}".format(*summary.interval) if summary.interval else None


def _whole(seen: Overview) -> Table:
    named = Column(_("Term"), lambda it: it[0])
    return Table(_("The whole term"), [named, *_total_columns()], [(str(seen.scope), seen.total)])


def _aspects(seen: Overview) -> Table:
    columns = [
        Column(_("Aspect"), lambda it: aspect_label(it.aspect)),
        Column(_("positive"), lambda it: it.positive),
        Column(_("mixed"), lambda it: it.mixed),
        Column(_("negative"), lambda it: it.negative),
    ]
    return Table(_("Aspects"), columns, seen.summary.aspects)


def _total_columns(unstarted_link: Callable[[Any], str] | None = None) -> list[Column]:
    """Each line is a name with its `Total`."""
    return [
        *_score_columns(lambda it: it[1].summary),
        Column(_("Margin for chance"), lambda it: margin(it[1].summary)),
        Column(_("Participation"), lambda it: _share(it[1].participation)),
        Column(_("Courses"), lambda it: it[1].course_count),
        Column(_("Not started"), lambda it: it[1].unstarted_count, link=unstarted_link),
        Column(_("Lessons"), lambda it: it[1].lesson_count),
        Column(_("Notes"), lambda it: _imports(it[1].imported_count), "tags"),
    ]


def _score_columns(summary_in: Callable[[Any], Summary]) -> list[Column]:
    def tags(line: object) -> list[Tag]:
        summary = summary_in(line)
        tone = _TONES.get(summary.settled_grade, "warn") if summary.settled_grade else "plain"
        return [Tag(text, tone)] if (text := grade(summary)) else []

    score = Column(_("Score"), lambda it: summary_in(it).score, "strong")
    return [score, Column(_("Grade"), tags, "tags")]


def _notes(line: CourseLine) -> list[Tag]:
    standing = line.standing
    tags = [Tag(_("Archived"))] if line.course.is_archived else []
    tags += _imports(line.imported_count)
    if line.flagged:
        tags.append(Tag(_("%(count)d flagged") % {"count": line.flagged}, "bad"))
    for fault, count in standing.lapses.items():
        told = {"fault": fault_label(fault), "count": count}
        tags.append(Tag(_("%(fault)s · lessons: %(count)d") % told, "warn"))
    if standing.waiting:
        words = _("Read by another model · lessons: %(count)d")
        tags.append(Tag(words % {"count": standing.waiting}, "warn"))
    if standing.fall:
        tags.append(Tag(_("Down %(points).0f") % {"points": standing.fall}, "warn"))
    if line.has_suspect_lesson:
        tags.append(Tag(_("A lesson is suspect"), "warn"))
    return tags


def _imports(count: int) -> list[Tag]:
    return [Tag(_("Imported lessons: %(count)d") % {"count": count})] if count else []


def _staff_number(teacher: UserRow | None) -> str | None:
    return teacher.username if teacher and teacher.username != teacher.name else None


def _share(share: float | None) -> Percent | None:
    return None if share is None else Percent(share)


def _url(seen: Overview, **chosen: Any) -> str:
    usual: dict[str, Any] = {"term": seen.scope.term, "department": seen.scope.department or None}
    return url_for("pages.office.term", **usual | chosen)
