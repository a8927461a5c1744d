"""What one comment, and one lesson, may hold."""

from kesheng.errors import BadInput, TooLarge

MAX_AUDIO_SECONDS = 180
MAX_AUDIO_BYTES = 20 * 2**20
MAX_TEXT_CHARACTERS = 2000
MAX_COMMENTS_PER_LESSON = 5000

COMMENT_LIMITS = (
    f"A comment may be at most {MAX_AUDIO_SECONDS // 60} minutes and "
    f"{MAX_AUDIO_BYTES // 2**20} MB of audio, or {MAX_TEXT_CHARACTERS:,} characters."
)


def checked_text(text: str) -> str:
    text = text.strip()
    if not text:
        raise BadInput("The comment is empty.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise TooLarge(f"The text has {len(text):,} characters. {COMMENT_LIMITS}")
    return text
