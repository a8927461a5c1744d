"""Read the file that lists the aspects, as a school may have edited it."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ValidationError

from kesheng.errors import BadInput, Message
from kesheng.opinion.topics import KNOWN_ASPECTS
from kesheng.settings import read_toml
from kesheng.text.normalize import normalize

# Lists that a school's stored file may hold, for work that the model now does.
RETIRED = ("teaching", "conduct", "effects")
_SYNTAX_ADVICE = Message.of(
    'Write [aspects.lab] and topics = "实验 仪器": each name once and in English letters, with '
    "English quotation marks around the words."
)


def _split_words(typed: object) -> list[str]:
    parts = typed if isinstance(typed, list) else [typed]
    if not all(isinstance(part, str) for part in parts):
        raise ValueError
    return re.findall(r"[^\s,;、。]+", normalize(" ".join(map(str, parts))))


Words = Annotated[tuple[str, ...], BeforeValidator(_split_words)]


class Aspect(BaseModel, frozen=True, extra="forbid"):
    """One side of a class. aspects.toml explains the fields."""

    label: str = ""
    label_en: str = ""
    advice: str = ""
    advice_en: str = ""
    scored: bool = True
    topics: Words = ()
    signs: Words = ()


class AspectList(BaseModel, frozen=True, extra="forbid"):
    ignored: Words = ()
    aspects: dict[str, Aspect] = {}


def read_aspect_list(path: Path) -> AspectList:
    try:
        saved = read_toml(path, advice=_SYNTAX_ADVICE)
        listed = AspectList.model_validate({key: saved[key] for key in saved if key not in RETIRED})
    except ValidationError as error:
        raise BadInput("{path}: {mistake}.", path=path, mistake=_explain(error)) from None
    if not listed.aspects:
        raise BadInput(
            "{path} lists no aspect. Each begins with a line such as [aspects.pace].", path=path
        )
    for key, aspect in listed.aspects.items():
        if not (key in KNOWN_ASPECTS or aspect.topics or aspect.signs):
            raise BadInput(
                '{path}: aspects.{key} needs words, as in topics = "语速 节奏".', path=path, key=key
            )
    labelled = {key: _labelled(aspect, key) for key, aspect in listed.aspects.items()}
    return listed.model_copy(update={"aspects": labelled})


def _explain(error: ValidationError) -> Message:
    mistake = error.errors()[0]
    key = ".".join(map(str, mistake["loc"]))
    if mistake["type"] == "extra_forbidden":
        known = Aspect.model_fields if len(mistake["loc"]) > 1 else AspectList.model_fields
        return Message.of("{key} is none of {known}", key=key, known=", ".join(known))
    if mistake["type"].startswith("bool"):
        return Message.of("{key} must be true or false", key=key)
    if mistake["type"] in ("model_type", "dict_type"):
        return Message.of("{key} must stand under a heading such as [aspects.pace]", key=key)
    return Message.of("{key} must be text in quotation marks", key=key)


def _labelled(aspect: Aspect, key: str) -> Aspect:
    label = aspect.label or aspect.label_en or key
    return aspect.model_copy(update={"label": label, "label_en": aspect.label_en or label})
