import numpy as np
import pytest

from kesheng import learning
from kesheng.errors import Ambiguous, BadInput
from kesheng.learning.columns import select_features
from kesheng.learning.examples import TARGET
from kesheng.learning.examples.synthetic import course
from kesheng.learning.records import read_records
from kesheng.tables.account import Use
from kesheng.tables.notes import spans
from kesheng.tables.roles import roles_of
from tests.learning.helpers import last_term, marks, predicted, table_of, trained, without

OTHERS = ["S8,辛,80,8,81", "S9,壬,90,9,92", "S7,庚,70,7,73"]


def read(lines, extra="备注", headings="学号,姓名,视频时长,讨论数,成绩", repeats=None):
    """Return the records of these lines, which three plain students follow."""
    names = f"{headings},{extra}".split(",")
    rows = [(line.split(",") + [""] * 9)[: len(names)] for line in [*lines.split(" | "), *OTHERS]]
    table = table_of(dict(zip(names, zip(*rows, strict=True), strict=True)))
    return read_records(table, roles_of(table), {names[4]: Use.OUTCOME}, repeats, names[4])


def results(records):
    return [row.cells[4] for row in records.table.rows[: -len(OTHERS)]]


@pytest.mark.parametrize(
    ("heading", "written", "kept"),
    [
        *(("成绩标识", f"0,{word}", "") for word in ("缓考", "缺考", "免修", "休学", "退课")),
        ("备注", "28,因病缓考（已批准）", ""),
        ("备注", "0,无故缺考", ""),
        ("备注", "0,缓", ""),
        ("备注", "0,缺", ""),
        ("备注", "75,缺", "75"),
        ("甲", "60,免修", ""),
        ("Exam status", "0.0,Deferred", ""),
        ("Remarks", "0,Did not sit", ""),
        ("是否缓考", "0,是", ""),
        ("deferred", "0,1", ""),
        ("备注", "0（缓考）", ""),
        ("备注", "ABS", ""),
        ("备注", "0,病假", ""),
        ("备注", "0", "0"),
        ("备注", "0,作弊", "0"),
        ("备注", "0(旷考)", "0"),
        ("备注", "60(补考)", "60"),
        ("备注", "75,请假", "75"),
        ("备注", "45,补考缺考", "45"),
        ("备注", "75,期中缺考", "75"),
        ("期中考试状态", "75,缓考", "75"),
        ("备注", "40,申请缓考未批准", "40"),
        ("备注", "75,曾休学", "75"),
        ("Notes", "75,absent twice", "75"),
        ("第3周", "75,absent", "75"),
        ("缺考次数", "75,1", "75"),
        ("是否缓考", "0,否", "0"),
    ],
)
def test_a_figure_is_no_mark_only_if_its_status_says_so(heading, written, kept):
    assert results(read(f"S1,甲,10,1,{written}", heading)) == [kept]


@pytest.mark.parametrize(
    ("heading", "kept"), [("期末成绩", ""), ("补考成绩", "30"), ("测验", "30")]
)
def test_a_missed_final_leaves_no_total(heading, kept):
    lines = "S1,甲,10,1,30,缺考 | S2,乙,20,2,61,55 | S3,丙,30,3,62,56 | S4,丁,40,4,63,57"
    assert results(read(lines, heading))[0] == kept


@pytest.mark.parametrize(
    ("extra", "lines", "kept", "students"),
    [
        (
            "考试性质",
            "S1,甲,10,1,45,正考 | S2,乙,20,2,70,正考 | S1,甲,10,1,60,补考",
            ["45", "70"],
            2,
        ),
        ("甲", "S1,甲,,,60,重修 | S1,甲,10,1,45", ["45"], 1),
        ("Sitting", "S1,甲,10,1,45,Main | S1,甲,15,2,60,Re-sit", ["45"], 1),
        ("attempt", "S1,甲,15,2,50,2 | S1,甲,10,1,45,1", ["45"], 1),
        ("备注", "S1,甲,10,1,45 | S1,甲,10.0,1,30", ["45"], 1),
        ("备注", "S1,甲,10,1,66 | S1,甲,10,1,45", ["45"], 1),
        ("备注", "S1,甲,10,1,45 | S1,,,,60", ["45"], 1),
        ("备注", "0123,甲,10,1,45 | 123.0,甲,,,60", ["45"], 1),
        ("备注", "S1,甲,10,1,45 | ,甲,,,60(补考)", ["45"], 1),
        ("备注", "S1,甲,10,1,0,缺考 | S1,甲,10,1,60,补考", [""], 1),
        ("备注", "S1,甲,10,1,0,缓考 | S1,甲,,,78", ["78"], 1),
        ("学期,备注", "S1,甲,10,1,45,秋 | S1,甲,30,3,70,春,重修", ["45"], 1),
        ("学期", "S1,甲,10,1,45,秋 | S1,甲,30,3,70,春", ["45", "70"], 1),
        ("code_module", "S1,甲,10,1,45,AAA | S1,甲,10,1,70,BBB", ["45", "70"], 1),
        ("备注", "S1,甲,10,1,45 | S2,甲,10,1,70", ["45", "70"], 2),
        ("备注", ",甲,10,1,45 | ,甲,30,3,70", ["45", "70"], 2),
        ("班级", ",甲,10,1,45,一班 | ,甲,10,1,70,二班", ["45", "70"], 2),
        ("备注", ",甲,10,1,45 | ,甲,30,3,70 | ,甲,10,1,60", ["45", "70"], 2),
        ("备注", "2.02E+11,张*,10,1,45 | 2.02E+11,张*,10,1,70", ["45", "70"], 2),
    ],
)
def test_a_resit_is_the_same_record_and_another_course_or_a_namesake_is_not(
    extra, lines, kept, students
):
    records = read(lines, extra)
    assert (results(records), len(set(records.people)) - len(OTHERS)) == (kept, students)
    assert records.table.rows[0].cells[2] == "10"


@pytest.mark.parametrize("lines", ["S1,甲,10,1,45 | S1,甲,30,3,70", ",甲,10,1,45 | ,甲,,,70"])
def test_rows_that_may_be_either_are_asked_about(lines):
    with pytest.raises(Ambiguous, match=r"rows 2 and 3.*--repeats"):
        read(lines)
    assert results(read(lines, repeats="first")) == ["45"]
    assert results(read(lines, repeats="each")) == ["45", "70"]


def test_zeros_that_measure_nothing_do_not_make_the_model_constant():
    columns = without(course(50, seed=1), "班级")
    best, zeroed = np.argsort(-marks(columns))[:6], marks(columns)
    zeroed[best] = 0
    status = np.full(50, "正常")
    status[best] = ["缓考"] * 5 + ["作弊"]
    columns |= {TARGET: zeroed, "考试情况": status}

    training = trained({name: [*cells, cells[-1]] for name, cells in columns.items()})

    account = training.account
    assert (training.model.predictor.method, str(account.rows)) == (
        "linear",
        "45 students from 51 rows",
    )
    assert account.columns[-1].use is Use.STATUS
    resits, unmarked, penalised = (note.values["rows"] for note in account.notes)
    assert (resits, penalised) == ("52", str(best[5] + 2))
    assert unmarked == spans(best[:5] + 2)
    assert training.cohort.results.min() == zeroed[zeroed > 0].min()
    overruled = trained(columns, uses={len(columns): Use.LEFT_OUT})
    assert overruled.model.scores.mean_error > 2 * training.model.scores.mean_error
    assert "A mark of 0" in overruled.notices[-1].english


def test_this_terms_file_has_its_resits_joined_and_its_deferred_zeros_blanked():
    columns = {name: [*cells, cells[5]] for name, cells in course(20, seed=2).items()}
    columns["章节测验平均分"][:2] = columns["讨论数"][:2] = [0, 0]
    columns["备注"] = ["缓考", *[""] * 19, "补考"]

    run = predicted(last_term().model, columns)
    grouping = learning.group_students(table_of(columns))

    assert [each.blank for each in run.predictions[:2]] == [["章节测验平均分"], []]
    assert len(run.predictions) == len(grouping.students) == 20
    assert run.account.notes == grouping.account.notes != ()


def test_uses_overrule_the_headings_and_the_other_options():
    columns = without(course(40, seed=1), "班级") | {"卷面": np.arange(40) * 7 % 50 + 45}
    number = {name: at for at, name in enumerate(columns, start=1)}
    chosen = {"卷面": Use.OUTCOME, "讨论数": Use.LEFT_OUT, "性别": Use.FEATURE, "序号": Use.STUDENT}

    training = trained(columns, uses={number[name]: use for name, use in chosen.items()})

    read_as = {each.name: each.use for each in training.account.columns}
    assert read_as.items() >= (chosen | {"视频观看时长": Use.FEATURE, TARGET: Use.LEFT_OUT}).items()
    assert training.model.outcome.name == "卷面"
    for uses in ({99: Use.FEATURE}, {1: Use.TEACHER}, {6: Use.OUTCOME, 7: Use.OUTCOME}):
        with pytest.raises(BadInput, match="column"):
            trained(columns, uses=uses)


def test_a_resit_that_names_nobody_is_of_the_student_above():
    assert results(read("S1,甲,30,2,41 | ,,,,60,补考 | ,,50,5,66")) == ["41", "66"]


def test_figures_jotted_beside_the_table_are_no_behaviour():
    records = read("S1,甲,30,2,41,68.2 | S2,乙,50,5,66,92", extra="6")
    assert "no heading" in str(select_features(records).left_out["6"])
