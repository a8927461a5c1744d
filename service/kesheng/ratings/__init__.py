"""Questionnaires: abnormal responses, clusters by improved k-modes, and standings."""

from pathlib import Path

from kesheng.ratings.analysis import analyze
from kesheng.ratings.departments import DepartmentResults, department_report, department_results
from kesheng.ratings.office_report import office_report
from kesheng.ratings.open_answers import open_answers, open_columns
from kesheng.ratings.options import USES, Options
from kesheng.ratings.own_report import own_report
from kesheng.ratings.results import Analysis, GroupResult, Rated
from kesheng.ratings.rules import Ranking
from kesheng.ratings.sharing import OwnResults, each_group_alone, own_results, shareable

EXAMPLE = Path(__file__).with_name("example.csv")  # synthetic

__all__ = [
    "EXAMPLE",
    "USES",
    "Analysis",
    "DepartmentResults",
    "GroupResult",
    "Options",
    "OwnResults",
    "Ranking",
    "Rated",
    "analyze",
    "department_report",
    "department_results",
    "each_group_alone",
    "office_report",
    "open_answers",
    "open_columns",
    "own_report",
    "own_results",
    "shareable",
]
