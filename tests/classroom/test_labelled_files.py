import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from kesheng.classroom.label_words import parse_label
from kesheng.classroom.labelled_files import read_labelled
from kesheng.errors import BadInput
from kesheng.opinion.comment import SENTIMENTS
from kesheng.opinion.labelled import STARS, Labelled

TEXTS = ["老师讲得很好", "语速太快了", "作业有点多", "收获很大", "听不懂"]


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8", **options):
        (tmp_path / "a.csv").write_text(content, encoding=encoding)
        return read_labelled(tmp_path / "a.csv", **options)

    return read


def table(labels, header="评价,标签"):
    return "\n".join([header, *map(",".join, zip(TEXTS, labels.split("|"), strict=False))])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("5|1|3.0|4分|２", "5 1 3 4 2"),
        ("5星|一星|3 stars|4.5星|2/5", "5 1 3 4 2"),
        ("★★★★★|★☆☆☆☆|⭐️⭐️⭐️", "5 1 3"),
        ("优秀|不及格|中等|良好|及格", "5 1 3 4 2"),
        ("好评|差评|中评", "5 1 3"),
        ("正面|負面|中性", "positive negative neutral"),
        ("积极|消极|Neutral|MIXED", "positive negative neutral mixed"),
        ("1E+00|−1|0|+1.0", "positive negative neutral positive"),
    ],
)
def test_labels_are_read_as_people_write_them(read, written, meant):
    assert [row.label for row in read(table(written)).rows] == meant.split()


@pytest.mark.parametrize("written", ["1|0|1", "0|1|2", "1|2|3", "0|4|5", "10|2|8", "95|40|70"])
def test_numbers_with_several_meanings_are_asked_about(read, written):
    with pytest.raises(BadInput, match=r"several ways.*--read"):
        read(table(written))


def test_the_user_can_say_what_labels_mean(read):
    file = read(table("1|0.0|存疑"), meanings={"1": "正面", "0": "negative", "存疑": "skip"})
    assert file.read_as == {"1": "positive", "0.0": "negative"}
    assert (len(file.rows), file.unlabelled) == (2, 1)


def test_finds_the_columns_of_a_gbk_export(read):
    content = (
        "2025学年评教结果\n\n序号;课程名称;年级;星级;评价内容\n"
        "1;高数;1;5;老师讲得很好\n2;英语;5;;语速太快了\n\n3;英语;2;1;听不懂\n4;英语;2;5;(空)\n"
    )
    file = read(content, encoding="gbk")
    assert file.rows == [Labelled("老师讲得很好", "5", "高数"), Labelled("听不懂", "1", "英语")]
    assert file.unlabelled == 1


@pytest.mark.parametrize(
    "labels", ["5|1|3|4|2", "正面|负面|中性|正面|负面", "好评|差评|中评|好评|差评"]
)
def test_a_file_with_no_header_loses_no_row(read, labels):
    assert [row.text for row in read(table(labels, header="")).rows] == TEXTS


def test_reads_a_workbooks_named_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        for name, stars in ("春", 5), ("秋", 1):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["星级", "评论"])
            sheet.write_row(1, 0, [stars, TEXTS[0]])
    assert read_labelled(tmp_path / "a.xlsx", sheet="秋").rows == [Labelled(TEXTS[0], "1")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("评价,内容评分,态度评分\n讲得很好,5,4\n太差了,1,2", "several columns.*--label-column"),
        ("序号,周次,评价\n1,5,讲得很好\n2,1,太差了", "no column of labels"),
        ("评价\n讲得很好\n太差了", "has one column"),
        (table("正面|负面|说不清"), "row 4: the label '说不清'"),
    ],
)
def test_doubt_is_named(read, content, cause):
    with pytest.raises(BadInput, match=cause):
        read(content)


@given(st.text(max_size=6) | st.text("0135.,-+星分★☆/五", max_size=6))
def test_any_cell_is_a_label_a_number_or_nothing(cell):
    written = parse_label(cell)
    assert written is None or written.number is not None or written.label in (*STARS, *SENTIMENTS)
