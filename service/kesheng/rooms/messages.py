"""What a room's recorder and the server tell each other."""

from pydantic import BaseModel, Field

from kesheng.accounts.names import MAX_NAME_CHARACTERS
from kesheng.feedback.codes import CODE_LENGTH
from kesheng.rooms.stays import Silence


class RecorderReport(BaseModel):
    room: str = Field(min_length=1, max_length=MAX_NAME_CHARACTERS)
    listening_for: str | None = Field(
        default=None, max_length=CODE_LENGTH, description="A join code, for the teacher's page."
    )
    has_microphone: bool = Field(default=True, description="False if it could not be opened.")


class RoomLesson(BaseModel):
    join_code: str
    course: str
    trial: bool
    seconds_left: float = Field(description="Stop listening by then, even with no further answer.")


class RoomState(BaseModel):
    room: str = Field(description="As the timetable spells it.")
    lesson: RoomLesson | None = Field(description="The one to listen for.")
    silence: Silence | None = Field(description="Why there is none.")
