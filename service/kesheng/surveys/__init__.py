"""Questionnaires that the office writes, and students answer on their phones."""
