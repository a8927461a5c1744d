"""Supervisors observe classes: the school's form, timed notes, and sharing with the teacher."""
