"""Pages are in Chinese, or in English by a switch. The code's English is the key to both."""

import re
from functools import cache
from importlib.resources import files
from urllib.parse import urlencode

from babel.messages.pofile import read_po
from flask import Flask, Response, request
from pydantic import BaseModel

LANGUAGES = ("zh", "en")
COOKIE = "kesheng_language"
COOKIE_LIFETIME_S = 365 * 86400
MAX_MESSAGE_CHARACTERS = 400


def install(app: Flask) -> None:
    app.jinja_env.add_extension("jinja2.ext.i18n")
    app.jinja_env.policies["ext.i18n.trimmed"] = True
    app.jinja_env.install_gettext_callables(_, None, newstyle=True)  # type: ignore[attr-defined]
    app.jinja_env.globals.update(language=language, switch_language_url=_switch_url)
    app.after_request(_remember_choice)


def language() -> str:
    choices = request.args.get("lang"), request.cookies.get(COOKIE)
    return next((choice for choice in choices if choice in LANGUAGES), LANGUAGES[0])


def _(english: str) -> str:
    return chinese().get(english, english) if language() == "zh" else english


def in_language(document: BaseModel, field: str) -> str:
    return str(getattr(document, field if language() == "zh" else f"{field}_en"))


def message_in_chinese(message: str) -> str:
    """The core words its errors in English, values and all. errors.po has {} for each value."""
    for pattern, translation in _message_patterns():
        if match := pattern.fullmatch(message[:MAX_MESSAGE_CHARACTERS]):
            return translation.format(*map(message_in_chinese, match.groups()))
    return message


@cache
def chinese() -> dict[str, str]:
    translations: dict[str, str] = {}
    for catalogue in files("kesheng.web").joinpath("translations").iterdir():
        with catalogue.open("rb") as file:
            translations |= {str(each.id): str(each.string) for each in read_po(file) if each.id}
    return translations


@cache
def _message_patterns() -> list[tuple[re.Pattern[str], str]]:
    return [
        (re.compile("(.+?)".join(map(re.escape, english.split("{}")))), translation)
        for english, translation in chinese().items()
        if english.endswith((".", "{}"))
    ]


def _switch_url() -> str:
    other = next(each for each in LANGUAGES if each != language())
    return "?" + urlencode(request.args.to_dict() | {"lang": other})


def _remember_choice(response: Response) -> Response:
    if request.args.get("lang") in LANGUAGES:
        response.set_cookie(
            COOKIE, language(), max_age=COOKIE_LIFETIME_S, samesite="Lax", secure=request.is_secure
        )
    return response
