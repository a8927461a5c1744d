"""Labelled comments whose praise and complaint are nonsense, so only training can teach them."""

from importlib.util import find_spec
from itertools import product

import pytest

from kesheng.opinion.labelled import Labelled

TOPICS = ["老师", "作业", "课件", "内容", "板书", "实验", "教材", "考试", "讨论", "例子"]
OPENINGS = ["", "今天的", "这周的", "我觉得"]


def slang_rows(praise="positive", complaint="negative", neutral="neutral"):
    endings = {"很zorp": praise, "很blick": complaint, "在哪里": neutral}
    return [
        Labelled(opening + topic + ending, label, topic)
        for opening, topic, (ending, label) in product(OPENINGS, TOPICS, endings.items())
    ]


def write_rows(path, rows):
    lines = ["评价,标签,课程", *(",".join(row) for row in rows)]
    path.write_text("\n".join(lines), encoding="gbk")
    return path


needs_gensim = pytest.mark.skipif(not find_spec("gensim"), reason="gensim is not installed")
