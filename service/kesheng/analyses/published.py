"""A term's published questionnaire results, by department, for those who may read each course's."""

from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import select

from kesheng.accounts import audit
from kesheng.accounts.staff import READERS, Staff
from kesheng.courses.terms import current_term
from kesheng.errors import Forbidden
from kesheng.ratings import GroupResult, OwnResults
from kesheng.ratings.departments import department_blocks
from kesheng.ratings.results import Formula
from kesheng.reports import Report, Section
from kesheng.store.analysis_schema import AnalysisRow, RatingRow
from kesheng.store.database import Database
from kesheng.store.schema import CourseRow


class Published(NamedTuple):
    term: str
    terms: list[str]
    departments: list[str]  # to choose from
    report: Report  # with no section if nothing is published


def published(database: Database, staff: Staff, term: str = "", department: str = "") -> Published:
    """Each file has a section of its own, since two forms' scores cannot be compared."""
    staff.require(*READERS)
    if department and not staff.reads(department):
        raise Forbidden("Your role does not allow this.")
    rated = select(CourseRow.term, CourseRow.department).join(RatingRow)
    if staff.departments:
        rated = rated.where(CourseRow.department.in_(staff.departments))
    with database.reading() as session:
        found = session.execute(rated.distinct()).all()
        term = term or max((each.term for each in found), default=current_term(session))
        chosen = rated.join(AnalysisRow, RatingRow.analysis_id == AnalysisRow.id).where(
            CourseRow.term == term
        )
        if department:
            chosen = chosen.where(CourseRow.department == department)
        chosen = chosen.order_by(AnalysisRow.uploaded_at.desc(), CourseRow.department)
        rows = session.execute(chosen.add_columns(RatingRow.analysis_id, RatingRow.results)).all()
    # A teacher's classes of one course share a result, which counts once.
    files: defaultdict[str, dict[str, GroupResult]] = defaultdict(dict)
    formulas: dict[str, Formula] = {}
    for _, own_department, analysis_id, results in rows:
        own = OwnResults.model_validate(results)
        setting = own.terms[0].setting.model_copy(update={"department": own_department})
        result = own.terms[0].model_copy(
            update={"setting": setting, "name": own.name, "term": term}
        )
        files[analysis_id][own.terms[0].name], formulas[analysis_id] = result, own.formula
    sections = [
        Section(
            f"问卷 {number}" if len(files) > 1 else "结果",
            list(
                department_blocks(sorted(groups.values(), key=_best_first), formulas[analysis_id])
            ),
        )
        for number, (analysis_id, groups) in enumerate(files.items(), 1)
    ]
    scope = department or "、".join(staff.departments) or "全校"
    return Published(
        term,
        sorted({term, *(each.term for each in found)}, reverse=True),
        sorted({department, *(each.department for each in found)} - {""}),
        Report(f"评教结果：{scope} {term}", "已发布给教师的问卷结果 · 请勿转发给教师", sections),
    )


def export_published(database: Database, staff: Staff, term: str, department: str) -> Report:
    report = published(database, staff, term, department).report
    with database.writing() as session:
        audit.record(session, staff, audit.Action.EXPORT_REPORT, report.title)
    return report


def _best_first(result: GroupResult) -> tuple[bool, str, float, str]:
    among = result.place.among if result.place else ""
    return result.place is None, among, -(result.score or 0), result.name
