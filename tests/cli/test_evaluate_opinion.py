import pytest

LABELLED = "text,label\n讲得很好,positive\n太差了,Negative\n太棒了,negative\n"


def test_reports_the_figures_of_a_gbk_table(run_cli, tmp_path):
    (tmp_path / "a.csv").write_text(LABELLED, encoding="gbk")
    result = run_cli("evaluate", "opinion", tmp_path / "a.csv")
    assert "Balanced accuracy  0.750" in result.stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("text,label\n讲得很好,positive\n太差了,meh\n", "row 3: the label 'meh'"),
        ("text,week,year\n讲得很好,5,1\n", "no column of labels"),
    ],
)
def test_a_bad_table_gets_one_line(run_cli, tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    result = run_cli("evaluate", "opinion", tmp_path / "a.csv")
    assert result.exit_code == 1
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1


def test_a_damaged_model_is_named(run_cli, tmp_path):
    (tmp_path / "a.csv").write_text(LABELLED, encoding="utf-8")
    (tmp_path / "model.json").write_text("{", encoding="utf-8")
    result = run_cli("evaluate", "opinion", tmp_path / "a.csv", "--opinion-model", tmp_path)
    assert "damaged opinion model" in result.stderr
