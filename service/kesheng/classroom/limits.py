"""What one comment and one lesson may hold."""

from kesheng.errors import BadInput, TooLarge

MAX_AUDIO_SECONDS = 180
MAX_AUDIO_BYTES = 20 * 2**20
MAX_TEXT_CHARACTERS = 2000
MAX_COMMENTS_PER_LESSON = 5000
MAX_IMPORT_CHARACTERS = 250_000  # the request waits while the encoder reads them
MAX_COMMENTS_PER_RESPONDENT = 50
MAX_CLASS_SIZE = 2000
MAX_NAME_CHARACTERS = 200

COMMENT_LIMITS = (
    f"A comment may be at most {MAX_AUDIO_SECONDS // 60} minutes and "
    f"{MAX_AUDIO_BYTES // 2**20} MB of audio, or {MAX_TEXT_CHARACTERS:,} characters."
)


def checked_text(text: str) -> str:
    text = text.strip()
    if not _visible(text):
        raise BadInput("The comment is empty.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise TooLarge(f"The text has {len(text):,} characters. {COMMENT_LIMITS}")
    return text


def checked_name(name: str, *, required: bool = True) -> str:
    """The name of a course, lesson, person or department."""
    name = _visible(name)
    if required and not name:
        raise BadInput("A name is missing.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise BadInput(f"A name may have at most {MAX_NAME_CHARACTERS} characters.")
    return name


def checked_class_size(size: int | None) -> int | None:
    if size is not None and not 1 <= size <= MAX_CLASS_SIZE:
        raise BadInput(f"A class has from 1 to {MAX_CLASS_SIZE:,} students.")
    return size


def _visible(text: str) -> str:
    return " ".join(filter(None, ("".join(filter(str.isprintable, word)) for word in text.split())))
