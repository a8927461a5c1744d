"""Record at the room's microphone: students take turns at it, and each turn is one comment."""
