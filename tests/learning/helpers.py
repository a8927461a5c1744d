from functools import cache
from pathlib import Path

import numpy as np

from kesheng import learning
from kesheng.learning.examples import TARGET
from kesheng.learning.examples.synthetic import course
from kesheng.tables import Row, Table


def table_of(columns, name="class.csv"):
    cells = zip(*(map(str, values) for values in columns.values()), strict=True)
    rows = [Row(number, row) for number, row in enumerate(cells, start=2)]
    numbers = tuple(range(1, len(columns) + 1))
    return Table(Path("private", name), tuple(columns), numbers, rows, True, ",")


def trained(columns, target=TARGET, hidden=(2,), **options):
    """With a tiny network by default, to be quick."""
    return learning.train(
        table_of(columns), learning.TrainOptions(target, hidden=hidden, **options)
    )


def predicted(model, columns, **options):
    return learning.predict(model, table_of(columns), learning.RunOptions(**options))


def values(run):
    return np.array([each.value for each in run.predictions])


def marks(columns):
    return np.array(columns[TARGET], dtype=float)


def without(columns, *names):
    return {name: cells for name, cells in columns.items() if name not in names}


@cache
def last_term():
    return trained(course(200, seed=1), hidden=(8,))
