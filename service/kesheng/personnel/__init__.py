"""Corrections to accounts and departments that reach into the records of every feature."""
