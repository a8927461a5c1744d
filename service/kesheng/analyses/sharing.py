"""The office gives teachers a questionnaire's results, or a model to predict with."""

from collections import Counter
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from kesheng.accounts import audit
from kesheng.accounts.staff import Staff
from kesheng.analyses import collected
from kesheng.analyses.choices import Choices
from kesheng.analyses.groups import GROUPS, Group, ranked_again, timetabled
from kesheng.analyses.outcome import Outcome
from kesheng.analyses.retention import give_up_file
from kesheng.analyses.rows import analysis_for, erase_ratings, may_read, stored_part
from kesheng.analyses.work import Part
from kesheng.courses.directory import Miss, directory_of
from kesheng.courses.matching import Answers, Matching, Sender, match_groups, record_picks
from kesheng.courses.rules import rules_of
from kesheng.errors import Conflict
from kesheng.store.analysis_schema import AnalysisRow, Kind, RatingRow, Stage
from kesheng.store.database import Database
from kesheng.store.locks import get_row, lock_name
from kesheng.store.schema import utc_now


class Earlier(NamedTuple):
    """Some of the same courses show this earlier file's results now."""

    row: AnalysisRow
    replaced: int
    left: int


@dataclass(frozen=True)
class Plan(Matching[Group]):
    row: AnalysisRow
    earlier: list[Earlier]

    @property
    def open_questions(self) -> tuple[str, ...]:
        return Outcome.model_validate(self.row.outcome).open_questions

    @property
    def course_count(self) -> int:
        return sum(len(match.courses) for match in self.matched)


def plan(
    database: Database, staff: Staff, analysis_id: str, answers: Answers | None = None
) -> Plan:
    """Say what publishing a questionnaire would do, with the courses as they are now."""
    with database.reading() as session:
        row = _shareable(session, staff, analysis_id)
        groups = GROUPS.validate_json(stored_part(session, row, Part.GROUPS))
        sender = Sender(Staff.of(row.owner), row.departments, staff)
        answers = answers or Outcome.model_validate(row.outcome).answers
        directory = directory_of(session)
        if row.survey_id:
            found = collected.matching(session, row.survey_id, groups, sender)
        else:
            found = match_groups(directory, groups, sender, answers)
        # Only now are the term and the courses known for sure, and with them the classes' sizes.
        said = [(each.subjects, each.in_file) for each in groups]
        matched = {each.number: each.courses for each in found.matched}
        settings = timetabled(directory, said, found.term, matched)
        groups = ranked_again(groups, settings, rules_of(session).ranking)
        claims = Counter(course.id for each in found.matches for course in each.courses)
        matches = [
            replace(each, courses=(), miss=Miss.TWICE)
            if any(claims[course.id] > 1 for course in each.courses)
            else replace(each, group=groups[each.number])
            for each in found.matches
        ]
        course_ids = {course.id for each in matches for course in each.courses}
        return Plan(found.term, found.terms, matches, row, _earlier(session, row, course_ids))


def publish(
    database: Database,
    staff: Staff,
    analysis_id: str,
    answers: Answers | None = None,
    superseded: Collection[str] = (),
) -> int:
    """Return the number of courses. The `superseded` analyses are withdrawn from all of theirs."""
    planned = plan(database, staff, analysis_id, answers)
    if not planned.matched:
        raise Conflict("No group in the file matches a course.")
    ratings = [
        RatingRow(course_id=course.id, analysis_id=analysis_id, results=results)
        for match in planned.matched
        for results in [match.group.results.model_dump(mode="json")]
        for course in match.courses
    ]
    with database.writing() as session:
        lock_name(session, "ratings")  # a course shows one file's results
        row = _shareable(session, staff, analysis_id)
        if row.revision != planned.row.revision:
            raise Conflict("The file has just been read again. Check its result first.")
        for earlier in planned.earlier:
            is_named = earlier.row.id in superseded and may_read(staff, earlier.row)
            replaced = get_row(session, AnalysisRow, earlier.row.id)
            if replaced and (is_named or not earlier.left):
                _withdraw(session, staff, replaced)
        erase_ratings(session, row.id)
        course_ids = [rating.course_id for rating in ratings]
        session.execute(delete(RatingRow).where(RatingRow.course_id.in_(course_ids)))
        session.add_all(ratings)
        row.outcome = {**(row.outcome or {}), "answers": asdict(planned.answers)}
        record_picks(session, staff, planned)
        _mark_shared(session, staff, row)
    return len(ratings)


def offer_model(database: Database, staff: Staff, analysis_id: str) -> None:
    with database.writing() as session:
        row = _shareable(session, staff, analysis_id)
        if row.kind is not Kind.TRAINING:
            raise Conflict("Only the office's own finished analysis can be given to teachers.")
        _mark_shared(session, staff, row)


def withdraw(database: Database, staff: Staff, analysis_id: str) -> None:
    with database.writing() as session:
        _withdraw(session, staff, _shareable(session, staff, analysis_id))


def _shareable(session: Session, staff: Staff, analysis_id: str) -> AnalysisRow:
    row = analysis_for(session, staff, analysis_id)
    if row.course_id or row.is_example or row.stage is not Stage.DONE:
        raise Conflict("Only the office's own finished analysis can be given to teachers.")
    return row


def _earlier(session: Session, row: AnalysisRow, course_ids: set[str]) -> list[Earlier]:
    sources = dict(session.execute(select(RatingRow.course_id, RatingRow.analysis_id)).all())
    totals = Counter(sources.values())
    replaced = Counter(sources[each] for each in course_ids & sources.keys())
    return [
        Earlier(session.get_one(AnalysisRow, source), count, totals[source] - count)
        for source, count in replaced.most_common()
        if source != row.id
    ]


def _mark_shared(session: Session, staff: Staff, row: AnalysisRow) -> None:
    row.is_shared = True
    give_up_file(row)  # so what teachers have cannot change
    audit.record(
        session, staff, audit.Action.SHARE, row, Choices.model_validate(row.options).scoring
    )


def _withdraw(session: Session, staff: Staff, row: AnalysisRow) -> None:
    erase_ratings(session, row.id)
    row.is_shared = False
    row.due_at = row.due_at or utc_now()  # if its report has expired, it was kept only for this
    audit.record(session, staff, audit.Action.WITHDRAW, row)
