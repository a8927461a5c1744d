import datetime
import json

import xlsxwriter
from python_calamine import CalamineWorkbook

from kesheng.learning import examples
from kesheng.learning.examples import synthetic
from kesheng.tables import read_table
from tests.learning.helpers import last_term


def test_the_examples_train_and_run_with_every_file_written(run_cli, tmp_path):
    common = ["--example", "--model-file", tmp_path / "model.json", "--output", tmp_path]
    assert "other classes" in run_cli("predict", "train", *common, "--hidden", "2").stdout
    assert "of 48 students are at risk" in run_cli("predict", "run", *common).stdout
    assert {path.name for path in tmp_path.glob("*-*")} == {
        "last_term-training.html",
        "last_term-training.xlsx",
        "this_term-predictions.html",
        "this_term-predictions.xlsx",
        "this_term-sheets.html",
    }
    with CalamineWorkbook.from_path(tmp_path / "this_term-predictions.xlsx") as book:
        assert book.get_sheet_by_name("全班预测").to_python()[1][1] == "02500001"


def test_gbk_and_excel_copies_give_the_same_predictions_in_row_order(run_cli, tmp_path):
    model, gbk, excel = (tmp_path / name for name in ("model.json", "gbk.csv", "book.xlsx"))
    model.write_text(last_term().model.to_json(), encoding="utf-8")
    gbk.write_bytes(examples.THIS_TERM.read_text(encoding="utf-8-sig").encode("gbk"))
    table = read_table(examples.THIS_TERM)
    with xlsxwriter.Workbook(excel) as book:
        sheet, date = book.add_worksheet(), book.add_format({"num_format": "m/d"})
        sheet.write_row(2, 0, table.columns)
        for number, cells in table.rows:
            sheet.write_row(number - 1, 0, cells)
            if done := int(cells[5][0]):  # Excel takes 5/9 for 9 May
                sheet.write_datetime(number - 1, 5, datetime.date(2026, done, 9), date)

    clean, *copies = (
        json.loads(run_cli("predict", "run", path, "--model-file", model, "--json").stdout)
        for path in (examples.THIS_TERM, gbk, excel)
    )
    assert copies == [clean, clean]
    assert [each["id"] for each in clean["predictions"]] == table.values("学号")
    assert all(clean["predictions"][index]["at_risk"] for index in clean["at_risk"])


def test_groups_need_no_model(run_cli, tmp_path):
    result = run_cli("predict", "groups", "--example", "--json", "--output", tmp_path)
    assert 11 in [each["student"] for each in json.loads(result.stdout)["unusual"]]
    assert (tmp_path / "this_term-groups.html").exists()


def test_a_model_never_replaces_a_table_and_a_table_is_not_a_model(run_cli, tmp_path):
    marks = tmp_path / "marks.csv"
    marks.write_bytes(examples.LAST_TERM.read_bytes())
    for job in ("train", "run"):
        result = run_cli("predict", job, marks, "--model-file", marks)
        assert result.exit_code == 1
        assert "not a model" in result.stderr
        assert len(result.stderr.splitlines()) == 1
    assert marks.read_bytes() == examples.LAST_TERM.read_bytes()


def test_the_examples_are_what_their_script_makes():
    for path, made in zip(
        (examples.LAST_TERM, examples.THIS_TERM), synthetic.examples(), strict=True
    ):
        assert path.read_bytes().splitlines() == made.splitlines()
