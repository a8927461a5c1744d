"""The text of a file that Excel, Notepad or an exporter saved, in whatever encoding it chose."""

import codecs
import re
from contextlib import suppress

_SAMPLE_BYTES = 1_000_000
_DAMAGE = "\ufffd"
# Of three bytes or more in UTF-8, which other encodings seldom spell by chance.
_LONG_CHARACTER = re.compile(f"[^\0-\u07ff{_DAMAGE}]")
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")


def decode_text(saved: bytes) -> str:
    """A damaged character, as when an export cuts a field short, costs only itself."""
    if saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return saved.decode("utf-16", errors="replace")
    with suppress(UnicodeDecodeError):
        return saved.decode("utf-8-sig")
    return saved.decode(_encoding_of(saved), errors="replace").removeprefix("\ufeff")


def _encoding_of(saved: bytes) -> str:
    """Of what is not flawless UTF-8."""
    start = next(_HIGH_BYTES.finditer(saved)).start()
    sample = saved[start : start + _SAMPLE_BYTES]
    as_utf8 = sample.decode("utf-8", errors="replace")
    if len(_LONG_CHARACTER.findall(as_utf8)) > as_utf8.count(_DAMAGE):
        return "utf-8"
    # A Chinese character is nearly always two high bytes, where é and ’ are one.
    is_western = all(len(run) == 1 for run in _HIGH_BYTES.findall(sample))
    return "cp1252" if is_western and _DAMAGE in sample.decode("gb18030", "replace") else "gb18030"
