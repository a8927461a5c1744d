import json

import pytest

from tests.school_helpers import needs_gensim, slang_rows, write_rows


@pytest.fixture
def labelled(tmp_path):
    return write_rows(tmp_path / "a.csv", slang_rows("正面", "负面", "中性"))


@pytest.fixture
def analyze(run_cli, tmp_path):
    (tmp_path / "new.txt").write_text("这周的实验很blick\n", encoding="utf-8")
    return lambda: json.loads(run_cli("analyze", tmp_path / "new.txt", "--json").stdout)


def test_a_training_is_used_listed_undone_and_taken_up_again(run_cli, labelled, analyze):
    before = analyze()
    result = run_cli("train", labelled)
    assert "正面 = positive" in result.stderr
    assert "Current model" in result.stdout
    after = analyze()
    assert after["comments"][0]["sentiment"] == "negative" != before["comments"][0]["sentiment"]
    assert "in use   1" in run_cli("train", "--list").stdout
    measured = json.loads(run_cli("evaluate", "opinion", labelled, "--json").stdout)
    assert measured["version"] == after["comments"][0]["model_version"]

    run_cli("train", "--undo")
    assert analyze() == before
    assert "no training to undo" in run_cli("train", "--undo").stderr
    run_cli("train", "--use", 1)
    assert analyze() == after


@pytest.mark.parametrize(
    "options",
    [
        "--segmenter bigrams --weighting correlation",
        pytest.param("--representation word2vec --clean", marks=needs_gensim),
        "--classifier bp",
    ],
)
def test_a_recipe_needs_force_when_it_unlearns_and_is_then_used(
    run_cli, labelled, analyze, options, monkeypatch
):
    monkeypatch.setenv("KESHENG_READER", "naive-bayes")  # the encoder would make up for it
    assert not json.loads(run_cli("train", labelled, *options.split(), "--json").stdout)[
        "activated"
    ]
    trained = json.loads(run_cli("train", labelled, *options.split(), "--force", "--json").stdout)
    (comment,) = analyze()["comments"]
    assert (comment["model_version"], comment["sentiment"]) == (trained["version"], "negative")
    assert any("blick" in each["text"] for each in comment["evidence"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--undo", "one of"),
        ("--classifier bp --weighting fitted", "not for --classifier bp"),
        ("--output somewhere", "go together"),
        ("--read 1", "write it as"),
        ("--read 正面=great", "'great' is not"),
    ],
)
def test_misused_options_get_one_line(run_cli, labelled, options, cause):
    result = run_cli("train", labelled, *options.split())
    assert result.exit_code
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
