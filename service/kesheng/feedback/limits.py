"""What one comment and one lesson may hold."""

from kesheng.accounts.names import visible
from kesheng.errors import BadInput, Message, TooLarge

MAX_AUDIO_SECONDS = 180
MAX_AUDIO_BYTES = 20 * 2**20
MAX_TEXT_CHARACTERS = 2000
MAX_COMMENTS_PER_LESSON = 5000
SPARE_PLACES_PER_LESSON = 10_000  # beyond those, for students who came by the page
MAX_COMMENTS_PER_RESPONDENT = 50
MAX_MESSAGES_PER_CASE = 200

COMMENT_LIMITS = Message.of(
    "A comment may be at most {minutes} minutes and {megabytes} MB of audio, "
    "or {characters:,} characters.",
    minutes=MAX_AUDIO_SECONDS // 60,
    megabytes=MAX_AUDIO_BYTES // 2**20,
    characters=MAX_TEXT_CHARACTERS,
)


def checked_text(text: str) -> str:
    text = text.strip()
    if not visible(text):
        raise BadInput("The comment is empty.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise TooLarge(
            "The text has {count:,} characters. {limits}", count=len(text), limits=COMMENT_LIMITS
        )
    return text
