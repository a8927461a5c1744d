import json
from dataclasses import replace

import numpy as np
import pytest
from bs4 import BeautifulSoup

from kesheng import reports
from kesheng.errors import Ambiguous, BadInput
from kesheng.learning import Model, student_sheets
from kesheng.learning.examples import TARGET
from kesheng.learning.examples.synthetic import course
from kesheng.learning.features import find_column
from tests.learning.helpers import last_term, marks, predicted, table_of, trained, values, without

NOW = course(60, seed=7)
HALF_WAY = course(60, seed=7, tasks_set=9)


@pytest.fixture
def model():
    return last_term().model


def test_columns_may_be_reordered_renamed_by_a_unit_and_rewritten_by_excel(model):
    rewritten = dict(reversed(without(NOW, TARGET, "视频观看时长").items()))
    hours = [float(cell.removesuffix("分钟")) / 60 for cell in NOW["视频观看时长"]]
    done = [int(cell.split("/")[0]) for cell in NOW["任务完成数"]]
    rewritten["视频观看时长（小时）"] = hours
    rewritten["任务完成数"] = [f"2025-{n:02}-20" if 1 <= n <= 12 else f"{n}/20" for n in done]
    assert predicted(model, rewritten).predictions == predicted(model, NOW).predictions


def test_a_students_prediction_does_not_depend_on_their_classmates(model):
    alone = {name: cells[:1] for name, cells in NOW.items()}
    assert predicted(model, alone).predictions[0] == predicted(model, NOW).predictions[0]


def test_a_half_way_export_is_not_read_as_a_failing_class(model):
    run, as_it_stands = predicted(model, HALF_WAY), predicted(model, HALF_WAY, progress=1)
    assert run.pace.progress == 0.45
    assert abs(np.mean(values(run) - marks(HALF_WAY))) < 2
    errors = [np.abs(values(each) - marks(HALF_WAY)).mean() for each in (run, as_it_stands)]
    assert errors[0] < errors[1]


def test_a_whole_term_with_fewer_tasks_is_not_taken_for_half_a_term(model):
    assert predicted(model, NOW | {"任务完成数": HALF_WAY["任务完成数"]}).pace.progress == 1


def test_low_totals_with_no_sign_of_the_date_are_asked_about(model):
    done = [round(int(cell.split("/")[0]) * 0.45) for cell in NOW["任务完成数"]]
    all_set_at_once = HALF_WAY | {"任务完成数": [f"{count}/20" for count in done]}
    with pytest.raises(Ambiguous, match="--progress") as raised:
        predicted(model, all_set_at_once)
    assert raised.value.column == "视频观看时长"
    run = predicted(model, all_set_at_once, progress=0.45)
    assert abs(np.mean(values(run) - marks(NOW))) < 2


def test_one_steady_total_does_not_hide_a_part_way_export(model):
    steady = {"任务完成数": NOW["任务完成数"], "讨论数": ["5"] * 60}
    with pytest.raises(Ambiguous, match="--progress"):
        predicted(model, HALF_WAY | steady)
    (notice,) = predicted(model, course(60, seed=7, tasks_set=15) | steady).notices
    assert "--progress" in notice.english
    assert "讨论数" not in notice.english


def test_somewhat_low_totals_are_warned_of(model):
    later = course(60, seed=7, tasks_set=15) | {"任务完成数": NOW["任务完成数"]}
    assert "--progress" in predicted(model, later).notices[0].english
    assert predicted(model, NOW).notices == []


def test_a_feature_is_found_whether_or_not_its_sheet_or_upper_heading_is_in_its_name():
    joined = replace(table_of({"得分": [1]}), sheets=("作业", "视频"))
    tiers = (("作业", "得分"), ("测验", "得分"))
    tiered = replace(table_of({"作业 得分": [1], "测验 得分": [2]}), headings=tiers)
    assert [find_column(joined, name) for name in ("作业 得分", "测验 得分")] == ["得分", None]
    assert find_column(tiered, "得分 (2)") == "测验 得分"


def test_blanks_widen_the_interval_and_extremes_stay_on_the_scale(model):
    columns = {name: cells[:1] * 4 for name, cells in NOW.items()}
    columns["视频观看时长"][1:3] = ["", "9999小时"]
    for feature in model.features:
        columns[feature.name][3] = ""
    run = predicted(model, columns, progress=1)
    usual, blank, extreme, empty = run.predictions
    assert np.ptp(blank.interval) > np.ptp(usual.interval)
    assert blank.blank == extreme.outside == ["视频观看时长"]
    assert 0 <= extreme.interval[0] <= extreme.value <= extreme.interval[1] <= 100
    assert list(map(run.lacks_records, run.predictions)) == [False, False, False, True]
    assert empty.advice == empty.drivers == []


def test_a_missing_column_or_another_unit_is_refused(model):
    with pytest.raises(BadInput, match="lacks '讨论数'"):
        predicted(model, without(NOW, "讨论数"))
    counts = [cell.split("/")[0] for cell in NOW["任务完成数"]]
    with pytest.raises(BadInput, match="row 2: '任务完成数'"):
        predicted(model, NOW | {"任务完成数": counts})


def test_the_list_finds_those_who_fail_and_says_why(model):
    run = predicted(model, NOW)
    listed = np.array([each.at_risk for each in run.predictions])
    assert np.mean(listed == (marks(NOW) < 60)) > 0.85
    assert run.at_risk()[0].drivers[0].effect < 0
    assert all(each.advice for each in run.at_risk())


def test_advice_is_never_to_watch_less_video_or_to_change_the_past():
    video, entry, absent, homework, luck = np.random.default_rng(0).random((5, 90))
    columns = {"视频观看时长": video, "高考成绩": entry, "缺勤次数": absent, "作业成绩": homework}
    columns[TARGET] = 70 + 20 * (entry - video - absent + homework) + 8 * luck
    run = predicted(trained(columns).model, columns)
    given = {(step.feature, step.direction) for each in run.predictions for step in each.advice}
    assert given == {("缺勤次数", -1), ("作业成绩", 1)}


def test_each_sheet_shows_one_student_and_nothing_of_another(model):
    def pages(columns, **options):
        sheets = student_sheets(predicted(model, columns), **options)
        page = BeautifulSoup(reports.html_file(sheets), "html.parser")
        return [section.text for section in page.select(".rp-handouts section")]

    own = pages(NOW)
    assert len(own) == 60
    assert "0700001 示例001" in own[0]
    assert own[0] == pages({name: cells[:1] for name, cells in NOW.items()})[0]
    assert len(pages(NOW, only_at_risk=True)) == len(predicted(model, NOW).at_risk())


def test_a_model_survives_as_json_and_holds_no_student(model):
    text = model.to_json()
    assert predicted(Model.from_json(text), NOW).as_json() == predicted(model, NOW).as_json()
    assert "示例" not in text
    assert "0100001" not in text

    def longest_list(part):
        parts = list(part.values()) if isinstance(part, dict) else part
        return max([len(parts), *map(longest_list, parts)]) if isinstance(parts, list) else 0

    assert longest_list(json.loads(text)) < 30


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-50], "damaged"),
        (lambda text: text.replace('"pass_mark": 60', '"pass_mark": 61'), "edited"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "another version"),
        (lambda text: "[1, 2]", "not a model"),
        (lambda text: b"\x80\x04\x95", "not a model"),
    ],
)
def test_a_damaged_or_foreign_model_is_refused(model, spoil, message):
    with pytest.raises(BadInput, match=message):
        Model.from_json(spoil(model.to_json()))


@pytest.mark.parametrize(("learned_out_of", "now_out_of"), [(40, 20), (100, 100)])
def test_a_part_of_the_mark_may_be_given_another_weight(learned_out_of, now_out_of):
    def weighted(columns, weight, out_of):
        quiz = [f"{float(cell) * out_of / 100:.2f}" for cell in columns["章节测验平均分"]]
        return without(columns, "章节测验平均分") | {f"章节测验({weight}%)": quiz}

    model = trained(weighted(course(60, seed=1), 40, learned_out_of)).model
    as_before = predicted(model, weighted(NOW, 40, learned_out_of))
    assert values(predicted(model, weighted(NOW, 20, now_out_of))) == pytest.approx(
        values(as_before)
    )
