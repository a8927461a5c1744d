import os
import subprocess
import sys
from collections import Counter

import jieba
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kesheng.text.lexicon import FORMULAS, ROLES, WORDS
from kesheng.text.normalize import normalize
from kesheng.text.words import shared_segmenter


def cut(text):
    return shared_segmenter().cut(text)


def test_spellings_are_folded():
    assert normalize("老師照著ＰＰＴ唸，\u200b") == "老师照着ppt念, "


@given(st.text() | st.text("老师讲得不太清楚棒了，aİ…㎏ 👍"))
def test_words_cover_the_text_at_their_offsets(text):
    plain = normalize(text)
    words = cut(plain)
    assert len(plain) == len(text)
    assert "".join(word.text for word in words) == plain
    assert all(plain[word.start : word.end] == word.text for word in words)


@pytest.mark.parametrize("words", ["太 棒 了", "思路 清晰", "太 慢", "听不懂", "knowledge"])
def test_words_with_a_role_stand_alone(words):
    assert [word.text for word in cut(words.replace(" ", ""))] == words.split()


def test_the_cutting_is_jiebas():
    stock = jieba.Tokenizer()
    stock.FREQ, stock.total = stock.gen_pfdict(stock.get_dict_file())
    stock.initialized = True
    text = "南京市长江大桥的研究生命题，用python3写b超报告"
    assert [word.text for word in cut(text)] == stock.lcut(text, HMM=False)


def test_each_lexicon_word_has_one_role_and_the_folded_spelling():
    listed = Counter(word for words in WORDS.values() for word in words)
    assert [word for word, count in listed.items() if count > 1] == []
    assert [word for word in [*ROLES, *FORMULAS] if normalize(word) != word] == []


def test_loading_is_quiet_and_leaves_no_cache(tmp_path):
    script = "from kesheng.text.words import Segmenter; Segmenter().cut('你好')"
    environment = os.environ | {"TMPDIR": str(tmp_path), "TEMP": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")
    assert list(tmp_path.iterdir()) == []
