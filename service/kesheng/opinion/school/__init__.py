"""A school's own opinion models: their training, their versions, and the one in use."""

from kesheng.opinion.school.active import active_reader

__all__ = ["active_reader"]
