"""The text of a file that Excel, Notepad or an exporter saved, in whatever encoding it chose."""

import re

import chardet

from kesheng.errors import BadInput, Message

_ENCODINGS = ["utf-8", "utf-8-sig", "gb18030", "big5", "utf-16", "cp1252"]
_THIS_FILE = Message.of("This file")
# Damaged GBK and Big5 can pass for Windows-1252, with no � at all: 老师 becomes ÀÏÊ¦.
_GARBLED = re.compile(r"[^\0-\x7f]{3,}|[¤-×][^\0-\x7f]")
_LONGEST_CUT_CHARACTER = 3  # bytes of UTF-8, which may be all that is not ASCII in an English file


def encoding_of(saved: bytes) -> str | None:
    """Name the encoding of these bytes, or return None if they are not text."""
    return chardet.detect(
        saved, max_bytes=len(saved) or 1, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
    )["encoding"]


def decode_text(saved: bytes, path: object = _THIS_FILE) -> str:
    """Return a file's text, with � for a cut character. Errors call the file `path`.

    Raises `BadInput` for binary data, and when most of what is not ASCII comes out unreadable.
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
    return text
