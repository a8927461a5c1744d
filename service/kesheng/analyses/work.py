"""From an uploaded file to its reports. This knows no database."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel, TypeAdapter

from kesheng import learning, ratings, reports
from kesheng.analyses import batches
from kesheng.analyses.choices import Choices, Question
from kesheng.errors import Ambiguous, KeshengError, Message
from kesheng.learning import examples
from kesheng.ratings.results import Identity
from kesheng.store.analysis_schema import Kind
from kesheng.tables import Table, table_in


class Part(StrEnum):
    PAGE = "page"
    HTML = "report.html"
    WORKBOOK = "report.xlsx"
    SHEETS = "sheets"
    SHEETS_AT_RISK = "sheets-at-risk"
    GROUPS = "groups"


class Group(BaseModel):
    """A group is one teacher's course in one term of a questionnaire."""

    results: ratings.OwnResults
    identity: Identity | None

    @property
    def result(self) -> ratings.GroupResult:
        return self.results.terms[0]


GROUPS = TypeAdapter(list[Group])


class Outcome(BaseModel):
    question: Question | None = None
    failure: Message | None = None
    target: str | None = None  # that a trained model predicts
    own: ratings.GroupResult | None = None  # a teacher's questionnaire, on their course
    has_open_answers: bool = False  # they have been set aside for the reader


@dataclass(frozen=True)
class Request:
    kind: Kind
    file_name: str
    choices: Choices
    min_group: int
    is_teachers: bool
    model: str | None  # to predict with; None for the example's
    wants_open_answers: bool = False


@dataclass(frozen=True)
class Product:
    outcome: Outcome = field(default_factory=Outcome)
    parts: dict[Part, bytes] = field(default_factory=dict)  # compressed with zlib
    model: str | None = None
    open_answers: tuple[bytes, ...] = ()  # in batches


def work(request: Request, file: BinaryIO) -> Product:
    """The open answers come even with a question or a refusal, which nobody may follow up."""
    tables: Iterable[Table] = ()
    try:
        tables = [table := table_in(file, Path(request.file_name), sheet=request.choices.sheet)]
        product = _WORK[request.kind](request, table)
    except Ambiguous as doubt:
        question = Question(text=doubt.question, option=doubt.option, choices=doubt.choices)
        product = Product(Outcome(question=question))
        if doubt.option == "sheet":
            tables = _sheets(request, file, doubt.choices)
    except KeshengError as error:
        product = Product(Outcome(failure=error.message))
    return replace(
        product,
        parts={name: zlib.compress(it) for name, it in product.parts.items()},
        open_answers=_open_answers(request, tables) if request.wants_open_answers else (),
    )


def _sheets(request: Request, file: BinaryIO, names: Iterable[str]) -> Iterator[Table]:
    for name in names:
        with suppress(KeshengError):  # it is refused if it is chosen
            yield table_in(file, Path(request.file_name), sheet=name)


def _open_answers(request: Request, tables: Iterable[Table]) -> tuple[bytes, ...]:
    options = request.choices.for_ratings(request.min_group)
    return tuple(
        batches.packed(it for each in tables for it in ratings.open_answers(each, options))
    )


def _rate(request: Request, table: Table) -> Product:
    analysis = ratings.analyze(table, request.choices.for_ratings(request.min_group))
    report = ratings.office_report(analysis)
    if request.is_teachers:
        report = replace(report, subtitle=f"{request.file_name} · 教师自己的文件")
    groups = [
        Group(results=own, identity=analysis.identities.get(own.terms[0].teacher or ""))
        for own in ratings.each_group_alone(analysis)
    ]
    return Product(parts=_rendered(report) | {Part.GROUPS: GROUPS.dump_json(groups)})


def _train(request: Request, table: Table) -> Product:
    training = learning.train(table, request.choices.for_training())
    outcome = Outcome(target=training.model.outcome.name)
    report = learning.training_report(training, for_teacher=request.is_teachers)
    return Product(outcome, _rendered(report), training.model.to_json())


def _predict(request: Request, table: Table) -> Product:
    model = learning.Model.from_json(request.model) if request.model else examples.model()
    run = learning.predict(model, table, request.choices.for_prediction())
    sheets = {
        Part.SHEETS: _fragment(learning.student_sheets(run)),
        Part.SHEETS_AT_RISK: _fragment(learning.student_sheets(run, only_at_risk=True)),
    }
    return Product(parts=_rendered(learning.prediction_report(run)) | sheets)


def _group(request: Request, table: Table) -> Product:
    grouping = learning.group_students(table, request.choices.features, request.choices.k)
    return Product(parts=_rendered(learning.grouping_report(grouping, request.file_name)))


_WORK = {
    Kind.RATINGS: _rate,
    Kind.TRAINING: _train,
    Kind.PREDICTION: _predict,
    Kind.GROUPING: _group,
}


def _rendered(report: reports.Report) -> dict[Part, bytes]:
    return {
        Part.PAGE: _fragment(report),
        Part.HTML: reports.html_file(report),
        Part.WORKBOOK: reports.workbook(report),
    }


def _fragment(report: reports.Report) -> bytes:
    return reports.html_fragment(report).encode("utf-8")
