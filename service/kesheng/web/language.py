"""Pages are in Chinese, or in English by a switch. The code's English is the key to both."""

from urllib.parse import urlencode

from flask import Flask, Response, request
from pydantic import BaseModel

from kesheng.chinese import in_chinese
from kesheng.errors import Message

LANGUAGES = ("zh", "en")
COOKIE = "kesheng_language"
COOKIE_LIFETIME_S = 365 * 86400


def install(app: Flask) -> None:
    app.jinja_env.add_extension("jinja2.ext.i18n")
    app.jinja_env.policies["ext.i18n.trimmed"] = True
    app.jinja_env.install_gettext_callables(_, None, newstyle=True)  # type: ignore[attr-defined]
    app.jinja_env.globals.update(language=language, switch_language_url=_switch_url)
    app.add_template_filter(translated)
    app.after_request(_remember_choice)


def language() -> str:
    choices = request.args.get("lang"), request.cookies.get(COOKIE)
    return next((choice for choice in choices if choice in LANGUAGES), LANGUAGES[0])


def _(english: str) -> str:
    return in_chinese(english) if language() == "zh" else english


def translated(message: Message) -> str:
    """Word an error or a stored failure in the page's language."""
    return message.translated(_)


def in_language(document: BaseModel, field: str) -> str:
    """Choose from data that holds both languages, such as a school's labels for its aspects."""
    return str(getattr(document, field if language() == "zh" else f"{field}_en"))


def _switch_url() -> str:
    other = next(each for each in LANGUAGES if each != language())
    return "?" + urlencode(request.args.to_dict() | {"lang": other})


def _remember_choice(response: Response) -> Response:
    if request.args.get("lang") in LANGUAGES:
        response.set_cookie(
            COOKIE, language(), max_age=COOKIE_LIFETIME_S, samesite="Lax", secure=request.is_secure
        )
    return response
