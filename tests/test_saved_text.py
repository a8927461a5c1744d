import random
from contextlib import suppress

import pytest

from kesheng.errors import BadInput
from kesheng.saved_text import decode_text, encoding_of

SURNAMES = "王李张刘陈杨黄赵彭熊薛贺肖韦梁陆滕濮"
GIVEN_NAMES = "伟芳娜敏静丽磊婷鑫璐瑶涵梓轩昊瑾雯喆堃玥珺旻昇"
COMMENTS = ["讲得很好，例子多", "太快了", "受益匪浅", "作业太多了", "PPT字太小", "听不懂"]


def numbers_under(header, row_count):
    draw = random.Random(row_count)
    rows = [",".join(str(draw.randint(1, 99)) for _ in header.split(",")) for _ in range(row_count)]
    return "\r\n".join([header, *rows, ""])


def names(draw, count):
    given = ("".join(draw.choices(GIVEN_NAMES, k=draw.randint(1, 2))) for _ in range(count))
    return "".join(f"{draw.choice(SURNAMES)}{each}\n" for each in given)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("header", ["教师,Q1,Q2", "学号,成绩", "序号,总分", "评分"])
def test_a_short_header_is_read_above_any_number_of_rows(header, encoding):
    for row_count in [0, 1, 30, 300, 1000, 5000]:
        text = numbers_under(header, row_count)
        assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "text",
    [
        "id,sex\n" + "1,男\n2,女\n" * 200,
        "1,4,good\n" * 40_000 + "2,5,讲得很好\n",
        numbers_under("教师,Q1,Q2", 300) + "\x1a",
        "姓名,评价\n刘䶮,讲得很好😀\n",
    ],
    ids=["repeated answers", "late Chinese", "end-of-file mark", "four-byte characters"],
)
def test_sparse_gb18030_is_read(text):
    assert decode_text(text.encode("gb18030")) == text


@pytest.mark.parametrize("count", [30, 300, 5000])
def test_a_gbk_list_of_names_is_read(count):
    text = names(random.Random(count), count)
    assert decode_text(text.encode("gbk")) == text


def test_a_few_gbk_names_are_read_or_refused_and_never_garbled():
    draw = random.Random(0)
    texts = [names(draw, draw.randint(2, 5)) for _ in range(300)]
    read = {}
    for text in texts:
        with suppress(BadInput):
            read[text] = decode_text(text.encode("gbk"))
    assert list(read.values()) == list(read)
    assert len(read) >= 225  # rare characters abound here, so a quarter are refused


@pytest.mark.parametrize("text", ["熊瑾\n", "张旻\n", "玥\n"])
def test_gbk_that_chardet_takes_for_something_else_is_refused_by_name(text):
    with pytest.raises(BadInput, match=r"names\.txt has too few characters"):
        decode_text(text.encode("gbk"), "names.txt")


@pytest.mark.parametrize("kept_bytes", [1, 2])
@pytest.mark.parametrize("row_count", [1, 2, 3, 10, 300])
def test_a_cut_utf8_character_costs_only_itself(row_count, kept_bytes):
    draw = random.Random(row_count)
    for _ in range(20):
        rows = [f"{number},{draw.choice(COMMENTS)}\n".encode() for number in range(row_count)]
        cut = draw.randrange(row_count)
        rows[cut] = rows[cut][: kept_bytes - 4] + b"\n"
        saved = b"".join(rows)
        assert decode_text(saved) == saved.decode(errors="replace")


@pytest.mark.parametrize("text", ["", "a,b\n1,2\n", "Tom,£5\n", "José\n", "Zoë,it’s “fine”\n"])
def test_ascii_and_western_text_are_read(text):
    assert decode_text(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    "saved", [bytes(99), bytes(range(1, 256)), random.Random(0).randbytes(999)]
)
def test_binary_data_has_no_encoding(saved):
    assert encoding_of(saved) is None
