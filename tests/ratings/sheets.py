"""Small questionnaires, made in memory."""

from pathlib import Path

import numpy as np

from kesheng.ratings import Options, analyze
from kesheng.tables import Row, Table

ITEMS = ["教学态度", "教学内容", "教学方法", "课外辅导"]


def table(header, rows):
    body = [Row(line, tuple(map(str, cells))) for line, cells in enumerate(rows, 2)]
    numbers = tuple(range(1, len(header) + 1))
    return Table(Path("uploads/secret/评教.csv"), tuple(header), numbers, body, True, ",")


def analysed(header, rows, **options):
    return analyze(table(header, rows), Options(**options))


def points(count, mean=3.9, seed=0, items=4):
    """Answers from 1 to 5 that rise and fall together."""
    random = np.random.default_rng(seed)
    answers = random.normal(mean, 0.9, (count, 1)) + random.normal(0, 0.5, (count, items))
    return answers.round().clip(1, 5).astype(int)


def labelled(labels, answers):
    return [[*labels, *row] for row in np.asarray(answers).tolist()]
