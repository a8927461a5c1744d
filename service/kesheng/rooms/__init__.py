"""A room's microphone: which lesson it listens for, and the recorders that follow it."""
