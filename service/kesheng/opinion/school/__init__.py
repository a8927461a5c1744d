"""Train a school's own opinion models, keep their versions, and load the one in use."""

from kesheng.opinion.school.active import active_reader

__all__ = ["active_reader"]
