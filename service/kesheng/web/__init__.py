"""The HTTP adapter. No rule lives here."""
