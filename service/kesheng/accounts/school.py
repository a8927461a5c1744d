"""Who handles students' information, which their consent must name."""

from pydantic import BaseModel

from kesheng.store import school_values
from kesheng.store.database import Database


class School(BaseModel):
    name: str = ""
    contact: str = ""  # for questions and requests about personal information


def read_school(database: Database) -> School:
    with database.reading() as session:
        return school_values.load(session, School)
