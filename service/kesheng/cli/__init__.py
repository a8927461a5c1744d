"""Offer Kesheng on the command line, with a module for each command. No rule lives here."""
