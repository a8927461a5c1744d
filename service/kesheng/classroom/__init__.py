"""Comments in a user's files, with or without labels, read with no server."""
