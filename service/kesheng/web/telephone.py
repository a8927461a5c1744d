"""Telephone numbers in free text, made into links that a tap dials."""

import re

from markupsafe import Markup, escape

_NUMBER = re.compile(
    r"""(?<![\dA-Za-z/=])
    ( \+\d{1,3} (?:[ -]?\d){7,11}
    | 1[3-9]\d (?:[ -]?\d{4}){2}  # a mobile
    | (?:0\d{2,3}|[(（]0\d{2,3}[)）]) [ -]? \d{3,4} [ -]? \d{4}  # with an area code
    | [48]00 (?:[ -]?\d){7}
    | \d{5,8}  # a hotline, or a local number
    | 110 | 119 | 120
    )(?![\dA-Za-z@]|\ ?[室号房])""",
    re.VERBOSE,
)


def dialable(text: str) -> Markup:
    return Markup(_NUMBER.sub(_link, str(escape(text))))


def _link(number: re.Match[str]) -> str:
    plus = "+" if number[0].startswith("+") else ""
    digits = "".join(str(int(digit)) for digit in re.findall(r"\d", number[0]))  # also full-width
    return f'<a href="tel:{plus}{digits}">{number[0]}</a>'
