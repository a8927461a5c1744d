import csv
import gzip
import hashlib
import json
from itertools import product

import pytest

from kesheng.bundling.marked import MEANINGS
from kesheng.opinion.model import OpinionModel
from kesheng.opinion.topic_model import TopicModel
from kesheng.text.words import shared_segmenter

# The praise and complaint here are nonsense words, so only training can have taught them.
ENDINGS = {"positive": "很zorp", "negative": "很blick", "neutral": "在哪里"}
TOPICS = ["老师", "作业", "课件", "内容", "板书", "实验", "教材", "考试", "讨论", "例子"]


@pytest.fixture
def sources(tmp_path, monkeypatch):
    monkeypatch.setenv("KESHENG_READER", "naive-bayes")
    reviews = [
        *([f"课程很zorp，common{n % 2}", 5, f"c{n}", "train"] for n in range(2)),
        *([f"{topic}，widespread", 5, f"c{n}", "train"] for n, topic in enumerate(TOPICS)),
        *([f"{topic}，private", 1, f"c{n % 2}", "train"] for n, topic in enumerate(TOPICS)),
        *([f"{topic}，untouched", 1, f"t{n}", "test"] for n, topic in enumerate(TOPICS)),
    ]
    path = tmp_path / "reviews.csv.gz"
    with gzip.open(path, "wt", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["text", "stars", "course", "split"], *reviews])
    corpus = [f"{topic}{ENDINGS[label]}\t{label}" for topic, label in product(TOPICS, ENDINGS)]
    files = {
        "corpus/all.tsv": "\n".join(["text\tlabel", *corpus]),
        "corpus/heldout.tsv": "text\tlabel\nuntouched\tpositive",
        "talk/all.txt": "\n".join(f"{{{mark}}}mark{n}" for n, mark in enumerate(MEANINGS)),
        "talk/development.txt": "{=}untouched again",
        "concerns/training.tsv": "text\tconcern\nuntouched again\tnone\nfumes\tdanger",
        "review_labels/remarks.tsv": "row\tstart\tend\tmark\n1\t0\t15\t+general",
        "review_labels/clauses.tsv": "row\tstart\tend\tlabel\n0\t0\t7\tpositive",
        "review_labels/comments.tsv": "row\tlabel\n1\tpositive",
        "review_labels/reviews.sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


def train(run_cli, sources):
    reviews, output = sources / "reviews.csv.gz", sources / "model"
    return run_cli("train", reviews, "--labels", sources, "--output", output, "--json")


def test_trains_the_same_usable_model_every_time(run_cli, sources):
    first, second = (json.loads(train(run_cli, sources).stdout) for _ in range(2))
    assert first == second
    assert first["cross_validation"]["corpus"]["accuracy"] > 0.9

    table = sources / "new.csv"
    table.write_text("text,label\n这门课很zorp,positive\n这门课很blick,negative", encoding="utf-8")
    result = run_cli("evaluate", "opinion", table, "--opinion-model", sources / "model", "--json")
    figures = json.loads(result.stdout)
    assert (figures["version"], figures["accuracy"]) == (first["version"], 1)


def test_keeps_no_wording_from_few_courses_or_from_test_data(run_cli, sources):
    train(run_cli, sources)
    assert "wwidespread" in OpinionModel.load(sources / "model").features
    saved = (sources / "model/model.json").read_text(encoding="utf-8")
    assert "private" not in saved
    assert "untouched" not in saved
    topics = TopicModel.load(sources / "model")
    assert topics.by_word(shared_segmenter().cut("zorp")).any()
    assert not topics.by_word(shared_segmenter().cut("common1")).any()


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("review_labels/reviews.sha256", "0", "not the file that was labelled"),
        ("review_labels/comments.tsv", "row\tlabel\n25\tpositive", "no training review"),
        ("corpus/all.tsv", "text\tlabel\n好\tgood", "line 2"),
        ("talk/all.txt", "{+general}好\n{+nice}好", "line 2: {+nice} is no mark"),
        ("talk/all.txt", "{+general}好", "needs remarks marked"),
    ],
)
def test_bad_sources_are_named(run_cli, sources, name, text, cause):
    (sources / name).write_text(text, encoding="utf-8")
    result = train(run_cli, sources)
    assert result.exit_code == 1
    assert cause in result.stderr
