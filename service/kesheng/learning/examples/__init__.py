"""Synthetic exports to try the job on. `synthetic.py` makes them."""

from pathlib import Path

LAST_TERM = Path(__file__).with_name("last_term.csv")
THIS_TERM = Path(__file__).with_name("this_term.csv")
TARGET = "综合成绩"
