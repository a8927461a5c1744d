"""From a table of students whose outcome is known to a model, with its held-out error."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import compress

import numpy as np
from threadpoolctl import threadpool_limits

from kesheng.errors import BadInput, Message
from kesheng.estimators.arrays import Mask
from kesheng.learning.base import Notice
from kesheng.learning.behaviour_groups import Grouping, cluster
from kesheng.learning.columns import select_features
from kesheng.learning.evaluation import Evaluation, class_folds, evaluate
from kesheng.learning.explanation import find_profiles
from kesheng.learning.fitting import Cohort, fit
from kesheng.learning.headings import CLASS, RESULT, says
from kesheng.learning.labels import chosen_uses
from kesheng.learning.layers import Method
from kesheng.learning.leaks import screen_leaks
from kesheng.learning.model import Leaks, Model
from kesheng.learning.options import TRAINING_USES, TrainOptions, ambiguous, within_limits
from kesheng.learning.outcome_column import MIN_STUDENTS, read_outcome
from kesheng.learning.records import Records, Student, read_records, rows_note
from kesheng.tables import Table
from kesheng.tables.account import Account, Use
from kesheng.tables.notes import spans
from kesheng.tables.roles import Kind, Role, roles_of

MIN_STUDENTS_PER_FEATURE = 3
TOO_GOOD = 0.03  # of the constant guess's error


@dataclass(frozen=True)
class Training:
    file: str
    model: Model
    cohort: Cohort
    hidden: Sequence[int]
    without_outcome: list[Student]
    account: Account
    same_class: Evaluation
    class_column: str | None
    other_classes: Evaluation | None
    grouping: Grouping | None
    notices: list[Notice]

    def as_json(self) -> dict[str, object]:
        outcome = self.model.outcome
        return {
            "target": outcome.name,
            "kind": outcome.kind,
            "pass_mark": outcome.pass_mark if outcome.kind == "mark" else None,
            "bad": [level.name for level in outcome.levels if level.is_bad],
            "students": self.model.students,
            "rows_without_outcome": [student.row for student in self.without_outcome],
            "features": [feature.name for feature in self.model.features],
            "left_out": {
                each.name: str(each.detail or each.use)
                for each in self.account.columns
                if each.use not in (Use.FEATURE, Use.OUTCOME) and each.name != self.class_column
            },
            "model": self.model.predictor.method,
            "same_class": self.same_class.as_json(),
            "class_column": self.class_column,
            "other_classes": self.other_classes and self.other_classes.as_json(),
            "warnings": [notice.english for notice in self.notices],
        }


def train(table: Table, options: TrainOptions) -> Training:
    """Fit a model to students whose outcome is known, and measure it on those held out."""
    table = within_limits(table)
    roles = roles_of(table)
    asked = _asked(table, options)
    target = _target(table, roles, asked)
    records = read_records(table, roles, asked, options.repeats, target)
    table, students = records.table, records.students
    class_column = _class_column(records, options)
    observed = read_outcome(table, target, options).held(records.penalised)
    selection = select_features(records, only_asked=bool(options.features))
    selection, suspects = screen_leaks(selection, observed, records.labels.all(Use.FEATURE))

    known = ~np.isnan(observed.values)
    features = [reading.feature for reading in selection.used]
    behaviour = np.column_stack([reading.values for reading in selection.used])
    everyone = Cohort(observed.outcome, features, behaviour, observed.values, records.people)
    cohort = everyone.part(known)
    _require_enough(table, cohort)
    classes = list(compress(table.values(class_column), known)) if class_column else []
    by_class = class_folds(cohort, classes) if classes else None

    # These matrices are too small to gain from threads, which a busy server makes far slower.
    import_module("scipy.linalg")  # it has a BLAS of its own, which the limit must find loaded
    with threadpool_limits(1, "blas"):
        same_class = evaluate(cohort, cohort.folds(), options.hidden)
        other_classes = None if by_class is None else evaluate(cohort, by_class, options.hidden)
        predictors, chosen = fit(cohort, options.hidden)
    model = Model(
        features=features,
        profiles=find_profiles(predictors[chosen], cohort),
        predictor=predictors[chosen],
        students=len(cohort.results),
        scores=same_class.scores,
        leaks=Leaks(columns=suspects, is_formula=_is_too_good(same_class)),
    )
    notices = observed.notices + selection.notices + _doubts(model, same_class, other_classes)
    notices += _lone_zeros(cohort, list(compress(students, known)))
    if class_column and (options.class_column or class_column in asked) and other_classes is None:
        notices.append(
            Notice(
                f"{class_column!r} has too few classes, or too small, to test on other classes.",
                f"“{class_column}”的班级太少或太小，无法检验模型用于其他班级的效果。",
            )
        )
    without_outcome = list(compress(students, ~known))
    return Training(
        table.path.name,
        model,
        cohort,
        options.hidden,
        without_outcome,
        records.account(selection.read_as(), _notes(records, known), known),
        same_class,
        class_column,
        other_classes,
        cluster(students, selection.used),
        notices,
    )


def _asked(table: Table, options: TrainOptions) -> dict[str, Use]:
    """Put the options that name columns under `uses`, which overrules them."""
    chosen = chosen_uses(table, options.uses, TRAINING_USES)
    named = {table.columns[table.index(name)]: Use.FEATURE for name in options.features}
    if options.class_column is not None and Use.CLASS not in chosen.values():
        named.setdefault(table.columns[table.index(options.class_column)], Use.CLASS)
    if options.target is not None and Use.OUTCOME not in chosen.values():
        target = table.columns[table.index(options.target)]
        if named.get(target) is Use.FEATURE:
            raise BadInput(
                "{target!r} cannot be predicted from itself: take it out of --features.",
                target=target,
            )
        named[target] = Use.OUTCOME
    return named | chosen


def _target(table: Table, roles: list[Role], asked: dict[str, Use]) -> str:
    kinds = {name: role.kind for name, role in zip(table.columns, roles, strict=True)}
    target = next((name for name, use in asked.items() if use is Use.OUTCOME), None)
    if target is None:
        data = [name for name, kind in kinds.items() if kind is Kind.DATA and name not in asked]
        choices = sorted(data, key=lambda name: not says(RESULT, name))
        doubt = Message.of("which column is the outcome to predict?")
        raise ambiguous(table.path.name, doubt, "要预测哪一列？", option="target", choices=choices)
    if kinds[target] in (Kind.ID, Kind.NAME, Kind.ADDRESS):
        raise BadInput(
            "{path}: {target!r} says who a student is, and is not an outcome.",
            path=table.path,
            target=target,
        )
    return target


def _class_column(records: Records, options: TrainOptions) -> str | None:
    """A column that is asked for as a feature may still give the classes."""
    table = records.table
    named = [table.columns[table.index(options.class_column)]] if options.class_column else []
    features = records.labels.all(Use.FEATURE)
    both = (name for name in features if name in named or (not named and says(CLASS, name)))
    return records.labels.one(Use.CLASS) or next(both, None)


def _notes(records: Records, known: Mask) -> list[Message]:
    numbers = [each.row for each in records.students]
    return rows_note(
        Message.of("Rows left out for having no mark, as when absent, deferred or exempt"),
        list(compress(numbers, ~known)),
    ) + rows_note(
        Message.of("Rows marked for cheating or the like, where a 0 counts as the lowest fail"),
        list(compress(numbers, records.penalised)),
    )


def _require_enough(table: Table, cohort: Cohort) -> None:
    people, features = len(np.unique(cohort.people)), len(cohort.features)
    needed = max(MIN_STUDENTS, MIN_STUDENTS_PER_FEATURE * features)
    if people < needed:
        raise BadInput(
            "{path} has too little data: {people} students for {features} behaviours, where "
            "{needed} are needed. Add another class, or name fewer with --features.",
            path=table.path,
            people=people,
            features=features,
            needed=needed,
        )


def _lone_zeros(cohort: Cohort, students: list[Student]) -> list[Notice]:
    """A few zeros among good students hide all that the behaviours say."""
    marks, is_zero = cohort.results, cohort.results == 0
    if cohort.outcome.kind != "mark" or not 0 < is_zero.mean() < 0.2:
        return []
    rows = spans(each.row for each in compress(students, is_zero))
    notice = Notice(
        f"A mark of 0 stands far below all others (row {rows}). If the exam was not sat, blank "
        "the cell or write 缺考 beside it.",
        f"第 {rows} 行是 0 分，远低于其他成绩。如果是没有参加考试，请留空或注明“缺考”。",
    )
    return [notice] if marks[~is_zero].min() > marks.max() / 4 else []


def _is_too_good(evaluation: Evaluation) -> bool:
    error, guess_error = (
        evaluation.scores.mean_error,
        evaluation.by_method[Method.CONSTANT].mean_error,
    )
    return error is not None and error < TOO_GOOD * (guess_error or 0)


def _doubts(model: Model, same_class: Evaluation, other_classes: Evaluation | None) -> list[Notice]:
    target, doubts = model.outcome.name, []
    if model.predictor.method is Method.CONSTANT:
        doubts.append(
            Notice(
                f"These behaviours predict {target!r} no better than a constant guess, "
                "so every student gets the same prediction.",
                f"这些行为预测“{target}”并不比直接猜更准，因此所有学生的预测相同。",
            )
        )
    elif _is_too_good(same_class):
        doubts.append(
            Notice(
                f"Together the columns give {target!r} away (a leak): it seems computed from them.",
                f"“{target}”几乎完全由这些列算出。"
                "模型只是学到了计分公式，这里的误差不代表提前预测的误差。",
            )
        )
    coverage = other_classes.scores.coverage if other_classes else None
    if coverage is not None and coverage < 0.8:
        doubts.append(
            Notice(
                f"In other classes the 90% intervals held only {coverage:.0%} of the results.",
                f"各班差别较大：用于其他班级时，90% 区间只包含了 {coverage:.0%} 的成绩。",
            )
        )
    return doubts
