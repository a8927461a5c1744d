import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.errors import BadInput, TooLarge
from kesheng.text.glossary import MAX_HOTWORDS, parse_hotwords, shipped_hotwords

TERMS = ("熵增", "吉布斯自由能", "Visual Studio", "5G网络")


@pytest.mark.parametrize(
    "text",
    [
        "熵增\n吉布斯自由能\nVisual Studio\n5G网络\n",
        "\ufeff熵增\r\n\r\n吉布斯自由能 \r\n Visual  Studio\r\n５Ｇ网络\r\n熵增",
        "熵增、吉布斯自由能，Visual Studio；5G网络。",
        "熵增\u3000吉布斯自由能\tVisual Studio,5G网络",
        "# 第一章\n1. 熵增\n2、吉布斯自由能\n（3）Visual Studio\n- 5G网络",
        '"熵增","《吉布斯自由能》"\n"Visual Studio","5G网络"',
        "熵增 20\n吉布斯自由能 :2.5\nVisual Studio\t3\n5G网络\n秩",
    ],
)
def test_a_list_is_read_however_it_was_typed(text):
    assert parse_hotwords(text) == TERMS


@given(st.text('熵增ab1 .,、\n#"(）'))
def test_a_saved_list_reads_back_with_no_new_term(text):
    try:
        terms = parse_hotwords(text)
    except BadInput:
        return
    assert all(len(term) > 1 and term == term.strip() for term in terms)
    assert len(parse_hotwords("\n".join(terms))) <= len(terms)


def test_prose_and_whole_dictionaries_are_refused():
    with pytest.raises(BadInput, match="one term on each line"):
        parse_hotwords("熵是系统混乱程度的量度" * 3)
    with pytest.raises(TooLarge, match="5000"):
        parse_hotwords("\n".join(f"词{number}号" for number in range(MAX_HOTWORDS + 1)))


def test_the_shipped_list_has_classroom_and_political_terms():
    assert {"课件", "板书", "思政课", "马克思主义"} <= set(shipped_hotwords())
