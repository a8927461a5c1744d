"""The names of people, departments, courses and lessons, as people type them."""

from kesheng.errors import BadInput

MAX_NAME_CHARACTERS = 200


def checked_name(name: str, *, required: bool = True) -> str:
    """Return the name without stray spaces or invisible characters, or raise BadInput."""
    name = visible(name)
    if required and not name:
        raise BadInput("A name is missing.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise BadInput("A name may have at most {limit} characters.", limit=MAX_NAME_CHARACTERS)
    return name


def visible(text: str) -> str:
    return " ".join(filter(None, ("".join(filter(str.isprintable, word)) for word in text.split())))
