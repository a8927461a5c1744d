"""The command-line adapter, a module for each command. No rule lives here."""
