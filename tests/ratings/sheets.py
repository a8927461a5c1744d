"""Small questionnaires, made in memory."""

from pathlib import Path

import numpy as np
import pytest

from kesheng.errors import Ambiguous
from kesheng.ratings import Options, analyze
from kesheng.ratings.questionnaire import read_questionnaire
from kesheng.tables import Row, Table

ITEMS = ["教学态度", "教学内容", "教学方法", "课外辅导"]
WJX = ["序号", "提交答卷时间", "所用时间", "来源", "来源详情", "来自IP"]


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


def read(header, rows, **options):
    return read_questionnaire(table(header, rows), Options(**options))


def asked(header, rows, **options):
    with pytest.raises(Ambiguous) as raised:
        read(header, rows, **options)
    error = raised.value
    assert str(error).startswith("评教.csv")
    assert f"--{error.option}" in str(error)
    return error.column, error.option, error.choices


def worded(scale, answers=None):
    return np.array(scale.split(","))[(points(80) if answers is None else answers) - 1].tolist()


def from_wjx(rows):
    return [
        [serial, "2026/6/1 9:30:00", f"{serial % 5 + 1}秒", "微信", "N/A", "192.0.2.7(北京)", *row]
        for serial, row in enumerate(np.asarray(rows).tolist(), 1)
    ]


def names(questionnaire):
    return [item.name for item in questionnaire.reading.items]


def uses(questionnaire):
    return {each.name: each.use for each in questionnaire.account.columns}
