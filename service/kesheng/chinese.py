"""The Chinese for the code's English, which pages and report files share."""

import io
from functools import cache
from gettext import GNUTranslations
from importlib.resources import files

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

CATALOGUE = files("kesheng") / "web/translations/zh/LC_MESSAGES/messages.po"


def in_chinese(english: str) -> str:
    """Words that the catalogue lacks, such as an older release's failure, stay in English."""
    return english and _chinese().gettext(english)  # for "", gettext gives the catalogue's header


@cache
def _chinese() -> GNUTranslations:
    """The catalogue is compiled in memory, so that installing needs no build step."""
    compiled = io.BytesIO()
    with CATALOGUE.open("rb") as file:
        write_mo(compiled, read_po(file))
    compiled.seek(0)
    return GNUTranslations(compiled)
