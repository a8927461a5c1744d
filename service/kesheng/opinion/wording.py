"""Compare answers by their telling characters, and by how neighbouring ones sound."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from math import log

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import normalize as unit_rows

from kesheng.text.normalize import normalize
from kesheng.text.sounds import rough_sound
from kesheng.text.words import shared_segmenter

# A word tells more the rarer it is in general text, between these two shares of all words.
COMMON_SHARE, RARE_SHARE = 1 / 150, 1 / 100_000
MIN_TELLING = 0.1
UNSHARED_WEIGHT = 0.4

# Students put these round any point at all.
_FILLER = re.compile(
    "[没不]有?太?(?:怎么)?[听看搞弄想]?(?:懂|明白|理解|清楚)|[听看搞]不太?(?:懂|明白)|[分搞]不清楚?"
    "|没有?跟上|不太?(?:知道|会)|是?(?:什么|啥)意思|为什么|为啥|什么时候|怎么|什么|再讲一[遍下]|区别|到底"
    "|老师|我们|觉得|感觉|希望|建议|能不能|可以|就是|[那这](?:部分|一?[个块里种步])|一[下些点]|有点|特别"
    r"|[的了吗呢吧啊呀嗯呃很是我请都就还和]|\W"
)
_UNIT = re.compile(r"[a-z]+|\d+|\S")


def wording_vectors(question: str, plains: Sequence[str]) -> csr_array:
    """Return a unit row for each normalised text. What few of the texts share counts for most."""
    # Answers echo their question, whatever they go on to say.
    echoes = {word.text for word in shared_segmenter().cut(normalize(question)) if word.text[1:]}
    rows = [
        dict(sorted(_terms(plain or "?", echoes), key=lambda each: each[1])) for plain in plains
    ]
    vectors = csr_array(DictVectorizer().fit_transform(rows))
    texts_with = np.bincount(vectors.indices)
    weights = np.log1p(len(plains) / texts_with) * np.where(texts_with > 1, 1, UNSHARED_WEIGHT)
    return csr_array(unit_rows(csr_array(vectors * weights)))


def _terms(plain: str, echoes: Container[str]) -> Iterator[tuple[str, float]]:
    words = shared_segmenter().cut(plain)
    by_word = [MIN_TELLING if word.text in echoes else _telling(word.text) for word in words]
    telling = np.repeat(by_word, [len(word.text) for word in words])
    content = _FILLER.sub(lambda filler: " " * len(filler[0]), plain)
    units = list(_UNIT.finditer(content if content.strip() else plain))
    for unit in units:
        yield unit[0], telling[unit.start()] * _telling(unit[0])
    for first, second in pairwise(units):
        if first.end() == second.start():  # 换元 and a misheard 还原 are one term
            sound = " ".join(rough_sound(first[0] + second[0]))
            yield sound, (telling[first.start()] + telling[second.start()]) / 2


def _telling(word: str) -> float:
    share = max(shared_segmenter().chance(word), RARE_SHARE)
    return max(log(COMMON_SHARE / share) / log(COMMON_SHARE / RARE_SHARE), MIN_TELLING)
