"""Read a comment with a trained model."""

import hashlib
import json
from functools import cache
from pathlib import Path

import jieba
import numpy as np

from kesheng.opinion.comment import Comment, Evidence, sentiment_of

BUNDLED = Path(__file__).with_name("bundled")


class OpinionReader:
    def __init__(self, folder: Path) -> None:
        words = json.loads((folder / "model.json").read_text(encoding="utf-8"))["features"]
        odds = np.load(folder / "model.npz")["log_odds"]
        self._log_odds: dict[str, float] = dict(zip(words, odds.tolist(), strict=True))
        self.version = hashlib.sha256(odds.tobytes()).hexdigest()[:12]
        self._jieba = jieba.Tokenizer()
        self._jieba.FREQ, self._jieba.total = self._jieba.gen_pfdict(self._jieba.get_dict_file())
        self._jieba.initialized = True

    def read(self, text: str) -> Comment:
        evidence = tuple(
            Evidence(text=word, start=start, end=end, weight=self._log_odds[word])
            for word, start, end in self._jieba.tokenize(text, HMM=False)
            if word in self._log_odds
        )
        polarity = float(np.tanh(sum(word.weight for word in evidence) / 2))
        sentiment = sentiment_of(praises=polarity > 0.2, complains=polarity < -0.2)
        return Comment(
            text=text,
            sentiment=sentiment,
            polarity=polarity,
            confidence=(1 + abs(polarity)) / 2,
            aspects=(),
            evidence=evidence,
            teaching=sentiment,
        )


@cache
def bundled_reader() -> OpinionReader:
    return OpinionReader(BUNDLED)
