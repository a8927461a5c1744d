"""From a table of students whose outcome is known to a model, with its held-out error."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from threadpoolctl import threadpool_limits

from kesheng.errors import BadInput, Message
from kesheng.estimators.arrays import Indexes, factorized
from kesheng.learning.base import Notice
from kesheng.learning.behaviour_groups import Grouping, cluster
from kesheng.learning.columns import Student, select_features, students_of
from kesheng.learning.evaluation import Evaluation, class_folds, evaluate
from kesheng.learning.explanation import find_profiles
from kesheng.learning.fitting import Cohort, fit
from kesheng.learning.headings import CLASS, RESULT, says
from kesheng.learning.layers import Method
from kesheng.learning.leaks import screen_leaks
from kesheng.learning.model import Model
from kesheng.learning.options import TrainOptions, ambiguous, within_limits
from kesheng.learning.outcome_column import MIN_STUDENTS, read_outcome
from kesheng.tables import Table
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
    left_out: dict[str, str]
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
            "left_out": self.left_out,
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
    target = _target(table, roles, options)
    class_column = _class_column(table, options.class_column, target)
    observed = read_outcome(table, target, options)
    selection = select_features(table, roles, options.features, {target, class_column or target})
    selection = screen_leaks(selection, observed, were_named=bool(options.features))

    students, known = students_of(table, roles), ~np.isnan(observed.values)
    features = [reading.feature for reading in selection.used]
    behaviour = np.column_stack([reading.values for reading in selection.used])
    everyone = Cohort(observed.outcome, features, behaviour, observed.values, _people(students))
    cohort = everyone.part(known)
    _require_enough(table, cohort)
    classes = list(compress(table.values(class_column), known)) if class_column else []
    by_class = class_folds(cohort, classes) if classes else None

    # These matrices are too small to gain from threads, which a busy server makes far slower.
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
    )
    notices = observed.notices + selection.notices + _doubts(model, same_class, other_classes)
    if options.class_column and other_classes is None:
        notices.append(
            Notice(
                f"{class_column!r} has too few classes, or too small, to test on other classes.",
                f"“{class_column}”的班级太少或太小，无法检验模型用于其他班级的效果。",
            )
        )
    return Training(
        table.path.name,
        model,
        cohort,
        options.hidden,
        list(compress(students, ~known)),
        selection.left_out,
        same_class,
        class_column,
        other_classes,
        cluster(students, selection.used),
        notices,
    )


def _target(table: Table, roles: list[Role], options: TrainOptions) -> str:
    if options.target is None:
        data = [
            name for name, role in zip(table.columns, roles, strict=True) if role.kind is Kind.DATA
        ]
        choices = sorted(data, key=lambda name: not says(RESULT, name))
        doubt = Message.of("which column is the outcome to predict?")
        raise ambiguous(table.path.name, doubt, "要预测哪一列？", option="target", choices=choices)
    index = table.index(options.target)
    target = table.columns[index]
    if index in map(table.index, options.features):
        raise BadInput(
            "{target!r} cannot be predicted from itself: take it out of --features.", target=target
        )
    if roles[index].kind in (Kind.ID, Kind.NAME, Kind.ADDRESS):
        raise BadInput(
            "{path}: {target!r} says who a student is, and is not an outcome.",
            path=table.path,
            target=target,
        )
    return target


def _class_column(table: Table, named: str | None, target: str) -> str | None:
    if named is not None:
        return table.columns[table.index(named)]
    columns = (name for name in table.columns if name != target)
    return next((name for name in columns if says(CLASS, name)), None)


def _people(students: list[Student]) -> Indexes:
    """A student with two rows must not be learned from one and tested on the other."""
    # Excel rounds long numbers, to 2.02301E+11, until many students share one.
    keys = [
        each.label if each.id and "E+" not in each.id else f"row {each.row}" for each in students
    ]
    people, person_of = factorized(keys)
    if len(people) < len(keys) / 10:  # the codes are a class's, and not a student's
        return np.arange(len(keys))
    return person_of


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


def _doubts(model: Model, same_class: Evaluation, other_classes: Evaluation | None) -> list[Notice]:
    target, error = model.outcome.name, same_class.scores.mean_error
    guess_error = same_class.by_method[Method.CONSTANT].mean_error
    doubts = []
    if model.predictor.method is Method.CONSTANT:
        doubts.append(
            Notice(
                f"These behaviours predict {target!r} no better than a constant guess, "
                "so every student gets the same prediction.",
                f"这些行为预测“{target}”并不比直接猜更准，因此所有学生的预测相同。",
            )
        )
    elif error is not None and guess_error and error < TOO_GOOD * guess_error:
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
