"""The text of a file that Excel, Notepad or an exporter saved, in whatever encoding it chose."""

import re

import chardet

from kesheng.errors import BadInput, Message

_ENCODINGS = ["utf-8", "utf-8-sig", "gb18030", "big5", "utf-16", "cp1252"]
# The second byte of a Chinese character can be an ASCII letter, and in GB18030 a digit.
_WORD = re.compile(rb"[\x80-\xff]+(?:[0-9][\x81-\xfe][0-9]|[@-~]*)")
_WHOLE, _CUT = rb"(?:[\xe0-\xef][\x80-\xbf]{2})", rb"[\xe0-\xef][\x80-\xbf]?"
# A lone first byte does not count, because that is how Windows-1252 writes é.
_CUT_UTF8_WORD = re.compile(rb"(?=..?[\x80-\xbf])%b*%b%b*[@-~]*" % (_WHOLE, _CUT, _WHOLE))
_PLAIN_CHINESE = re.compile(r"[\0-\x7f·—-…\u3000-\u3011\u4e00-\u9fff\uff01-\uff5e]*")
_CONTROL_BYTE = re.compile(rb"[\0-\x08\x0e-\x19\x1c-\x1f]")
_THIS_FILE = Message.of("This file")
# Damaged GBK and Big5 can pass for Windows-1252, with no � at all: 老师 becomes ÀÏÊ¦.
_GARBLED = re.compile(r"[^\0-\x7f]{3,}|[¤-×][^\0-\x7f]")
_LONGEST_CUT_CHARACTER = 3  # bytes of UTF-8, which may be all that is not ASCII in an English file


def encoding_of(saved: bytes) -> str | None:
    """Name the encoding of these bytes, or return None if they are not text."""
    sample = _sample_of(saved)
    return chardet.detect(
        sample, max_bytes=len(sample) or 1, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
    )["encoding"]


def decode_text(saved: bytes, path: object = _THIS_FILE) -> str:
    """Return a file's text, with � for a cut character. Errors call the file `path`.

    Raises `BadInput` for binary data, when most of what is not ASCII comes out unreadable, and
    when a doubtful reading would replace good GBK.
    """
    encoding = encoding_of(saved)
    if encoding is None:
        raise BadInput("{path} holds binary data, not text.", path=path)
    text = saved.decode(encoding, errors="replace").removeprefix("\ufeff")
    unreadable = text.count("\ufffd")
    if encoding == "Windows-1252":
        unreadable += sum(map(len, _GARBLED.findall(text)))
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    if unreadable > max(beyond_ascii / 2, _LONGEST_CUT_CHARACTER):
        raise BadInput(
            "{path} is mostly unreadable: it is damaged, as by a character cut in half, or its "
            "encoding is not UTF-8, GBK or Big5. Export it again as UTF-8 or .xlsx.",
            path=path,
        )
    # On a few names in GBK, chardet is as sure of a wrong answer as of a right one.
    is_doubtful = not encoding.lower().startswith(("utf", "gb")) or 2 * unreadable >= beyond_ascii
    if (
        beyond_ascii
        and is_doubtful
        and _PLAIN_CHINESE.fullmatch(saved.decode("gbk", errors="replace"))
    ):
        raise BadInput(
            "{path} has too few characters beyond ASCII to tell its encoding. "
            "Export it again as UTF-8 or .xlsx.",
            path=path,
        )
    return text


def _sample_of(saved: bytes) -> bytes:
    """Return each word that is not ASCII once, leaving out those with a cut UTF-8 character.

    Rows of numbers and repeated answers mislead chardet's statistics, and a single cut character
    makes it rule out UTF-8.
    """
    if saved.isascii() or _CONTROL_BYTE.search(saved):  # the sign of UTF-16 or binary data
        return saved
    words = dict.fromkeys(word[0] for word in _WORD.finditer(saved))
    return b"".join(word + b" " for word in words if not _CUT_UTF8_WORD.fullmatch(word))
