import zipfile
from collections import defaultdict

import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kesheng import samples
from kesheng.classroom.comment_files import WrittenComment, comments_in, holds_text, read_comments
from kesheng.errors import Ambiguous, BadInput
from kesheng.tables.account import Use

COMMENTS = ["没有意见", "讲得很好，例子多", "太快了"]


@pytest.fixture
def save(tmp_path):
    def save(content, name="comments.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
        return path

    return save


def texts(path, **options):
    return [comment.text for comment in read_comments(path, **options)]


def table(header, *rows):
    """Each row's {} becomes the next of COMMENTS."""
    return "\n".join([header, *map(str.format, rows, COMMENTS)])


@pytest.mark.parametrize("name", ["comments.txt", "comments.csv", "comments"])
@pytest.mark.parametrize(
    "lines",
    [
        ["讲得好,就是太快", "内容多,听不懂", "很好,很喜欢"],
        ["老师,你讲得很好", "作业少一点,谢谢"],
        ["很好,讲得清楚", "很好,例子也多", "不错"],
        ["受益匪浅", "建议", "作业太多;讲得太快"],
        ["建议：多举例", "评价很高", "备注：没有"],
        ["请问老师对考试有什么建议", "谢谢您的建议"],
        ['"水课"一门', '"太快了', "不错"],
        ["666", "讲得很好"],
        ["好"],
    ],
)
def test_a_line_is_one_comment_commas_and_all(save, name, lines):
    assert texts(save("\n".join(lines), name)) == lines


@pytest.mark.parametrize("name", ["comments.txt", "comments.csv"])
@pytest.mark.parametrize(
    "header",
    ["", "评价", "Comments", "学生意见与建议", "评教汇总表\n评论内容", "8、您对本课程有什么建议？"],
)
def test_a_single_column_loses_no_comment_and_counts_no_header(save, name, header):
    assert texts(save(table(header, "{}", "{}", "{}"), name)) == COMMENTS


@pytest.mark.parametrize("name", ["comments.txt", "comments.csv"])
def test_a_single_column_keeps_unquoted_commas_under_its_header(save, name):
    lines = ["讲得好,就是太快", "内容多,听不懂", "很好,很喜欢"]
    assert texts(save("\n".join(["评价", *lines]), name)) == lines


def test_a_single_column_from_excel_is_unquoted(save):
    assert texts(save('"很好,很清楚"\r\n"第一点\n第二点"\r\n')) == ["很好,很清楚", "第一点\n第二点"]


def test_two_stray_quotes_swallow_no_line_of_a_text_file(save):
    lines = ['"很好', "不错", '太快了"']
    assert texts(save("\n".join(lines), "comments.txt")) == lines


def test_a_tab_separated_text_file_is_a_table(save):
    saved = table("姓名\t评价", "张三\t{}", "李四\t{}", "王五\t{}").encode("utf-16")
    assert texts(save(saved, "comments.txt")) == COMMENTS


@pytest.mark.parametrize(
    "content",
    [
        table("评价人,评价时间,评价", "张三,2026-09-13,{}", "李四,9月14日,{}", "王五,昨天,{}"),
        table("总体评价,想说的话", "很好,{}", "非常满意,{}", "一般,{}"),
        table("课程名称,说点什么", "不一样的数学，好玩,{}", "很好懂的物理,{}", "了解中国,{}"),
        table("Review ID,Text,教师回复", "a,{},谢谢", "b,{},好的", "c,{},知道了"),
        table("", "张三,{}", "李四,{}", "王五,{}"),
        table("", "欧阳静,{}", "李四,{}", "阿依古丽,{}"),
        table("", "{},5", "{},5", "{},2"),
        table("", "001,马克思主义基本原理概论,{}", "002,高等数学,{}", "003,大学英语,{}"),
    ],
)
def test_the_comment_column_is_found(save, content):
    assert texts(save(content)) == COMMENTS


def test_a_survey_export_gives_its_open_answers_without_placeholders(save):
    header = (
        "序号,提交答卷时间,所用时间,来源,来源详情,来自IP,1、您的姓名：,"
        "2、请评价：—老师讲得很清楚,2、作业不多,3、您对课程进度的评价,4、您的意见和建议"
    )
    paces = ["太快了", "刚刚好"] * 3
    answers = [*COMMENTS, "(空)", "(跳过)", ""]
    rows = [
        f"{number},2026/9/13 10:0{number}:00,10秒,微信,N/A,"
        f"192.0.2.1(北京-北京),张三,同意,很满意,{pace},{answer}"
        for number, (pace, answer) in enumerate(zip(paces, answers, strict=True), 1)
    ]
    assert texts(save("\n".join([header, *rows]).encode("gbk"))) == COMMENTS


def votes(path, **options):
    """Give each respondent's comments, with the first letter of what their question asks for."""
    said = defaultdict(list)
    for comment in read_comments(path, **options):
        said[comment.respondent].append(comment.text + (comment.asks or "")[:1])
    return " ".join("+".join(each) for each in said.values())


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("学号,评价,建议|1,很好懂,多举例|2,太快了,|3,,慢一点", "很好懂+多举例s 太快了 慢一点s"),
        ("优点,评分,不足|板书,5,语速|例子,4,作业", "板书p+语速f 例子p+作业f"),
        ("No,What did you like best?,What could be improved?|1,labs,pace", "labsp+pacef"),
        ("课程,评价,,|数学,讲得很好,太快了,好|物理,听不懂,,", "讲得很好+太快了+好 听不懂"),
        ("序号,不足,,评分|1,板书,语速,3|2,作业,,4", "板书f+语速f 作业f"),
        ("评价,随便写写,年级|讲得很好,作业太多了,大一|太快了,希望多举例,大二",
         "讲得很好+作业太多了 太快了+希望多举例"),
        ("张三,讲得很好,就是太快了|李四,听不懂啊,|王五,很有意思,",
         "讲得很好+就是太快了 听不懂啊 很有意思"),
        ("评价,教师反馈,,处理意见|太快了,谢谢，会改的,下次慢点吧,已转告了|很好懂,谢谢你,,不用处理",
         "太快了 很好懂"),
        ("你最喜欢什么？,板书|,例子|你最不满意的是什么？,语速", "板书p 例子p 语速f"),
        ("类别,内容|优点,板书|不足,语速|优点,例子|不足,作业", "板书p 语速f 例子p 作业f"),
        ("你最喜欢什么？|板书|例子|你认为哪里需要改进？|语速", "板书p 例子p 语速f"),
        ("学号,教师,题目,回答|1,甲,优点,板书|1,甲,总体评分,5|1,甲,不足,语速|1,乙,优点,例子|2,甲,优点,答疑",
         "板书p+语速f 例子p 答疑p"),
        ("最需要改进的地方|板书|语速", "板书f 语速f"),
        ("没有需要改进的地方|能不能改进板书？", "没有需要改进的地方 能不能改进板书？"),
        ("学号,回答,问题|1,板书,你最喜欢什么？|1,语速,哪里需要改进？", "板书p+语速f"),
        ("学号,评价|1,太快了|1,很好懂", "太快了 很好懂"),
        ("问题,建议|考试考什么？,多举例|作业交到哪？,慢一点",
         "考试考什么？+多举例s 作业交到哪？+慢一点s"),
        ("总体,评价|满意,讲得很好|满意,很好懂|不满意,太快了", "讲得很好 很好懂 太快了"),
    ],
)  # fmt: skip
def test_every_open_question_is_read_and_a_respondent_has_one_vote(save, content, expected):
    assert votes(save(content.replace("|", "\n"))) == expected


def test_the_account_tells_of_prose_that_is_left_out_and_a_use_can_be_changed(save):
    path = save("评价,建议,教师回复\n太快了,板书,谢谢，会改的\n很好懂,语速,")
    with path.open("rb") as file:
        comments, account = comments_in(file, path, uses={"2": Use.LIKED})
    assert [each.use for each in account.columns] == [Use.COMMENTS, Use.LIKED, Use.LEFT_OUT]
    assert [each.asks for each in comments] == [None, "praise"] * 2
    assert list(map(str, account.notes)) == [
        "Column 3 “教师回复” is left out. Its cells of prose: 1."
    ]
    assert votes(path, column="建议") == "板书s 语速s"
    assert votes(path, column=["1", "教师回复"]) == "太快了+谢谢，会改的 很好懂"


def test_with_no_header_two_columns_of_prose_need_a_choice(save):
    with pytest.raises(Ambiguous, match="--column: 2 '讲得很好', 3 '谢谢你了'"):
        read_comments(save("张三,讲得很好,谢谢你了\n李四,太快了,会改的啊"))


@pytest.mark.parametrize(
    "content", ["姓名,评价,评分\n张三,优秀,5\n李四,很好,4\n", "课程名称\n高等数学\n大学英语\n"]
)
def test_names_titles_and_ratings_are_never_taken_for_comments(save, content):
    with pytest.raises(BadInput, match="no column of comments"):
        read_comments(save(content))


def test_merged_groups_fill_down_and_a_merged_comment_counts_once(tmp_path):
    path = tmp_path / "comments.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["教师", "评价", "评分"])
        sheet.merge_range("A2:A4", "王芳")
        sheet.merge_range("B2:B3", "讲得很好")
        sheet.write_column("B4", ["太快了", "不错"])
        sheet.write_column("C2", [5, 4, 2, 4])
    assert read_comments(path, group_by="教师") == [
        WrittenComment("讲得很好", "王芳"),
        WrittenComment("太快了", "王芳"),
        WrittenComment("不错", None),
    ]


@pytest.mark.parametrize("content", ["评价\n", "学号,评价\n", "评价\n(空)\n"])
def test_a_file_without_comments_says_so(save, content):
    with pytest.raises(BadInput, match="holds no comments"):
        read_comments(save(content))


def test_content_and_not_the_name_tells_text_from_audio(save):
    assert holds_text(save("讲得很好".encode("gbk"), "comment.wav"))
    assert not holds_text(save(bytes(range(256)), "comments.txt"))
    for clip in samples.clips():
        assert not holds_text(save(clip.path.read_bytes(), "comments.txt"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7\n", "a PDF"),
        (b"\x89PNG\r\n\x1a\n\0\0", "an image"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "an image"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "password.*Word"),
        (b"<html><body>1", "a web page"),
    ],
    ids=["pdf", "png", "jpeg", "doc", "html"],
)
def test_other_documents_are_named_for_what_they_are(save, content, cause):
    path = save(content)
    assert holds_text(path)
    with pytest.raises(BadInput, match=cause):
        read_comments(path)


@pytest.mark.parametrize(("part", "cause"), [("word/document.xml", "Word"), ("a.csv", "Unpack")])
def test_a_zip_that_is_no_workbook_is_named_for_what_it_is(tmp_path, part, cause):
    with zipfile.ZipFile(tmp_path / "comments.xlsx", "w") as archive:
        archive.writestr(part, "")
    with pytest.raises(BadInput, match=cause):
        read_comments(tmp_path / "comments.xlsx")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(
    st.lists(st.text('老师很快5a ,;，"', max_size=10).map("{}课".format), min_size=1, max_size=8),
    st.sampled_from(["\n", "\r\n", "\r", "\n \n", "\u2028"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_text_file_gives_back_its_lines(save, lines, newline, encoding):
    path = save(newline.join(lines).encode(encoding), "comments.txt")
    assert texts(path) == [line.strip() for line in lines]


@pytest.mark.parametrize(
    ("lines", "asked", "votes"),
    [
        ("第5题：您认为哪些方面需要改进？ 序号,答案文本 1,板书 2,语速", ["faults"] * 2, 2),
        ("意见和建议汇总表 序号,答案文本 1,板书 2,语速", [None] * 2, 2),
        ("座谈会学生反馈 一、课程的优点 板书 二、存在的问题 语速", ["praise", "faults"], 2),
        ("学生评教意见汇总 讲得很好 多画图表", [None] * 2, 2),
        ("多画图表 讲得很好", [None] * 2, 2),
        (
            "课程：高数,教师：王明 序号,意见 1,讲得很好 课程：物理,教师：李华 序号,意见 1,太快了",
            [None] * 2,
            2,
        ),
        ("需要改进的方面 板书 语速 以上共2条", ["faults"] * 2, 2),
        ("序号,意见,序号,意见 1,讲得很好,3,太快了 2,听不懂,4,很有趣", [None] * 4, 4),
        (
            "学生信息,,开放问题, 班级,学号,值得肯定之处,有待改进之处 1班,0001,讲得很好,太快了",
            ["praise", "faults"],
            1,
        ),
    ],
)
def test_a_hand_made_sheet_gives_each_answer_its_question_and_vote(save, lines, asked, votes):
    comments = read_comments(save(lines.replace(" ", "\n")))
    assert [each.asks for each in comments] == asked
    assert len({each.respondent for each in comments}) == votes


def test_rows_under_one_merged_student_share_a_vote(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "merged.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column("A1", ["姓名", "", "", "李四"])
        sheet.merge_range("A2:A3", "张三")
        sheet.write_column("B1", ["评价", *COMMENTS])
    assert [each.respondent for each in read_comments(path)] == [0, 0, 1]


@pytest.mark.parametrize(
    "content",
    [
        "问题,学生1,学生2,学生3\n你最喜欢什么？,板书,例子很多,讨论\n你有什么建议？,慢一点,少点作业,无",
        "姓名,张三,李四,王五\n评分,5,4,3\n评价,讲得很好,太快了,不错",
        "最满意的地方,板书,案例,讨论\n最不满意的地方,语速,作业量,",
    ],
)
def test_a_column_for_each_student_is_refused_with_the_cause(save, content):
    with pytest.raises(BadInput, match="a column for each student"):
        read_comments(save(content))


@pytest.mark.parametrize(
    "content",
    [
        "一、课程的优点,\n,板书\n,案例\n二、需要改进的地方,\n,语速\n,作业量",
        "年级,第9题,第10题\n,最满意的方面,做得不到位的地方\n大一,板书,语速\n大二,案例,作业量",
        "ID,Keep doing,What needs more work?\n1,板书,语速\n2,案例,作业量",
    ],
)
def test_questions_are_found_above_indented_answers_and_under_their_numbers(save, content):
    asked = {each.text: each.asks for each in read_comments(save(content))}
    assert asked == {"板书": "praise", "案例": "praise", "语速": "faults", "作业量": "faults"}


def test_a_stray_mark_far_from_the_comments_is_none_of_them(save):
    assert texts(save(table("序号,评价", "1,{}", "2,{}", "3,{}" + "," * 40 + "`"))) == COMMENTS
