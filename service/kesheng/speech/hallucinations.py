"""Remove what Whisper writes without having heard it, and keep what someone did say."""

import re
from collections.abc import Callable

from kesheng.speech.writing import CLAUSE_MARKS

# Whisper learned from subtitled videos, and signs off as they do. Each pattern is a whole clause,
# or unmistakable: 字幕太小了, 字幕制作得很好 and 谢谢大家 are things that students say.
_CREDIT = re.compile(
    r"""
      .*amara\.?org.*
    | .*(?:请不吝点赞|明镜与点点|明镜需要您的支持|欢迎订阅明镜|优优独播剧场|yoyo\ television).*
    | (?:中文|本)?字幕\ ?(?:由.{1,20}提供|by.*|志愿者.{0,4}|提供者?)
    | (?:中文|本)?字幕(?:制作人?|组|君|翻译|校对|提供者?)?[：:].*
    """,
    re.VERBOSE | re.IGNORECASE,
)
# A lecturer may really say these.
_SIGN_OFF = re.compile(
    r"""
      (?:作?词|[作编]?曲)：.*
    | (?:谢谢|感谢|多谢)(?:大家|各位|您|你们?)?的?(?:观看|收看)
    | (?:请|欢迎|记得|别忘了).{0,4}(?:订阅|关注)(?:我们?的|本)(?:频道|栏目)[哦喔]?
    | thank(?:s|\ you)(?:\ \w+){0,2}\ for\ watching[.!]?
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Credits that run over several clauses.
_LONG_CREDIT = re.compile(r"请不吝点赞(?:[，、]?(?:订阅|转发|打赏))*|字幕志愿者，\w{2,3}(?=。|$)")
_CLAUSE = re.compile(r"([^，。！？；]+)[，。！？；]*")

# More than three repeats are checked. Digits repeat as they please: 100000.
_LOOP = re.compile(rf"((?![\d零{CLAUSE_MARKS}]).{{1,40}}?)(?:[ {CLAUSE_MARKS}]?\1){{3,}}")
_EMPHASIS_REPEATS = 3
_RUNAWAY_REPEATS = 10
_SAID_TWICE = re.compile(r"(.{9}).*\1")


def remove_credits(text: str, was_said: Callable[[re.Match[str]], bool] = lambda _: False) -> str:
    """Remove subtitle credits, and the sign-offs that `was_said` does not find in the sound."""

    def is_invented(clause: re.Match[str]) -> bool:
        words = clause[1].strip("()（）【】[] ")
        return bool(
            _CREDIT.fullmatch(words) or (_SIGN_OFF.fullmatch(words) and not was_said(clause))
        )

    clauses = _CLAUSE.finditer(_LONG_CREDIT.sub("请不吝点赞", text))
    return "".join(clause[0] for clause in clauses if not is_invented(clause))


def is_runaway(text: str) -> bool:
    """Tell whether something in a text repeats more often than anyone would say it."""
    return any(_repeats(loop) >= _RUNAWAY_REPEATS for loop in _LOOP.finditer(text))


def says_it_twice(text: str) -> bool:
    """Tell whether a long stretch comes again. People do that too, so it is only cause to check."""
    return bool(_SAID_TWICE.search("".join(filter(str.isalnum, text))))


def remove_loops(
    text: str, times_said: Callable[[re.Match[str]], int | None] = lambda _: None
) -> str:
    """Shorten each loop to the number of times that it was said, or else to a likely number.

    A text that is only one runaway syllable was never speech.
    """
    if is_runaway(text) and len(set(filter(str.isalnum, text))) == 1:
        return ""
    return _LOOP.sub(lambda loop: _shorten(loop, times_said(loop)), text)


def _repeats(loop: re.Match[str]) -> int:
    return loop[0].count(loop[1])


def _shorten(loop: re.Match[str], count: int | None) -> str:
    unit = loop[1]
    if count is None:
        return unit * _EMPHASIS_REPEATS if len(unit) <= 2 else unit
    repeats = list(re.finditer(re.escape(unit), loop[0]))
    return loop[0][: repeats[count - 1].end()]
