"""A term without chores: a class's lasting code, and lessons that open by the timetable."""
