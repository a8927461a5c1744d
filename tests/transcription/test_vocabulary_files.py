import pytest

from kesheng.errors import BadInput
from kesheng.tables.writing import workbook_bytes
from kesheng.transcription.vocabulary import read_vocabulary_file

TERMS = ("熵增", "焓变", "吉布斯自由能")


@pytest.mark.parametrize(
    "content",
    [
        *("\r\n".join(TERMS).encode(code) for code in ("utf-8-sig", "gbk", "utf-16")),
        workbook_bytes({"词": [[term] for term in TERMS]}),
        workbook_bytes({"词": [[number, term] for number, term in enumerate(TERMS, 1)]}),
    ],
    ids=["bom", "gbk", "utf-16", "workbook", "numbered workbook"],
)
def test_terms_are_read_as_they_were_saved(tmp_path, content):
    (tmp_path / "术语").write_bytes(content)
    assert read_vocabulary_file(tmp_path / "术语") == TERMS


@pytest.mark.parametrize(("first", "kept"), [("序号,术语", ()), ("课程内容", ("课程内容",))])
def test_a_heading_is_no_term_and_a_term_is_no_heading(tmp_path, first, kept):
    (tmp_path / "术语.txt").write_text("\n".join([first, *TERMS]), "utf-8")
    assert read_vocabulary_file(tmp_path / "术语.txt") == (*kept, *TERMS)


def test_a_list_with_no_terms_names_its_file(tmp_path):
    (tmp_path / "术语.txt").write_text("1\n2\n", "utf-8")
    with pytest.raises(BadInput, match=r"术语\.txt holds no term"):
        read_vocabulary_file(tmp_path / "术语.txt")
