"""Synthetic exports to try the job on. `synthetic.py` makes them."""

from pathlib import Path

from kesheng.learning.model import Model
from kesheng.learning.options import TrainOptions
from kesheng.learning.training import train
from kesheng.tables import read_table

LAST_TERM = Path(__file__).with_name("last_term.csv")
THIS_TERM = Path(__file__).with_name("this_term.csv")
TARGET = "综合成绩"


def model() -> Model:
    return train(read_table(LAST_TERM), TrainOptions(TARGET)).model
