"""From an uploaded file to its reports. This knows no database."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import BinaryIO

from kesheng import learning, ratings, reports
from kesheng.analyses import batches
from kesheng.analyses.choices import Choices, Question
from kesheng.analyses.groups import GROUPS, Group, subjects_of, timetabled
from kesheng.analyses.outcome import Outcome
from kesheng.courses.directory import UNSURE, Directory, Lookup
from kesheng.courses.matching import outside
from kesheng.courses.rules import Rules
from kesheng.errors import Ambiguous, BadInput, KeshengError, Message
from kesheng.learning import examples
from kesheng.learning.leaks import leak_notices
from kesheng.ratings.analysis import analysis_of
from kesheng.ratings.open_answers import Written
from kesheng.ratings.questionnaire import read_questionnaire
from kesheng.ratings.rated import rated_in
from kesheng.ratings.results import Identity, Rated, Setting
from kesheng.reports.account import ACCOUNT_TITLE
from kesheng.store.analysis_schema import Kind
from kesheng.tables import Table, table_in
from kesheng.tables.sheet_names import sheet_names


class Part(StrEnum):
    PAGE = "page"
    HTML = "report.html"
    WORKBOOK = "report.xlsx"
    SHEETS = "sheets"
    SHEETS_AT_RISK = "sheets-at-risk"
    GROUPS = "groups"


USES = {
    Kind.RATINGS: ratings.USES,
    Kind.TRAINING: learning.TRAINING_USES,
    Kind.PREDICTION: learning.PREDICTION_USES,
    Kind.GROUPING: learning.GROUPING_USES,
}


@dataclass(frozen=True)
class Request:
    kind: Kind
    file_name: str
    choices: Choices
    min_group: int
    is_teachers: bool
    model: str | None  # to predict with; None for the example's
    wants_open_answers: bool = False
    screened: bytes = b""  # the digests of those that an earlier reading gave
    directory: Directory | None = None  # for the office's questionnaire
    departments: Sequence[str] = ()  # whose rows are read; none stands for all
    rules: Rules | None = None  # the school's, which are not for a teacher's own file


@dataclass(frozen=True)
class Product:
    outcome: Outcome = field(default_factory=Outcome)
    parts: dict[Part, bytes] = field(default_factory=dict)  # compressed with zlib
    model: str | None = None
    open_answers: batches.Packed = field(default_factory=batches.Packed)
    written: Mapping[str, list[Written]] = field(default_factory=dict)  # until it is packed
    authors: bytes = b""
    cleared: bytes = b""  # the open answers, if they were screened as they came


def work(request: Request, file: BinaryIO) -> Product:
    """The open answers come even with a question or a refusal, which nobody may follow up."""
    path, choices = Path(request.file_name), request.choices
    read = partial(table_in, file, path)
    table, in_doubt = None, tuple[str, ...]()
    try:
        table = read(sheet=choices.sheet, hidden_rows=choices.hidden_rows)
        product = _WORK[request.kind](request, table)
    except Ambiguous as doubt:
        question = Question(text=doubt.question, option=doubt.option, choices=doubt.choices)
        product = Product(Outcome(question=question))
        in_doubt = doubt.choices if doubt.option == "sheet" else ()
    except KeshengError as error:
        product = Product(Outcome(failure=error.message))
    outcome = product.outcome
    is_whole = table and not (table.notes or choices.sheet)  # so it need not be opened again
    outcome.sheets = table.sheets if table and is_whole else sheet_names(file, path)
    if table and not outcome.account:
        outcome.headings = dict(zip(table.column_numbers, table.columns, strict=True))
    if request.wants_open_answers:
        sheets = [choices.sheet] if table else in_doubt
        is_enough = is_whole or choices.hidden_rows or not outcome.sheets
        tables = [table] if table and is_enough else _with_hidden_rows(read, sheets)
        answers = _open_answers(request, tables)
        authors = batches.authors(product.written, answers.digests) if product.written else b""
        product = replace(product, open_answers=answers, written={}, authors=authors)
        outcome.has_open_answers = bool(product.open_answers.digests)
    return replace(product, parts={name: zlib.compress(it) for name, it in product.parts.items()})


def _with_hidden_rows(read: Callable[..., Table], sheets: Iterable[str | None]) -> Iterator[Table]:
    """A report of harm counts even in a row that a filter hides."""
    for sheet in sheets:
        with suppress(KeshengError):  # it is refused if it is chosen
            yield read(sheet=sheet, hidden_rows=True)


def _open_answers(request: Request, tables: Iterable[Table]) -> batches.Packed:
    options = request.choices.for_ratings(request.min_group)
    answers = (it for each in tables for it in ratings.open_answers(each, options))
    return batches.packed(answers, request.screened)


def _rate(request: Request, table: Table) -> Product:
    options, qualify = request.choices.for_ratings(request.min_group, request.rules), None
    if directory := request.directory:
        table = _within(table, options, directory, request.departments)
        qualify = partial(_qualifiers, directory)
    source = read_questionnaire(table, options, qualify)
    in_file: dict[str, Setting] = {}

    def describe(
        results: Sequence[ratings.GroupResult], people: Mapping[str, Identity]
    ) -> list[Setting]:
        in_file.update((each.name, each.setting) for each in results)
        said = [(subjects_of(it, people.get(it.teacher or "")), it.setting) for it in results]
        return timetabled(directory, said) if directory else [each.setting for each in results]

    analysis = analysis_of(source, options, describe)
    if request.rules and request.choices.departs_from(request.rules):
        formula = analysis.formula.model_copy(update={"is_exception": True})
        analysis = analysis.model_copy(update={"formula": formula})
    if unsure := [each for each in analysis.identities if each.endswith(f"（{UNSURE}）")]:
        note = Message.of(
            "Neither the file nor the timetable tells which teacher is meant by {names}. "
            "Publishing asks. If two teachers' rows are mixed there, add the column 工号.",
            names="、".join(unsure),
        )
        account = replace(analysis.account, notes=(*analysis.account.notes, note))
        analysis = analysis.model_copy(update={"account": account})
    report = ratings.office_report(analysis)
    if request.is_teachers:
        report = replace(report, subtitle=f"{request.file_name} · 教师自己的文件")
    groups = [
        Group(
            results=own,
            identity=analysis.identities.get(own.terms[0].teacher or ""),
            in_file=in_file[own.terms[0].name],
        )
        for own in ratings.each_group_alone(analysis)
    ]
    shown = {each.name for each in analysis.groups if not each.withheld}
    written = (
        {name: it for name, it in source.written().items() if name in shown} if directory else {}
    )
    questions = {asked for group in written.values() for own in group for asked, _ in own}
    return Product(
        Outcome(account=analysis.account, open_questions=tuple(sorted(questions))),
        rendered(report) | {Part.GROUPS: GROUPS.dump_json(groups)},
        written=written,
    )


def _within(
    table: Table, options: ratings.Options, directory: Directory, departments: Sequence[str]
) -> Table:
    if not departments:
        return table
    about = rated_in(table, options)
    if not (others := outside(directory, about.subjects, departments)):
        return table
    rows = [row for row, it in zip(table.rows, about.by_row(), strict=True) if it not in others]
    if not rows:
        raise BadInput("No row is about a course of {names}.", names="、".join(departments))
    left_out = len(table.rows) - len(rows)
    note = Message.of("Left out {count:,} row(s) about other departments.", count=left_out)
    return replace(table, rows=rows, notes=(*table.notes, note))


def _qualifiers(directory: Directory, subjects: Sequence[Rated]) -> list[str]:
    return Lookup(directory, subjects).qualifiers(subjects)


def _train(request: Request, table: Table) -> Product:
    training = learning.train(table, request.choices.for_training())
    outcome = Outcome(
        account=training.account,
        target=training.model.outcome.name,
        may_leak=bool(leak_notices(training.model)),
    )
    report = learning.training_report(training, for_teacher=request.is_teachers)
    return Product(outcome, rendered(report), training.model.to_json())


def _predict(request: Request, table: Table) -> Product:
    model = learning.Model.from_json(request.model) if request.model else examples.model()
    run = learning.predict(model, table, request.choices.for_prediction())
    sheets = {
        Part.SHEETS: _fragment(learning.student_sheets(run)),
        Part.SHEETS_AT_RISK: _fragment(learning.student_sheets(run, only_at_risk=True)),
    }
    return Product(Outcome(account=run.account), rendered(learning.prediction_report(run)) | sheets)


def _group(request: Request, table: Table) -> Product:
    choices = request.choices
    grouping = learning.group_students(
        table, choices.features, choices.k, uses=choices.uses, repeats=choices.repeats
    )
    report = learning.grouping_report(grouping, request.file_name)
    return Product(Outcome(account=grouping.account), rendered(report))


_WORK = {
    Kind.RATINGS: _rate,
    Kind.TRAINING: _train,
    Kind.PREDICTION: _predict,
    Kind.GROUPING: _group,
}


def rendered(report: reports.Report) -> dict[Part, bytes]:
    """The page has the account above the report, where it can be changed."""
    results = [each for each in report.sections if each.title != ACCOUNT_TITLE]
    return {
        Part.PAGE: _fragment(replace(report, sections=results)),
        Part.HTML: reports.html_file(report),
        Part.WORKBOOK: reports.workbook(report),
    }


def _fragment(report: reports.Report) -> bytes:
    return reports.html_fragment(report).encode("utf-8")
