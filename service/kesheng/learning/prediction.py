"""From a model and this term's table to a prediction for each student."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kesheng.errors import BadInput, Message
from kesheng.estimators.arrays import Floats, Mask
from kesheng.learning.base import Notice
from kesheng.learning.behaviour_groups import Grouping, cluster
from kesheng.learning.encoding import Encoding
from kesheng.learning.explanation import Advice, Driver, find_advice, find_drivers
from kesheng.learning.features import FeatureValues, find_column, find_features, reread
from kesheng.learning.labels import chosen_uses
from kesheng.learning.leaks import leak_notices
from kesheng.learning.model import Model
from kesheng.learning.options import PREDICTION_USES, RunOptions, within_limits
from kesheng.learning.progress import Pace, pace_of
from kesheng.learning.records import Student, read_records
from kesheng.tables import Table
from kesheng.tables.account import Account, Use
from kesheng.tables.roles import roles_of


class Prediction(NamedTuple):
    student: Student
    value: float | str  # a mark, a grade or a category
    interval: tuple[float | str, float | str] | None  # 90%; None for a category
    probabilities: dict[str, float]  # of each grade or category
    risk: float  # the chance of a bad outcome
    at_risk: bool
    drivers: list[Driver]
    advice: list[Advice]
    blank: list[str]  # features that the file lacks for this student
    outside: list[str]  # features beyond what the model has seen, and so held at its edge

    def as_json(self) -> dict[str, object]:
        fields: dict[str, object] = self.student._asdict() | self._asdict()
        del fields["student"]
        return fields | {
            "probability": self.probabilities.get(str(self.value)),
            "drivers": [each._asdict() for each in self.drivers],
            "advice": [each._asdict() for each in self.advice],
        }


@dataclass(frozen=True)
class Predictions:
    file: str
    model: Model
    predictions: list[Prediction]  # in row order
    readings: list[FeatureValues]
    pace: Pace
    grouping: Grouping | None
    notices: list[Notice]
    account: Account

    def at_risk(self) -> list[Prediction]:
        """List the students at risk, the most urgent first."""
        listed = [each for each in self.predictions if each.at_risk]
        return sorted(listed, key=lambda each: (-each.risk, each.value))

    def lacks_records(self, prediction: Prediction) -> bool:
        """With most of a row blank, a prediction says little: the teacher should ask why."""
        return len(prediction.blank) > len(self.model.features) / 2

    def as_json(self) -> dict[str, object]:
        index_of = {each.student.row: index for index, each in enumerate(self.predictions)}
        return {
            "target": self.model.outcome.name,
            "model": self.model.predictor.method,
            "features": [feature.name for feature in self.model.features],
            "progress": round(self.pace.progress, 3),
            "predictions": [each.as_json() for each in self.predictions],
            "at_risk": [index_of[each.student.row] for each in self.at_risk()],
            **(self.grouping.as_json() if self.grouping else {"groups": [], "unusual": []}),
            "warnings": [notice.english for notice in self.notices],
        }


def predict(model: Model, table: Table, options: RunOptions | None = None) -> Predictions:
    """Give each student in the table a predicted outcome, a risk, its drivers and advice."""
    table, options = within_limits(table), options or RunOptions()
    columns = find_features(table, model.features)
    chosen = chosen_uses(table, options.uses, PREDICTION_USES)
    if needed := [column for column in columns if column in chosen]:
        raise BadInput("The model needs {column!r} as a feature.", column=needed[0])
    chosen |= dict.fromkeys(columns, Use.FEATURE)
    result = find_column(table, model.outcome.name)
    records = read_records(table, roles_of(table), chosen, options.repeats, result)
    table, students = records.table, records.students
    readings = [reread(table, *pair) for pair in zip(columns, model.features, strict=True)]
    pace = pace_of(model, readings, options.progress, table.path.name)
    behaviour = np.column_stack([reading.values for reading in readings]) / pace.of_feature
    blank = np.isnan(behaviour)
    if blank.all():
        raise BadInput("{path} has nothing in the columns that the model needs.", path=table.path)

    predictor, outcome = model.predictor, model.outcome
    outside = np.column_stack(list(map(Encoding.is_outside, predictor.encodings, behaviour.T)))
    forecast = predictor.forecast(behaviour, _doubt(model, blank))
    drivers = find_drivers(model, behaviour, pace.of_feature)
    advice = find_advice(model, behaviour, pace.of_feature)
    names = np.array([feature.name for feature in model.features])
    predictions = [
        Prediction(
            student,
            outcome.shown(forecast.values[row]),
            (outcome.shown(forecast.low[row]), outcome.shown(forecast.high[row]))
            if predictor.spread
            else None,
            {
                level.name: round(float(forecast.chances[row, at]), 4)
                for at, level in enumerate(outcome.levels)
            },
            round(float(forecast.risk[row]), 4),
            bool(forecast.at_risk[row]),
            drivers[row],
            advice[row],
            names[blank[row]].tolist(),
            names[outside[row]].tolist(),
        )
        for row, student in enumerate(students)
    ]
    notices = leak_notices(model)
    notices += [notice for reading in readings for notice in reading.notices(table)]
    notices += pace.notices + _unfamiliar(model, blank | outside)
    grouping = cluster(students, readings)
    unused = Use.LEFT_OUT, Message.of("the model does not use it")
    account = records.account(
        {name: unused for name in table.columns if name not in records.labels.uses}
        | {
            column: (Use.FEATURE, feature.read_as)
            for column, feature in zip(columns, model.features, strict=True)
        }
    )
    return Predictions(
        table.path.name, model, predictions, readings, pace, grouping, notices, account
    )


def _doubt(model: Model, blank: Mask) -> Floats:
    """A blank that the model never met is filled with a guess, which widens the interval."""
    pairs = zip(model.profiles, model.predictor.encodings, strict=True)
    unknown = [0 if each.knows_blanks else profile.influence for profile, each in pairs]
    return np.asarray(blank @ unknown)


def _unfamiliar(model: Model, is_unfamiliar: Mask) -> list[Notice]:
    return [
        Notice(
            f"{feature.name!r} is blank or outside the range learned for {share:.0%} of the "
            "students. Check its unit, or train on a course more like this one.",
            f"{share:.0%} 的学生“{feature.name}”为空或超出训练数据的范围。"
            "请核对单位，或换用更相近的课程训练。",
        )
        for feature, share in zip(model.features, is_unfamiliar.mean(axis=0), strict=True)
        if share > 1 / 3
    ]
