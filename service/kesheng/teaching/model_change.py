"""Which model a term is compared under, and what switching it to the newest would change."""

from dataclasses import dataclass
from typing import NamedTuple

from kesheng.accounts.staff import Staff
from kesheng.courses.catalogue import titles_of
from kesheng.courses.terms import current_term
from kesheng.errors import Forbidden
from kesheng.feedback import term_rereading
from kesheng.feedback.standings import standings_foreseen
from kesheng.opinion.grade import Summary
from kesheng.paging import Page, paged
from kesheng.school_model import files, readers
from kesheng.settings import Settings
from kesheng.store.database import Database
from kesheng.store.model_schema import Stage, TermModelRow
from kesheng.teaching.ranking import TermCourse, term_courses, total_of

COURSES_PER_PAGE = 100


class TermModel(NamedTuple):
    row: TermModelRow | None  # until a lesson has closed
    newest_version: str
    is_stranded: bool  # the term is not over, and its model can read no more lessons

    @property
    def has_newer(self) -> bool:
        return bool(self.row and self.row.version != self.newest_version)


class Change(NamedTuple):
    before: TermCourse
    after: TermCourse

    @property
    def points(self) -> float | None:
        old, new = (each.standing.summary.score for each in self)
        return None if old is None or new is None else round(new - old, 1)

    @property
    def changes_score(self) -> bool:
        return self.before.standing.summary.score != self.after.standing.summary.score

    @property
    def changes_grade(self) -> bool:
        return len({each.standing.summary.settled_grade for each in self}) > 1

    @property
    def changes_rank(self) -> bool:
        return len({each.place and each.place.rank for each in self}) > 1

    @property
    def loses_rank(self) -> bool:
        return bool(self.before.place and not self.after.place)


@dataclass(frozen=True)
class Preview:
    """It has only courses' sums of snapshots, so nothing in it rests on fewer than a group."""

    before: Summary
    after: Summary
    changes: list[Change]  # of every course with a score, the greatest first
    listed: list[Change]  # those on this page
    titles: dict[str, str]  # by the course's id
    page: Page


class Rereading(NamedTuple):
    model: TermModel
    lessons: term_rereading.Lessons
    may_decide: bool
    preview: Preview | None


def term_model(database: Database, settings: Settings, term: str) -> TermModel:
    with database.reading() as session:
        row, is_over = session.get(TermModelRow, term), term < current_term(session)
    is_stranded = bool(row and not is_over and not readers.load(database, settings, row.version))
    return TermModel(row, files.reader_in_use(settings).version, is_stranded)


def may_follow(staff: Staff) -> bool:
    return staff.is_reader and not staff.departments


def rereading(
    database: Database, settings: Settings, staff: Staff, term: str, page_number: int = 1
) -> Rereading:
    if not may_follow(staff):
        raise Forbidden("Your role does not allow this.")
    model = term_model(database, settings, term)
    version = (model.row and model.row.next_version) or model.newest_version
    with database.reading() as session:
        lessons = term_rereading.count_lessons(session, term, version)
        may_decide = term_rereading.may_decide(session, staff, term)
    is_ready = model.row and model.row.stage is Stage.READY
    preview = _preview(database, term, version, page_number) if is_ready else None
    return Rereading(model, lessons, may_decide, preview)


def _preview(database: Database, term: str, version: str, page_number: int) -> Preview:
    before = term_courses(database, term)
    after = term_courses(database, term, standings=standings_foreseen(database, term, version))
    by_id = {each.course.id: each for each in after}
    both = (Change(each, by_id[each.course.id]) for each in before if each.course.id in by_id)
    scored = (it for it in both if any(each.standing.summary.count for each in it))
    changes = sorted(scored, key=lambda it: (it.points is not None, -abs(it.points or 0)))
    listed, page = paged(changes, page_number, COURSES_PER_PAGE)
    titles = titles_of([each.course for each in before])
    return Preview(total_of(before), total_of(after), changes, listed, titles, page)
