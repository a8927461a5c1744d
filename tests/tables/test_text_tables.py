import csv
import gzip
import io
from itertools import permutations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kesheng.errors import BadInput, TooLarge
from kesheng.tables import limits, read_table

HEADER = ("学号", "评分", "评价")
ROWS = [("001", "5", "讲得很好，例子多"), ("002", "2", "太快了"), ("003", "4", "受益匪浅")]
CLEAN = "".join(",".join(row) + "\n" for row in [HEADER, *ROWS])
BODY = CLEAN.partition("\n")[2]
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
        return read_table(path)

    return read


def cells(table):
    return [row.cells for row in table.rows]


AS_SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "gbk": CLEAN.encode("gbk"),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old mac": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode("utf-8"), mtime=0),
    "semicolons": CLEAN.replace(",", ";"),
    "sep line": "sep=|\n" + CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " , "),
    "blank rows": "\n" + CLEAN.replace("\n", "\n,,\n \n"),
    "blank columns": "".join(f",{line.replace(',', ',,')},\n" for line in CLEAN.splitlines()),
    "title": "学生评教汇总表\n\n" + CLEAN,
    "padded title and course row": "评教,,\n课程：高等数学,班级：1班,教师：王芳\n" + CLEAN,
    "metadata": "课程,高等数学\n导出,2026-09-13\n" + CLEAN,
    "two-row header": "学号,学生填写,\n,评分,评价\n" + BODY,
    "units": CLEAN.replace("评价\n", "评价\n,(分),\n"),
    "totals and footer": CLEAN + "合计,11,\n平均分,3.67,\n制表人：王芳\n共3条记录\n",
    "joined files": CLEAN.replace("003", "\ufeff学号,评分,评价\n003"),
    "guarded zeros": CLEAN.replace("001", '="001"'),
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("content", AS_SAVED.values(), ids=AS_SAVED)
def test_a_file_as_saved_reads_like_a_clean_one_whatever_its_name(read, content):
    table = read(content, "table.xls")
    assert (table.columns, cells(table)) == (HEADER, ROWS)


def test_rows_keep_the_line_where_they_start(read):
    table = read('汇总表\n学号,评价\n\n001,"很好\n很清楚"\n002,太快了\n')
    assert table.rows == [(4, ("001", "很好\n很清楚")), (6, ("002", "太快了"))]


def test_without_a_header_no_row_is_lost_and_columns_go_by_number(read):
    table = read(("\n" + BODY).encode("gbk"))
    assert (table.has_header, cells(table)) == (False, ROWS)
    assert table.values("2") == ["5", "2", "4"]


@pytest.mark.parametrize(
    "text",
    [
        "instr,Q1,Q2\n1,3,3\n2,4,5\n",
        "教师,1,2,3\n王芳,5,4,4\n李明,4,5,3\n",
        "老师讲课很清楚,作业不多\n" + "同意,不同意\n" * 3 + "不同意,同意\n" * 3,
    ],
)
def test_a_header_is_recognised_by_how_it_differs_from_its_columns(read, text):
    assert read(text).columns == tuple(text.partition("\n")[0].split(","))


@pytest.mark.parametrize(
    ("labels", "answers"),
    [
        ("教师,课程,", ["非常同意"] * 20 + ["同意"] * 9 + ["一般", "不同意"]),
        ("教师,课程,", ["超赞"] * 20 + ["凑合", "糟糕"]),
        ("", ["非常同意", "同意", "同意", "一般", "不同意"]),
    ],
)
def test_statements_head_their_answers_however_rare_one_is(read, labels, answers):
    header = f"{labels}备课认真,讲解清楚,我很有收获"
    rows = [f"{labels and '王芳,高数,'}{each},{each},{each}" for each in answers]
    table = read("\n".join([header, *rows]))
    assert (",".join(table.columns), len(table.rows)) == (header, len(answers))


@pytest.mark.parametrize(
    ("first", "rest"),
    [("很不满意,很不满意", "满意,一般\n" * 9), ("讲得太快了,作业太多", "无,无\n" * 9 + "略,略\n")],
)
def test_a_first_row_of_rare_answers_is_no_header(read, first, rest):
    assert cells(read(f"{first}\n{rest}"))[0] == tuple(first.split(","))


def test_a_word_among_numbers_does_not_make_a_later_row_the_header(read):
    assert len(read("张三,80,90\n李四,缺考,缺考\n王五,70,60\n赵六,75,65\n").rows) == 4


def test_decimal_commas_stay_in_their_cells(read):
    assert cells(read("学号;评分\n001;4,5\n002;3,5\n")) == [("001", "4,5"), ("002", "3,5")]


def test_columns_are_found_whatever_their_spacing_case_or_width(read):
    table = read("学 号,Final Score（分）\n001,90\n")
    assert [table.index(name) for name in ("学号", " finalscore(分)", "2")] == [0, 1, 1]
    with pytest.raises(BadInput, match=r"no column '姓名'.*'学 号'.*Final Score"):
        table.index("姓名")


def test_repeated_headings_are_told_apart(read):
    assert read("评分,评分,评分 (2)\n1,2,3\n").columns == ("评分", "评分 (2)", "评分 (2) (2)")


def test_ragged_rows_are_padded_and_lose_nothing(read):
    assert cells(read("学号,评分\n001\n002,4,补交\n003,5\n")) == [
        ("001", "", ""),
        ("002", "4", "补交"),
        ("003", "5", ""),
    ]


def test_an_unquoted_comma_stays_in_a_closing_comment(read):
    assert read(CLEAN + "004,3,很好,但是太快\n").values("评价")[-1] == "很好,但是太快"


def test_an_unquoted_comma_that_shifts_other_cells_is_refused(read):
    with pytest.raises(BadInput, match="line 3: there are more cells"):
        read("评价,教师\n很好,王芳\n很好,但是太快,李明\n太难了,李明\n")


@pytest.mark.parametrize("typed", ['"太快了', '"水课"一门', '太快了"'])
def test_a_stray_quote_is_text(read, typed):
    table = read(CLEAN.replace("太快了", typed) + '004,3,"好,快"\n')
    assert table.values("评价") == ["讲得很好，例子多", typed, "受益匪浅", "好,快"]


@pytest.mark.parametrize("ending", ['004,3,"很好\n005,3,一般\n006,3,不错"\n', '004,"3\n'])
def test_a_quote_that_blurs_the_rows_is_refused_by_line(read, ending):
    with pytest.raises(BadInput, match="line 5: a quotation mark"):
        read(CLEAN + ending)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"\n,,\n", "is empty"), (gzip.compress(b"a,b\n" * 99)[:-9], "damaged")],
    ids=["empty", "blank", "cut short"],
)
def test_an_unusable_file_names_the_cause(read, content, cause):
    with pytest.raises(BadInput, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_UNPACKED_BYTES", 5000), ("MAX_ROWS", 100), ("MAX_CELLS", 100)]
)
def test_a_table_past_a_limit_is_refused(read, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(TooLarge):
        read(gzip.compress((CLEAN + BODY * 200).encode("utf-8")))


prose = st.text('很好快课 a,;\t"\n', max_size=12).map(lambda text: f"好{text}课")


@reusing_files
@given(
    st.lists(prose, min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "gb18030", "utf-16"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_saves_reads_back(read, texts, delimiter, encoding, quoting):
    rows = [(f"{number:03}", text, "5") for number, text in enumerate(texts)]
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter, quoting=quoting).writerows(
        [("学号", "评价", "评分"), *rows]
    )
    assert cells(read(saved.getvalue().encode(encoding))) == rows


@reusing_files
@given(st.lists(st.sampled_from(["很好", '"很好', '很好"', '"很"好', '"很好"']), min_size=1))
def test_stray_quotes_never_swallow_a_row_silently(read, texts):
    lines = "".join(f"{number:03},{text}\n" for number, text in enumerate(texts))
    try:
        outcome = len(read("学号,评价\n" + lines).rows)
    except BadInput as error:
        outcome = "refused" if "quotation mark" in str(error) else error
    assert outcome in (len(texts), "refused")


@reusing_files
@given(st.one_of(st.binary(), st.text('评价合计很好1a,;\t"\n\r= ')))
def test_any_content_gives_a_rectangle_or_a_one_line_error(read, content):
    try:
        table = read(content)
    except BadInput as error:
        well_formed = "\n" not in str(error)
    else:
        well_formed = all(len(row.cells) == len(set(table.columns)) for row in table.rows)
    assert well_formed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_field_cut_in_mid_character_costs_only_that_character(read, encoding):
    whole = "太快了".encode(encoding.removesuffix("-sig"))
    table = read(CLEAN.encode(encoding).replace(whole, whole[:-1]))
    assert table.columns == HEADER
    assert cells(table) == [ROWS[0], ("002", "2", "太快\ufffd"), ROWS[2]]


def test_so_does_unicode_text_that_was_cut_short(read):
    assert cells(read(CLEAN.encode("utf-16")[:-1]))[:2] == ROWS[:2]


def test_damaged_utf8_is_not_taken_for_gbk_that_it_happens_to_spell(read):
    saved = "评价\n讲得很好\n太快了".encode()[:-1]
    saved.decode("gb18030")
    assert cells(read(saved)) == [("讲得很好",), ("太快\ufffd",)]


@pytest.mark.parametrize("copies", [1, 100])
@pytest.mark.parametrize("encoding", ["gbk", "big5"])
def test_a_cut_gbk_or_big5_file_is_refused_and_not_garbled(read, encoding, copies):
    saved = ("學號,評價\n" + "001,老師講得很清楚\n" * copies).encode(encoding)
    with pytest.raises(BadInput, match=r"table\.csv is mostly unreadable.*cut in half"):
        read(saved[:-2] + b"\n" + "002,作業太多了\n".encode(encoding))


def test_big5_is_read_as_it_was_written(read):
    table = read("學號,評價\n001,老師講得很清楚\n002,作業太多了\n".encode("big5"))
    assert table.columns == ("學號", "評價")
    assert table.values("評價") == ["老師講得很清楚", "作業太多了"]


def test_a_cut_utf8_character_in_a_long_file_costs_only_itself(read):
    saved = (CLEAN + BODY * 9).encode().replace("了".encode(), "了".encode()[:-1], 1)
    assert cells(read(saved)) == [ROWS[0], ("002", "2", "太快\ufffd"), ROWS[2], *ROWS * 9]


def test_binary_data_is_refused_even_inside_gzip(read):
    with pytest.raises(BadInput, match="neither text nor a workbook"):
        read(bytes(range(256)))
    with pytest.raises(BadInput, match="holds binary data"):
        read(gzip.compress(bytes(range(256))))


def test_a_file_from_a_western_excel_keeps_its_accents(read):
    table = read("name,comment\nJosé,très bien\n".encode("cp1252"))
    assert cells(table) == [("José", "très bien")]


@pytest.mark.parametrize(
    ("header", "answers"),
    [
        ("态度,,效果\n备课,答疑,收获", "A B C"),
        ("态度,,效果\n认真,负责,有用", "A B C"),
        ("Helpful,Effective,Fair", "Agree Neutral Disagree"),
        ("备课,答疑,收获\n单选题,单选题,单选题", "满意 一般 很满意"),
        ("备课,答疑,收获\n1-5,1-5,1-5", "3 4 5"),
        ("态度,,\nA,B,C", "3 4 5"),
        ("", "A B C"),
    ],
)
def test_a_header_of_tiers_or_rating_words_is_no_response(read, header, answers):
    rows = list(permutations(answers.split()))
    assert cells(read("\n".join([header, *map(",".join, rows)]))) == rows


def test_a_row_that_numbers_the_questions_is_no_response(read):
    assert len(read("姓名,备课,答疑,收获\n题号,1,2,3\n张三,4,5,4\n李四,1,2,3\n").rows) == 2
