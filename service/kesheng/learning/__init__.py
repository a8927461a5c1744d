"""Early warning from learning behaviour."""

from kesheng.learning.behaviour_groups import Grouping, group_students
from kesheng.learning.model import Model
from kesheng.learning.options import (
    GROUPING_USES,
    PREDICTION_USES,
    TRAINING_USES,
    RunOptions,
    TrainOptions,
)
from kesheng.learning.prediction import Prediction, Predictions, predict
from kesheng.learning.reporting.groups import grouping_report
from kesheng.learning.reporting.predictions import prediction_report
from kesheng.learning.reporting.sheets import student_sheets
from kesheng.learning.reporting.training import training_report
from kesheng.learning.training import Training, train

__all__ = [
    "GROUPING_USES",
    "PREDICTION_USES",
    "TRAINING_USES",
    "Grouping",
    "Model",
    "Prediction",
    "Predictions",
    "RunOptions",
    "TrainOptions",
    "Training",
    "group_students",
    "grouping_report",
    "predict",
    "prediction_report",
    "student_sheets",
    "train",
    "training_report",
]
